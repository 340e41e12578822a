// Package facts holds what a compiler's IR says about the kernels of a HIP source and their launches,
// and finds the problems that follow from it. Facts are small: they are cached with a compile, and they
// leave the container in place of the IR.
package facts

// Unit is what is known of one HIP source.
type Unit struct {
	// Source is relative to the project's root if it lies inside the project.
	Source string
	// Host is nil if only device code was compiled.
	Host *Host `json:",omitempty"`
	// Devices has an entry for each target.
	Devices []Device `json:",omitempty"`
	// Unread says why the IR of the source, or of a half of it, could not be read.
	Unread string `json:",omitempty"`
	// Unmeasured counts the kernels with an argument whose size the host's IR does not show.
	Unmeasured int `json:",omitempty"`
}

// Texts returns the texts that come from the project, so that secrets can be masked. A nil unit has none.
func (u *Unit) Texts() []*string {
	if u == nil {
		return nil
	}
	texts := []*string{&u.Source, &u.Unread}
	for _, device := range u.Devices {
		for i := range device.Kernels {
			kernel := &device.Kernels[i]
			texts = append(texts, &kernel.Name, &kernel.Position.File)
			for j := range kernel.Assumptions {
				texts = append(texts, &kernel.Assumptions[j].Position.File)
			}
		}
	}
	if u.Host != nil {
		for i := range u.Host.Stubs {
			texts = append(texts, &u.Host.Stubs[i].Kernel)
		}
		for i := range u.Host.Launches {
			texts = append(texts, &u.Host.Launches[i].Kernel, &u.Host.Launches[i].Position.File)
		}
	}
	return texts
}

// Position is a place in the project's own source.
type Position struct {
	// File is relative to the project's root.
	File         string
	Line, Column int `json:",omitempty"`
}

// Device is the device half of a source, for one target.
type Device struct {
	Processor string
	WaveSize  int
	Kernels   []Kernel `json:",omitempty"`
}

// Kernel is a kernel as a target sees it.
type Kernel struct {
	// Name is mangled.
	Name      string
	Arguments []Argument `json:",omitempty"`
	// MaxThreads is the largest block that the kernel may be launched with.
	MaxThreads int
	// LDS is the number of bytes in the kernel's __shared__ variables.
	LDS         int          `json:",omitempty"`
	Assumptions []Assumption `json:",omitempty"`
	Position    Position     `json:",omitzero"`
}

// Argument is an argument of a kernel.
type Argument struct {
	Size int
	// Unused says that the kernel never reads it.
	Unused bool `json:",omitempty"`
}

// AssumptionKind is a way in which code can assume the other wave size.
type AssumptionKind string

// The kinds of assumption.
const (
	// HalfBallot is a ballot of 64 lanes of which only the lower 32 bits are read.
	HalfBallot AssumptionKind = "ballot"
	// NarrowShift is a shift of a 32-bit value by an amount that grows with the lane to 32 or more.
	NarrowShift AssumptionKind = "shift"
	// FarShuffle is a shuffle that reads from beyond a wave of 32 lanes.
	FarShuffle AssumptionKind = "shuffle"
)

// Assumption is an instruction that is only right for the other wave size.
type Assumption struct {
	Kind AssumptionKind
	// Amount is the largest amount of a shift, or the first lane that a shuffle asks for. It is 0 if
	// the optimizer has folded it away, or if the amount is negative.
	Amount int `json:",omitempty"`
	// MinThreads is the size of the smallest block in which the instruction goes wrong. If AlongX is
	// set, the block must be that long in its first dimension.
	MinThreads int  `json:",omitempty"`
	AlongX     bool `json:",omitempty"`
	// OneWave says that the thread's index serves as the lane, which it is only in a block of one wave.
	OneWave bool `json:",omitempty"`
	// Optional says that an argument of the kernel decides whether the instruction runs.
	Optional bool     `json:",omitempty"`
	Position Position `json:",omitzero"`
}

// Host is the host half of a source.
type Host struct {
	Stubs    []Stub   `json:",omitempty"`
	Launches []Launch `json:",omitempty"`
}

// Stub is a kernel as the host sees it.
type Stub struct {
	Kernel string
	// ArgumentSizes holds 0 for a size that the IR does not show.
	ArgumentSizes []int `json:",omitempty"`
	// Exported says that other sources can launch the kernel without compiling it themselves.
	Exported bool `json:",omitempty"`
}

// Guard says what a program has tested at run time before it reaches a launch.
type Guard int

// The guards, from the weakest to the strongest.
const (
	Unguarded Guard = iota
	// TestsGPU is a test of any property of the GPU.
	TestsGPU
	// RequiresWave is a test like TestsWave, after which the program exits with an error on the other GPUs.
	RequiresWave
	// TestsWave is a test that can tell the wave size: of that size itself, or of the GPU's name or generation.
	TestsWave
)

// Launch is a place where the host launches a kernel, or takes its address to launch it later.
type Launch struct {
	Kernel string
	// Block is all zeros unless the block's size is a constant.
	Block [3]int `json:",omitzero"`
	// LDS is the size of the dynamic LDS in bytes, if that is a constant.
	LDS   int   `json:",omitempty"`
	Guard Guard `json:",omitempty"`
	// PassesGPU says that an argument of the kernel depends on a property of the GPU.
	PassesGPU bool `json:",omitempty"`
	// Uncalled says that this source has no chain of calls from main to the launch. It may be in a
	// library, or in the copy that the optimizer leaves of a function that it has inlined everywhere.
	Uncalled bool     `json:",omitempty"`
	Position Position `json:",omitzero"`
}

// Threads returns the number of threads in the block, or 0 if that is not a constant.
func (l Launch) Threads() int { return l.Block[0] * l.Block[1] * l.Block[2] }
