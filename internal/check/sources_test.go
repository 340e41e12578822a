package check

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// defining returns a source that defines and exports kernels for gfx90a and gfx950, each with an argument of 8 bytes on the host.
func defining(source string, kernels ...facts.Kernel) facts.Unit {
	unit := facts.Unit{Source: source, Host: &facts.Host{}}
	for _, kernel := range kernels {
		unit.Host.Stubs = append(unit.Host.Stubs, facts.Stub{Kernel: kernel.Name, ArgumentSizes: []int{8}, Exported: true})
	}
	unit.Devices = []facts.Device{{Processor: "gfx90a", Kernels: kernels}, {Processor: "gfx950", Kernels: kernels}}
	return unit
}

func launching(launches ...facts.Launch) facts.Unit {
	return facts.Unit{Source: "main.hip", Host: &facts.Host{Launches: launches}}
}

func TestSources(t *testing.T) {
	const name = "_Z3sumIiEvPT_"
	sized := func(size int) facts.Kernel {
		return facts.Kernel{Name: name, MaxThreads: 128, LDS: 1024, Arguments: []facts.Argument{{Size: size}}}
	}
	voting := func(name string, lines ...int) facts.Kernel {
		kernel := sized(8)
		kernel.Name = name
		for _, line := range lines {
			kernel.Assumptions = append(kernel.Assumptions, facts.Assumption{Kind: facts.HalfBallot, MinThreads: 33, Position: facts.Position{File: "k.h", Line: line}})
		}
		return kernel
	}
	block := func(threads, lds int, guard facts.Guard) facts.Launch {
		return facts.Launch{Kernel: name, Block: [3]int{threads, 1, 1}, LDS: lds, Guard: guard}
	}
	unmeasured := defining("k.hip", sized(4))
	unmeasured.Host.Stubs[0].ArgumentSizes[0], unmeasured.Host.Launches = 0, []facts.Launch{block(64, 0, facts.Unguarded)}
	for _, test := range []struct {
		name, target string
		units        []facts.Unit
		want         []string
	}{
		{"sizes differ", "gfx90a", []facts.Unit{defining("k.hip", sized(4))},
			[]string{"argument-size k.hip:0 the host and the GPU disagree on the size of argument 1 of sum in k.hip"}},
		{"another target", "gfx1100", []facts.Unit{defining("k.hip", sized(4))}, nil},
		{"a launch in another source", "gfx90a", []facts.Unit{defining("k.hip", sized(8)), launching(block(256, 0, facts.Unguarded))},
			[]string{"launch-limits main.hip:0 a launch of sum has too many threads in main.hip"}},
		{"two programs have the name", "gfx90a",
			[]facts.Unit{defining("k.hip", sized(8)), defining("other.hip", sized(8)), launching(block(256, 0, facts.Unguarded))}, nil},
		{"a guarded launch", "gfx90a", []facts.Unit{defining("k.hip", sized(8)), launching(block(256, 0, facts.TestsGPU))}, nil},
		{"static and dynamic LDS", "gfx90a", []facts.Unit{defining("k.hip", sized(8)), launching(block(64, 64<<10, facts.Unguarded))},
			[]string{"launch-limits main.hip:0 a launch of sum needs too much LDS in main.hip"}},
		{"a target with more LDS", "gfx950", []facts.Unit{defining("k.hip", sized(8)), launching(block(64, 64<<10, facts.Unguarded))}, nil},
		{"instances share a warning, and lines do not", "gfx90a", []facts.Unit{defining("k.hip", voting(name, 9, 5), voting("_Z3sumIfEvPT_", 5, 9))},
			[]string{"wave-width k.h:5 sum cuts a 64-lane ballot to 32 bits in k.h", "wave-width k.h:9 sum cuts a 64-lane ballot to 32 bits in k.h (2)"}},
		{"another source launches 32 threads", "gfx90a", []facts.Unit{defining("k.hip", voting(name, 5)), launching(block(32, 0, facts.Unguarded))}, nil},
		{"another source tests the wave size", "gfx90a", []facts.Unit{defining("k.hip", voting(name, 5)), launching(block(64, 0, facts.TestsWave))}, nil},
		{"a size is not known", "gfx90a", []facts.Unit{unmeasured},
			[]string{"skipped argument-size: the host's IR of k.hip does not show the size of every kernel argument"}},
		{"no IR", "gfx90a", []facts.Unit{{Source: "b.hip", Unread: "why"}, {Source: "a.hip", Unread: "why"}}, []string{
			"skipped argument-size: cannot read the IR of a.hip and b.hip: why",
			"skipped launch-limits: cannot read the IR of a.hip and b.hip: why",
			"skipped wave-width: cannot read the IR of a.hip and b.hip: why",
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			for i, unit := range test.units {
				test.units[i] = unit.Pruned()
			}
			warnings, skipped := Sources(test.units, gfx.Target{Processor: test.target})
			var got []string
			for _, w := range warnings {
				got = append(got, fmt.Sprintf("%s %s:%d %s", w.Check, w.Location.File, w.Location.Line, w.Signature))
				if w.Kernel == "" || w.Message == "" || w.Hint == "" {
					t.Errorf("%+v lacks its kernel, message or hint", w)
				}
			}
			for _, s := range skipped {
				got = append(got, fmt.Sprintf("skipped %s: %s", s.Check, s.Reason))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
