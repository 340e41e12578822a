package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// settingsDigest hashes the settings that can change the result of any cell. It is the base of both
// Plan.Digest and Inputs. It leaves out what only affects speed, the paths of this machine, the tools,
// which depend on the selected rows, and the known entries, by which kept results are judged anew.
func (p *Plan) settingsDigest() string {
	recipe, policy := p.Recipe, p.Policy
	recipe.CACerts = slices.DeleteFunc(append([]string{}, p.CACerts...), filepath.IsAbs)
	recipe.Tools, policy.Known = nil, nil
	return hashOf(hashOf(hashOf("", recipe), policy), p.Timeout)
}

// digest identifies the whole plan. Moving a known entry to another line does not change it.
func (p *Plan) digest() string {
	digest := hashOf(p.settingsDigest(), p.Grid)
	for _, k := range p.Known {
		k.Entry = ""
		digest = hashOf(digest, k)
	}
	return digest
}

// hashOf adds a part of a plan to the hash so far.
func hashOf[T any](soFar string, part T) string {
	hash := sha256.New()
	hash.Write([]byte(soFar))
	_ = json.NewEncoder(hash).Encode(part) // Every part of a plan encodes.
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Inputs tells whether an earlier result is out of date. A cell's value has two halves: one for the
// source and the settings, and one for its own row, target and axes.
type Inputs struct {
	shared string
	// rows holds the hash of each row, by its name.
	rows map[string]string
}

// Inputs returns the inputs of the plan's cells when they are built from the source with this digest.
func (p *Plan) Inputs(sourceDigest string) Inputs {
	in := Inputs{shared: hashOf(p.settingsDigest(), sourceDigest)[:16] + "-", rows: map[string]string{}}
	for _, row := range p.Rows {
		in.rows[row.Name] = hashOf("", row)
	}
	return in
}

// Of returns the value for results.Cell.Inputs.
func (in Inputs) Of(cell Cell) string { return in.shared + hashOf(in.rows[cell.ROCm], cell)[:16] }

// SharedBy reports whether an earlier cell had the same source and settings. That is all that can be
// compared for a cell that is not in the plan.
func (in Inputs) SharedBy(earlier string) bool { return strings.HasPrefix(earlier, in.shared) }
