package config

import (
	"path"
	"reflect"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Budget is an entry of budgets.
type Budget struct {
	Kernel    Text       `json:"kernel" doc:"A glob over the kernel's demangled name, with or without its parameters. Default: every kernel."`
	GFX       List[Text] `json:"gfx" doc:"The targets, products or families that the entry applies to. Default: all."`
	Spills    Limit      `json:"spills" doc:"The maximum number of vector and scalar registers that a kernel spills."`
	Scratch   Limit      `json:"scratch" doc:"The maximum scratch memory of a work-item, in bytes."`
	VGPRs     Limit      `json:"vgprs" doc:"The maximum number of vector registers."`
	LDS       Limit      `json:"lds" doc:"The maximum static LDS of a workgroup, in bytes."`
	Occupancy Limit      `json:"occupancy" doc:"The minimum number of the kernel's waves that a SIMD has registers for."`

	At Place
}

func (b *Budget) decode(n *node) error {
	b.At = n.at
	return decodeFields(n, reflect.ValueOf(b).Elem())
}

// Limits checks the entry, and returns the figures that it limits.
func (b Budget) Limits() (map[results.Figure]int, error) {
	if _, err := path.Match(b.Kernel.Value, ""); err != nil {
		return nil, b.Kernel.At.Errorf(`kernel %.200q is not a valid pattern; write \[ for a bracket and \\ for a backslash`, b.Kernel.Value)
	}
	if b.Kernel.At != (Place{}) && strings.TrimSpace(b.Kernel.Value) == "" {
		return nil, b.Kernel.At.Errorf("kernel is empty; leave it out for a budget that holds for every kernel")
	}
	limits := map[results.Figure]int{}
	for figure, limit := range map[results.Figure]Limit{
		results.FigureSpills: b.Spills, results.FigureScratch: b.Scratch, results.FigureVGPRs: b.VGPRs,
		results.FigureLDS: b.LDS, results.FigureOccupancy: b.Occupancy,
	} {
		if limit.Given {
			limits[figure] = limit.Value
		}
	}
	if len(limits) == 0 {
		return nil, b.At.Errorf("this entry of budgets limits nothing; give it spills, scratch, vgprs, lds or occupancy")
	}
	return limits, nil
}

// Limit is a decimal number that is not negative. The zero value is an absent one.
type Limit struct {
	Value int
	Given bool
}

func (l *Limit) decode(n *node) error {
	value, err := strconv.Atoi(n.scalar)
	if err != nil || value < 0 {
		return n.mismatch("a whole number from 0 up, with no unit")
	}
	*l = Limit{value, true}
	return nil
}
