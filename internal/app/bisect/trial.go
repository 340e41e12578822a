// Package bisect finds the release or the commit at which a failure begins or ends. It builds nothing
// itself.
package bisect

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Outcome is what one build came to. If the build has the failure that is followed, the cause, the
// signature and the evidence are that failure's.
type Outcome struct {
	Status    results.Status `json:"status"`
	Cause     results.Cause  `json:"cause"`
	Signature string         `json:"signature"`
	Evidence  string         `json:"evidence"`
	// Log is a path in the output folder.
	Log string `json:"log,omitempty"`
}

// presence is what a build shows about the failure that is followed. Of several cells, the one with
// the highest value speaks for all.
type presence int

const (
	// notBuilt is that of a cell that is unsupported or excluded.
	notBuilt presence = iota
	absent
	// hidden is that of a cell that failed otherwise, and so may not have got as far.
	hidden
	present
)

func (p presence) decided() bool { return p == absent || p == present }

// fault is the failure that is followed. Its zero value stands for none yet.
type fault struct {
	signature string
	// beside holds the signatures that were seen in one build with it, and so do not hide it.
	beside []string
}

func faultIn(cell results.Cell, signature string) fault {
	return fault{signature, signatures(cell)}
}

// judge tells what a cell shows about the fault.
func (f fault) judge(cell results.Cell) (Outcome, presence) {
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

// signatures lists those of the faults of the project and the compiler in a cell.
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
