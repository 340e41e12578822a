// Package bisect finds the release or the commit at which a failure begins or ends. It builds nothing
// itself.
package bisect

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Outcome is the result of one build. If the build has the failure that is followed, the cause, the
// signature and the evidence are that failure's.
type Outcome struct {
	Status    results.Status `json:"status"`
	Cause     results.Cause  `json:"cause"`
	Signature string         `json:"signature"`
	Evidence  string         `json:"evidence"`
	// Log is a path in the output folder.
	Log string `json:"log,omitempty"`
}

// presence is what a build shows about the failure that is followed. If a step builds several
// cells, the highest value counts.
type presence int

const (
	// notBuilt means that the cell is unsupported or excluded.
	notBuilt presence = iota
	absent
	// hidden means that the cell has a different error, which may have stopped it before ours.
	hidden
	present
)

func (p presence) decided() bool { return p == absent || p == present }

// followedFailure is the failure that a search looks for. It is zero until one is chosen.
type followedFailure struct {
	signature string
	// beside holds the other signatures of the build in which it was found. They are known not to hide it.
	beside []string
}

func follow(cell results.Cell, signature string) followedFailure {
	return followedFailure{signature, signatures(cell)}
}

// judge reports whether a cell has the failure.
func (f followedFailure) judge(cell results.Cell) (Outcome, presence) {
	outcome := Outcome{cell.Status, cell.Cause, cell.Signature, cell.Evidence, cell.Log}
	switch {
	case cell.Status.Passed():
		return outcome, absent
	case cell.Status == results.Error:
		return outcome, hidden
	case !failed(cell.Status):
		return outcome, notBuilt
	}
	harmless := !cell.Incomplete
	for _, failure := range cell.Failures {
		if failure.Signature == f.signature {
			outcome.Cause, outcome.Signature, outcome.Evidence = failure.Cause, failure.Signature, failure.Evidence
			return outcome, present
		}
		harmless = harmless && slices.Contains(f.beside, failure.Signature)
	}
	if harmless {
		return outcome, absent
	}
	return outcome, hidden
}

// signatures lists the signatures of a cell's failures, except those of the infrastructure.
func signatures(cell results.Cell) []string {
	var list []string
	for _, failure := range cell.Failures {
		if failed(cell.Status) && failure.Cause.Status().Red() {
			list = append(list, failure.Signature)
		}
	}
	return list
}

func failed(status results.Status) bool { return status.Red() || status == results.Known }
