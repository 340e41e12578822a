package app

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// inputs tells whether a result is out of date. A cell's digest has two parts: one for the source and
// the settings that all cells share, and one for its own row, target and axes.
type inputs struct {
	shared string
	// rows holds the digest of each row, by its name.
	rows map[string]string
}

// newInputs leaves out only the settings that cannot change what a cell comes to, so one that is added
// to the plan counts by default. The known entries are not in it: kept failures are judged anew.
func newInputs(p *plan.Plan, source results.Source) inputs {
	settings := *p
	settings.Rows, settings.Cells, settings.Axes, settings.Digest, settings.Shard = nil, nil, nil, "", nil
	settings.Known, settings.Tools, settings.Notes, settings.BuildReasons = nil, nil, nil, nil
	settings.Jobs, settings.Attempts, settings.RetryDelay, settings.Investigate = 0, 0, 0, 0
	settings.CompilerCache, settings.Fuse = false, false
	in := inputs{shared: digest(source.Digest, settings) + "-", rows: map[string]string{}}
	for _, row := range p.Rows {
		in.rows[row.Name] = digest("", row)
	}
	return in
}

func (in inputs) of(cell plan.Cell) string { return in.shared + digest(in.rows[cell.ROCm], cell) }

// sharedBy compares as much as can be known of a cell that is not in the plan.
func (in inputs) sharedBy(cell results.Cell) bool { return strings.HasPrefix(cell.Inputs, in.shared) }

func digest[T plan.Plan | plan.Row | plan.Cell](prefix string, value T) string {
	encoded, _ := json.Marshal(value) // These types always encode.
	sum := sha256.Sum256(append([]byte(prefix), encoded...))
	return fmt.Sprintf("%x", sum[:8])
}
