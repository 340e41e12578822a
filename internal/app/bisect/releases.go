package bisect

import (
	"regexp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Trial is the result of building on one release.
type Trial struct {
	ROCm string `json:"rocm"`
	Outcome
	shown presence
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

// Build builds on a release. It returns a cell for each value of the custom axes, and at least one.
type Build func(release string) ([]results.Cell, error)

type search struct {
	Result
	build    Build
	releases []string
	trials   map[string]Trial
	followed followedFailure
}

// Search looks among releases, oldest first. It follows the failure of the oldest that can be
// judged or, if that passes, of the newest. Even with an error, it returns what was tried.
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
		case !trial.shown.decided():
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
		if trial, err := s.try(i); err != nil || trial.shown.decided() {
			return i, err
		}
	}
	return end, nil
}

var patchRelease = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// next picks the release to try. It searches the X.Y releases and named rows before any patch release,
// because a patch release may hold a fix that the following X.Y lacks, which would mislead the search.
func (s *search) next(low, high int) (int, bool) {
	var main, patches []int
	for i := low + 1; i < high; i++ {
		if _, tried := s.trials[s.releases[i]]; tried {
			continue
		}
		if patchRelease.MatchString(s.releases[i]) {
			patches = append(patches, i)
		} else {
			main = append(main, i)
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
	if at := slices.IndexFunc(cells, func(c results.Cell) bool { return failed(c.Status) }); at >= 0 && s.Signature == "" {
		s.Signature = cells[at].Signature
		s.followed = follow(cells[at], s.Signature)
	}
	trial := Trial{ROCm: s.releases[i]}
	for n, cell := range cells {
		if outcome, shown := s.followed.judge(cell); n == 0 || shown > trial.shown {
			trial.Outcome, trial.shown = outcome, shown
		}
	}
	s.trials[trial.ROCm], s.Tried = trial, append(s.Tried, trial)
	return trial, nil
}

// fails reports whether a tried release shows the failure that is followed.
func (s *search) fails(i int) bool { return s.trials[s.releases[i]].shown == present }
