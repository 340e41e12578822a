package facts

import (
	"slices"
	"strings"
)

// Problem is one thing wrong with a kernel on a target. One of Mismatch, Launch and Assumption is set.
type Problem struct {
	// Source is the file that has the kernel, or for a Launch the file that has the launch.
	Source string
	Kernel Kernel

	Mismatch   *Mismatch
	Assumption *Assumption
	// Refused says that the program tests the wave size, and exits before the Assumption can go wrong.
	Refused bool
	// Launch asks for more threads than the kernel allows or, if TooMuchLDS is set, for more LDS than there is.
	Launch     *Launch
	TooMuchLDS bool
}

// LacksDeviceLine reports whether the problem lies in the device half, at a position that is not known.
func (p Problem) LacksDeviceLine() bool {
	return p.Launch == nil && p.Kernel.Position == Position{} && (p.Assumption == nil || p.Assumption.Position == Position{})
}

// LacksHostLine reports whether the problem lies in the host half, at a position that is not known.
func (p Problem) LacksHostLine() bool { return p.Launch != nil && p.Launch.Position == Position{} }

// Mismatch is an argument whose size differs between the host and the target.
type Mismatch struct {
	// Index counts from 0.
	Index                int
	HostSize, DeviceSize int
}

// Program is the units of one build. A kernel that one unit exports may be launched by another.
type Program struct {
	Units []Unit
	// foreign holds, by kernel, the launches in units that do not define it.
	foreign map[string][]site
	// exporters holds the sources that export each kernel.
	exporters map[string]map[string]bool
}

// site is a launch with the source that has it.
type site struct {
	Launch
	source string
}

// NewProgram indexes the units of a build.
func NewProgram(units []Unit) *Program {
	p := &Program{Units: units, foreign: map[string][]site{}, exporters: map[string]map[string]bool{}}
	for _, unit := range units {
		stubs, launches := unit.index()
		for name, stub := range stubs {
			if stub.Exported && p.exporters[name] == nil {
				p.exporters[name] = map[string]bool{}
			}
			if stub.Exported {
				p.exporters[name][unit.Source] = true
			}
		}
		for name, sites := range launches {
			if _, own := stubs[name]; !own {
				p.foreign[name] = append(p.foreign[name], sites...)
			}
		}
	}
	return p
}

func (u Unit) index() (stubs map[string]Stub, launches map[string][]site) {
	stubs, launches = map[string]Stub{}, map[string][]site{}
	if u.Host != nil {
		for _, stub := range u.Host.Stubs {
			stubs[stub.Kernel] = stub
		}
		for _, launch := range u.Host.Launches {
			launches[launch.Kernel] = append(launches[launch.Kernel], site{launch, u.Source})
		}
	}
	return stubs, launches
}

// Problems returns what is wrong in one device half of a unit, on a GPU that gives a block maxLDS bytes.
func (p *Program) Problems(unit Unit, device Device, maxLDS int) []Problem {
	stubs, launches := unit.index()
	// A program that has both sum<32> and sum<64> chooses between them, perhaps where we cannot see it.
	hasSuitableTwin := func(kernel Kernel) bool {
		return slices.ContainsFunc(device.Kernels, func(other Kernel) bool {
			_, registered := stubs[other.Name]
			return areWaveTwins(kernel.Name, other.Name) && len(other.Assumptions) == 0 && (registered || unit.Host == nil)
		})
	}
	var problems []Problem
	for _, kernel := range device.Kernels {
		stub, registered := stubs[kernel.Name]
		sites := launches[kernel.Name]
		// If two sources export one name, they are in different programs, and a launch may mean either.
		if stub.Exported && len(p.exporters[kernel.Name]) == 1 {
			sites = slices.Concat(sites, p.foreign[kernel.Name])
		}
		guard := waveGuard(sites)
		if unit.Host != nil && !registered || guard == TestsWave {
			continue
		}
		if guard != RequiresWave {
			for _, mismatch := range mismatches(kernel, stub) {
				problems = append(problems, Problem{Source: unit.Source, Kernel: kernel, Mismatch: &mismatch})
			}
		}
		problems = append(problems, excessiveLaunches(kernel, sites, maxLDS)...)
		for _, assumption := range kernel.Assumptions {
			if assumption.strikes(kernel, sites) && !hasSuitableTwin(kernel) {
				problems = append(problems, Problem{Source: unit.Source, Kernel: kernel, Assumption: &assumption, Refused: guard == RequiresWave})
			}
		}
	}
	return problems
}

func anySite(sites []site, test func(site) bool) bool { return slices.ContainsFunc(sites, test) }

// waveGuard returns the strongest guard among a kernel's launches, unless the program surely launches it
// whatever the GPU is.
func waveGuard(sites []site) (guard Guard) {
	for _, s := range sites {
		if s.Guard == Unguarded && !s.Uncalled && s.Threads() > 0 {
			return Unguarded
		}
		guard = max(guard, s.Guard)
	}
	return guard
}

// mismatches leaves out an argument that the kernel never reads. The runtime copies each argument by
// itself, so its size does not move the others.
func mismatches(kernel Kernel, stub Stub) []Mismatch {
	if len(stub.ArgumentSizes) != len(kernel.Arguments) {
		return nil
	}
	var found []Mismatch
	for i, argument := range kernel.Arguments {
		if size := stub.ArgumentSizes[i]; size != 0 && size != argument.Size && !argument.Unused {
			found = append(found, Mismatch{Index: i, HostSize: size, DeviceSize: argument.Size})
		}
	}
	return found
}

func excessiveLaunches(kernel Kernel, sites []site, maxLDS int) []Problem {
	guarded := anySite(sites, func(s site) bool { return s.Guard != Unguarded })
	var problems []Problem
	for _, s := range sites {
		if s.Guard != Unguarded || s.Uncalled && guarded {
			continue
		}
		if s.Threads() > kernel.MaxThreads {
			problems = append(problems, Problem{Source: s.source, Kernel: kernel, Launch: &s.Launch})
		}
		if s.LDS > 0 && s.LDS+kernel.LDS > maxLDS {
			problems = append(problems, Problem{Source: s.source, Kernel: kernel, Launch: &s.Launch, TooMuchLDS: true})
		}
	}
	return problems
}

// strikes reports whether the launches of a kernel let the assumption go wrong. A block whose size is
// not known counts as large enough.
func (a Assumption) strikes(kernel Kernel, sites []site) bool {
	if a.MinThreads > kernel.MaxThreads || a.Optional && anySite(sites, func(s site) bool { return s.PassesGPU }) {
		return false
	}
	if anySite(sites, func(s site) bool { return s.Threads() > 0 }) {
		sites = slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return s.Threads() == 0 && s.Uncalled })
	}
	if len(sites) == 0 {
		return !a.OneWave
	}
	return anySite(sites, func(s site) bool {
		threads := s.Threads()
		if a.AlongX {
			threads = s.Block[0]
		}
		if a.OneWave {
			return threads >= a.MinThreads && threads <= 64
		}
		return threads == 0 || threads >= a.MinThreads
	})
}

// areWaveTwins reports whether two names differ only where one has 32 and the other 64.
func areWaveTwins(a, b string) bool {
	return a != b && len(a) == len(b) && strings.ReplaceAll(a, "64", "32") == strings.ReplaceAll(b, "64", "32")
}
