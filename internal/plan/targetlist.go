package plan

import (
	"errors"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Targets reads the values of --gfx for a command that has no configuration. Each value may be a list
// of targets, products and families.
func Targets(lists []string) ([]gfx.Target, error) {
	ids, err := targetAxis(flagValues("--gfx", lists))
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, errors.New("--gfx names no target; write a list such as gfx90a,MI300X,rdna3")
	}
	targets := make([]gfx.Target, len(ids))
	for i, id := range ids {
		if targets[i], err = gfx.Parse(id); err != nil {
			return nil, err
		}
	}
	return targets, nil
}
