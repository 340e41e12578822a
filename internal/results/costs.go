package results

import (
	"fmt"
	"strings"
)

// Describe gives the figures that changed, as in "scratch 0 to 4816 bytes, occupancy 8 to 4 waves".
func (c KernelChange) Describe() string {
	var parts []string
	if c.After.Scratch != c.Before.Scratch {
		parts = append(parts, fmt.Sprintf("scratch %d to %d bytes", c.Before.Scratch, c.After.Scratch))
	}
	if c.After.Spills != c.Before.Spills {
		parts = append(parts, fmt.Sprintf("spills %d to %d", c.Before.Spills, c.After.Spills))
	}
	if c.LostWaves() != 0 {
		parts = append(parts, fmt.Sprintf("occupancy %d to %d waves", c.Before.Occupancy, c.After.Occupancy))
	}
	return strings.Join(parts, ", ")
}
