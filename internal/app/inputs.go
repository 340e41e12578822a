package app

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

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

// settings are the parts of a plan that can change a cell's result.
type settings struct {
	plan.Recipe
	plan.Policy
	Timeout time.Duration
}

// newInputs leaves out the known entries, since kept failures are judged anew, and the tools, which
// depend on the rows that are selected.
func newInputs(p *plan.Plan, source results.Source) inputs {
	shared := settings{p.Recipe, p.Policy, p.Timeout}
	shared.Known, shared.Tools = nil, nil
	in := inputs{shared: digest(source.Digest, shared) + "-", rows: map[string]string{}}
	for _, row := range p.Rows {
		in.rows[row.Name] = digest("", row)
	}
	return in
}

func (in inputs) of(cell plan.Cell) string { return in.shared + digest(in.rows[cell.ROCm], cell) }

// sharedBy compares as much as can be known of a cell that is not in the plan.
func (in inputs) sharedBy(cell results.Cell) bool { return strings.HasPrefix(cell.Inputs, in.shared) }

func digest[T settings | plan.Row | plan.Cell](prefix string, value T) string {
	encoded, _ := json.Marshal(value) // These types always encode.
	sum := sha256.Sum256(append([]byte(prefix), encoded...))
	return fmt.Sprintf("%x", sum[:8])
}
