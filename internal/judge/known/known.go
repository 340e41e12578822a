// Package known decides whether the configuration tolerates a failure.
package known

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
)

// Find returns the first entry that describes this failure of the cell with the given id.
func Find(entries []plan.Known, id string, f diagnose.Failure) (plan.Known, bool) {
	if !f.Cause.Status().Red() {
		return plan.Known{}, false
	}
	text := strings.ToLower(f.Evidence + "\n" + f.Signature)
	for _, entry := range entries {
		if (entry.Cause == "" || entry.Cause == f.Cause) &&
			strings.Contains(text, strings.ToLower(entry.Match)) && slices.Contains(entry.Cells, id) {
			return entry, true
		}
	}
	return plan.Known{}, false
}
