package bisect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/ui/words"
)

// Describe tells the result in lines of text.
func (r Result) Describe() []string {
	if r.Before == nil {
		return append([]string{r.whyNoAnswer()}, describeAll("Tried:", r.Tried)...)
	}
	verb := "appears"
	if r.Before.Signature == r.Signature {
		verb = "disappears"
	}
	lines := []string{fmt.Sprintf("The failure %s between %s and %s: %s", verb, r.Before.ROCm, r.After.ROCm, r.Signature)}
	lines = append(lines, r.Before.describe(), r.After.describe())
	lines = append(lines, describeAll("Stepped over between them, since they could not be tried:", r.SteppedOver)...)
	elsewhere := slices.DeleteFunc(slices.Clone(r.Tried), func(t Trial) bool { return t.judged() || slices.Contains(r.SteppedOver, t) })
	lines = append(lines, describeAll("Stepped over elsewhere:", elsewhere)...)
	return append(lines, "", words.Count(len(r.Tried), "release")+" tried.")
}

func (r Result) whyNoAnswer() string {
	switch judged := slices.DeleteFunc(slices.Clone(r.Tried), func(t Trial) bool { return !t.judged() }); {
	case len(judged) < 2:
		return "No answer: fewer than two of the releases could be tried."
	case r.Signature == "":
		return "Nothing to find: both ends pass."
	default:
		return "Nothing to find: both ends fail in the same way."
	}
}

func describeAll(heading string, trials []Trial) []string {
	if len(trials) == 0 {
		return nil
	}
	lines := []string{"", heading}
	for _, trial := range trials {
		lines = append(lines, trial.describe())
	}
	return lines
}

func (t Trial) describe() string {
	return strings.TrimRight(fmt.Sprintf("  %-7s %-12s %s", t.ROCm, t.Status, t.Evidence), " ")
}
