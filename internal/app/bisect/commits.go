package bisect

import (
	"math"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Commit is a commit's full hash and the first line of its message.
type Commit struct {
	Hash    string `json:"commit"`
	Subject string `json:"subject"`
}

// CommitTrial is the result of building one commit.
type CommitTrial struct {
	Commit
	Outcome
}

// CommitResult is the answer of a search over commits.
type CommitResult struct {
	// Commit is the first that shows the failure; empty if there is no answer.
	Commit string `json:"commit"`
	// Signature is that of the failure that was followed.
	Signature string `json:"signature"`
	// SteppedOver holds the commits just before Commit that could not be judged. Any of them may be the
	// real cause.
	SteppedOver []CommitTrial `json:"stepped_over"`
	// Tried is in the order of trying.
	Tried []CommitTrial `json:"tried"`
	// NoAnswer says why there is none.
	NoAnswer string `json:"no_answer,omitempty"`
}

// History lists the commits that lead to bad, itself included, and to none of good. Those that split
// the others most evenly come first.
type History func(bad Commit, good []Commit) ([]Commit, error)

type commitSearch struct {
	CommitResult
	build    func(Commit) (results.Cell, error)
	history  History
	followed followedFailure
	trials   map[string]CommitTrial
}

// SearchCommits looks for the commit after good that caused a failure of bad. good must be an
// ancestor of bad. Even with an error, it returns what was tried.
func SearchCommits(good, bad Commit, history History, build func(Commit) (results.Cell, error)) (CommitResult, error) {
	s := &commitSearch{build: build, history: history, trials: map[string]CommitTrial{}}
	s.SteppedOver, s.Tried = []CommitTrial{}, []CommitTrial{}
	err := s.run(good, bad)
	return s.CommitResult, err
}

func (s *commitSearch) run(good, bad Commit) error {
	atGood, err := s.tryEnds(good, bad)
	if err != nil || s.NoAnswer != "" {
		return err
	}
	goods, seenAbsent, undecided := []Commit{good}, atGood == absent, 0
	for {
		suspects, err := s.history(bad, goods)
		if err != nil {
			return err
		}
		untried := slices.DeleteFunc(slices.Clone(suspects), func(c Commit) bool { return s.trials[c.Hash].Hash != "" })
		if len(untried) == 0 {
			s.conclude(bad, suspects, seenAbsent)
			return nil
		}
		// Commits with a different error tend to be neighbours, so after one the search looks elsewhere.
		// Multiples of the golden ratio spread those tries evenly.
		_, share := math.Modf(float64(undecided) * math.Phi)
		commit := untried[int(share*float64(len(untried)))]
		cell, err := s.build(commit)
		if err != nil {
			return err
		}
		switch s.record(commit, cell) {
		case present:
			bad, undecided = commit, 0
		case absent:
			goods, seenAbsent, undecided = append(goods, commit), true, 0
		default:
			undecided++
		}
	}
}

// tryEnds chooses the failure to follow: the first one of bad that good does not have.
func (s *commitSearch) tryEnds(good, bad Commit) (presence, error) {
	last, err := s.build(bad)
	if err != nil {
		return 0, err
	}
	if !failed(last.Status) {
		s.NoAnswer = "the cell could not be built at the bad commit"
		if s.record(bad, last) == absent {
			s.NoAnswer = "the cell passes at the bad commit; changes that are not committed are not built"
		}
		return 0, nil
	}
	first, err := s.build(good)
	if err != nil {
		return 0, err
	}
	candidates, old := signatures(last), signatures(first)
	i := slices.IndexFunc(candidates, func(signature string) bool { return !slices.Contains(old, signature) })
	if i < 0 {
		i, s.NoAnswer = 0, "the good commit fails in the same way; give an earlier --good"
	}
	s.followed, s.Signature = follow(last, candidates[i]), candidates[i]
	s.record(bad, last)
	return s.record(good, first), nil
}

func (s *commitSearch) record(commit Commit, cell results.Cell) presence {
	outcome, shown := s.followed.judge(cell)
	s.trials[commit.Hash] = CommitTrial{commit, outcome}
	s.Tried = append(s.Tried, s.trials[commit.Hash])
	return shown
}

func (s *commitSearch) conclude(bad Commit, suspects []Commit, seenAbsent bool) {
	if !seenAbsent {
		s.NoAnswer = "no commit was seen without the failure; give a --good at which the cell passes"
		return
	}
	s.Commit = bad.Hash
	for _, commit := range suspects {
		if commit.Hash != bad.Hash {
			s.SteppedOver = append(s.SteppedOver, s.trials[commit.Hash])
		}
	}
}
