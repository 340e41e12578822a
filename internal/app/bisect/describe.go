package bisect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Describe returns the result as lines of text.
func (r Result) Describe() []string {
	if r.Before == nil {
		return append([]string{r.whyNoAnswer()}, describeAll("Tried:", r.Tried)...)
	}
	verb := "appears"
	if r.Before.shown == present {
		verb = "disappears"
	}
	lines := []string{fmt.Sprintf("The failure %s between %s and %s: %s", verb, r.Before.ROCm, r.After.ROCm, r.Signature)}
	lines = append(lines, r.Before.describe(), r.After.describe())
	lines = append(lines, describeAll("Stepped over between them, since they failed otherwise or could not be tried:", r.SteppedOver)...)
	elsewhere := slices.DeleteFunc(slices.Clone(r.Tried), func(t Trial) bool { return t.shown.decided() || slices.Contains(r.SteppedOver, t) })
	lines = append(lines, describeAll("Stepped over elsewhere:", elsewhere)...)
	return append(lines, "", words.Count(len(r.Tried), "release")+" tried.")
}

func (r Result) whyNoAnswer() string {
	decided := slices.DeleteFunc(slices.Clone(r.Tried), func(t Trial) bool { return !t.shown.decided() })
	switch {
	case slices.ContainsFunc(r.Tried, func(t Trial) bool { return t.shown == hidden && failed(t.Status) }):
		return "No answer: each release has the failure, or fails in another way that may hide it: " + r.Signature
	case len(decided) < 2:
		return "No answer: fewer than two of the releases could be tried."
	case r.Signature == "":
		return "Nothing to find: both ends pass."
	default:
		return "Nothing to find: both ends fail in the same way."
	}
}

// Describe returns the result as lines of text.
func (r CommitResult) Describe() []string {
	if r.Commit == "" {
		return append([]string{"No answer: " + r.NoAnswer + "."}, describeAll("Tried:", r.Tried)...)
	}
	first := r.Tried[slices.IndexFunc(r.Tried, func(t CommitTrial) bool { return t.Hash == r.Commit })]
	verb := "begins with"
	if len(r.SteppedOver) > 0 {
		verb = "is first seen at"
	}
	lines := []string{fmt.Sprintf("The failure %s commit %s: %s", verb, first.Hash, first.Subject), "  " + first.Evidence}
	lines = append(lines, describeAll("It may have begun with one of these, which failed otherwise or could not be tried:", r.SteppedOver)...)
	lines = append(lines, describeAll("Tried:", r.Tried)...)
	return append(lines, "", words.Count(len(r.Tried), "commit")+" tried.")
}

func describeAll[T interface{ describe() string }](heading string, trials []T) []string {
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

func (t CommitTrial) describe() string {
	return strings.TrimRight(fmt.Sprintf("  %s %-12s %-30s %s", t.Short(), t.Status, words.Cut(t.Subject, 30), t.Evidence), " ")
}

// Short is the start of the hash.
func (c Commit) Short() string { return c.Hash[:min(len(c.Hash), 10)] }
