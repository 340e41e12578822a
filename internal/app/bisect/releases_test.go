package bisect

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var outcomes = map[rune]results.Cell{
	'p': {Status: results.Pass},
	'A': failing(results.Crash, false, "A"),
	'k': failing(results.Known, false, "A"),
	'B': failing(results.Fail, false, "B"),
	'C': failing(results.Fail, false, "B", "A"),
	'D': failing(results.Crash, false, "A", "B"),
	'i': failing(results.Fail, true, "B"),
	'e': {Status: results.Error, Evidence: "no image"},
	'u': {Status: results.Unsupported},
}

func failing(status results.Status, incomplete bool, signatures ...string) results.Cell {
	cell := results.Cell{Status: status, Signature: signatures[0], Incomplete: incomplete}
	for _, signature := range signatures {
		cell.Failures = append(cell.Failures, results.Failure{Signature: signature})
	}
	return cell
}

// searchIn takes "6.0=A 6.1=pp", with a letter of outcomes for each of a release's cells.
func searchIn(t *testing.T, history string) Result {
	t.Helper()
	var releases []string
	cells := map[string][]results.Cell{}
	for entry := range strings.FieldsSeq(history) {
		release, letters, _ := strings.Cut(entry, "=")
		releases = append(releases, release)
		for _, letter := range letters {
			cells[release] = append(cells[release], outcomes[letter])
		}
	}
	result, err := Search(releases, func(release string) ([]results.Cell, error) { return cells[release], nil })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSearch(t *testing.T) {
	for history, want := range map[string]string{
		"1.0=A 1.1=A 1.2=p 1.3=p":                   "disappears between 1.1 and 1.2: A",
		"1.0=p 1.1=p 1.2=p 1.3=k":                   "appears between 1.2 and 1.3: A",
		"1.0=A 1.0.1=p 1.0.2=p 1.1=A 1.1.1=e 1.2=p": "disappears between 1.1 and 1.2: A",
		"1.0=A 1.0.1=A 1.0.2=p 1.1=p":               "disappears between 1.0.1 and 1.0.2: A",
		"1.0=A 1.1=A 1.2=B 1.3=p":                   "disappears between 1.1 and 1.3: A",
		"1.0=p 1.1=B 1.2=B 1.3=A":                   "appears between 1.0 and 1.3: A",
		"1.0=A 1.1=C 1.2=C 1.3=p":                   "disappears between 1.2 and 1.3: A",
		"1.0=D 1.1=i 1.2=B 1.3=B":                   "disappears between 1.0 and 1.2: A",
		"1.0=A 1.1=A 1.2=B":                         "fails in another way that may hide it",
		"1.0=u 1.1=e 1.2=A 1.3=p 1.4=e":             "disappears between 1.2 and 1.3: A",
		"1.0=pA 1.1=BA 1.2=pe 1.3=pp":               "disappears between 1.1 and 1.3: A",
		"1.0=A 1.1=e 1.2=u 1.3=p":                   "could not be tried:\n  1.1     error        no image\n  1.2     unsupported",
		"1.0=p 1.1=A 1.2=p":                         "both ends pass",
		"1.0=A 1.1=p 1.2=A":                         "both ends fail in the same way",
		"1.0=e 1.1=A 1.2=e":                         "fewer than two",
		"1.0=e 1.1=e":                               "fewer than two",
	} {
		if got := strings.Join(searchIn(t, history).Describe(), "\n"); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%s", history, want, got)
		}
	}
}

func TestSearchIsLogarithmic(t *testing.T) {
	const releases = 64
	for change := 1; change < releases; change++ {
		var history []string
		for i := range releases {
			letter := "A"
			if i >= change {
				letter = "p"
			}
			history = append(history, strings.TrimSuffix(fmt.Sprintf("1.%d.%d", i/4, i%4), ".0")+"="+letter)
		}
		result := searchIn(t, strings.Join(history, " "))
		if !strings.HasPrefix(history[change], result.After.ROCm+"=") || len(result.Tried) > bits.Len(releases)+2 {
			t.Errorf("change at %s: found %s in %d builds", history[change], result.After.ROCm, len(result.Tried))
		}
	}
}

func TestSearchStopsAtAnError(t *testing.T) {
	stop := errors.New("stop")
	if _, err := Search([]string{"1.0", "1.1"}, func(string) ([]results.Cell, error) { return nil, stop }); !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}
