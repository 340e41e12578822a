// Package bisect finds the release at which a failure begins or ends. It builds nothing itself.
package bisect

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Trial is what building on one release came to.
type Trial struct {
	ROCm      string         `json:"rocm"`
	Status    results.Status `json:"status"`
	Cause     results.Cause  `json:"cause"`
	Signature string         `json:"signature"`
	Evidence  string         `json:"evidence"`
}

// Result is a search's answer. Before and After are nil if there is no change to be found.
type Result struct {
	Before *Trial `json:"before"`
	After  *Trial `json:"after"`
	// Signature is that of the failure that was followed.
	Signature string `json:"signature"`
	// SteppedOver holds the releases between Before and After, none of which could be judged.
	SteppedOver []Trial `json:"stepped_over"`
	// Tried is in the order of trying.
	Tried []Trial `json:"tried"`
}

// Build builds on a release. It returns a cell for each value of the further axes, and at least one.
type Build func(release string) ([]results.Cell, error)

type search struct {
	Result
	build    Build
	releases []string
	trials   map[string]Trial
}

// Search looks among releases, oldest first. It follows the failure of the oldest that can be
// judged or, if that passes, of the newest. Beside an error it returns what was tried.
func Search(releases []string, build Build) (Result, error) {
	s := &search{build: build, releases: releases, trials: map[string]Trial{}}
	s.SteppedOver, s.Tried = []Trial{}, []Trial{}
	err := s.run()
	return s.Result, err
}

func (s *search) run() error {
	low, err := s.firstJudged(0, len(s.releases), 1)
	if err != nil || low == len(s.releases) {
		return err
	}
	high, err := s.firstJudged(len(s.releases)-1, low, -1)
	if err != nil || s.fails(low) == s.fails(high) {
		return err
	}
	for middle, found := s.next(low, high); found; middle, found = s.next(low, high) {
		switch trial, err := s.try(middle); {
		case err != nil:
			return err
		case !trial.judged():
		case s.fails(middle) == s.fails(low):
			low = middle
		default:
			high = middle
		}
	}
	s.Before, s.After = new(s.trials[s.releases[low]]), new(s.trials[s.releases[high]])
	for _, release := range s.releases[low+1 : high] {
		s.SteppedOver = append(s.SteppedOver, s.trials[release])
	}
	return nil
}

// firstJudged tries releases in turn, and returns end if none before it can be judged.
func (s *search) firstJudged(start, end, step int) (int, error) {
	for i := start; i != end; i += step {
		if trial, err := s.try(i); err != nil || trial.judged() {
			return i, err
		}
	}
	return end, nil
}

// next halves the X.Y releases before it turns to patch releases. Those are branches: one may hold a
// fix that the following X.Y lacks, and would lead the search astray.
func (s *search) next(low, high int) (int, bool) {
	var main, patches []int
	for i := low + 1; i < high; i++ {
		if _, tried := s.trials[s.releases[i]]; tried {
			continue
		}
		if strings.Count(s.releases[i], ".") == 1 {
			main = append(main, i)
		} else {
			patches = append(patches, i)
		}
	}
	for _, candidates := range [][]int{main, patches} {
		if len(candidates) > 0 {
			return candidates[len(candidates)/2], true
		}
	}
	return 0, false
}

func (s *search) try(i int) (Trial, error) {
	cells, err := s.build(s.releases[i])
	if err != nil {
		return Trial{}, err
	}
	cell := slices.MaxFunc(cells, func(a, b results.Cell) int { return s.weight(a) - s.weight(b) })
	trial := Trial{ROCm: s.releases[i], Status: cell.Status, Cause: cell.Cause, Signature: cell.Signature, Evidence: cell.Evidence}
	if s.Signature == "" && failed(trial.Status) {
		s.Signature = trial.Signature
	}
	s.trials[trial.ROCm], s.Tried = trial, append(s.Tried, trial)
	return trial, nil
}

// weight chooses the cell that speaks for a release. One in error may be hiding the failure.
func (s *search) weight(cell results.Cell) int {
	switch {
	case failed(cell.Status) && (s.Signature == "" || cell.Signature == s.Signature):
		return 4
	case cell.Status == results.Error:
		return 3
	case failed(cell.Status):
		return 2
	case cell.Status.Passed():
		return 1
	default:
		return 0
	}
}

// fails reports whether a tried release shows the failure that is followed.
func (s *search) fails(i int) bool {
	trial := s.trials[s.releases[i]]
	return failed(trial.Status) && trial.Signature == s.Signature
}

func (t Trial) judged() bool { return t.Status.Passed() || failed(t.Status) }

func failed(status results.Status) bool { return status.Red() || status == results.Known }
