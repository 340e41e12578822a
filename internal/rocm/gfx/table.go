package gfx

// processor is what LLVM's AMDGPU backend defines for one name.
type processor struct {
	name string
	// machine is the low byte of e_flags in a code object.
	machine        uint8
	xnack, sramecc bool
	// architecture and kind are set for the GPUs that TheRock builds ROCm for (its
	// cmake/therock_amdgpu_targets.cmake). Only those are members of families.
	architecture, kind string
	// generic is the generic target whose code runs on this processor, if there is one.
	generic string
	// products leave out the words AMD, Instinct, Radeon and Pro, which Parse skips.
	products []string
}

// The kinds of GPU, as TheRock writes them: for data centres, discrete and integrated.
const dcgpu, dgpu, igpu = "dcgpu", "dgpu", "igpu"

// SPIRV is the target whose code is compiled for the GPU only when it is loaded.
const SPIRV = "amdgcnspirv"

var processors = []processor{
	{name: "gfx803", machine: 0x2a, products: []string{"Fiji", "Polaris", "MI6", "MI8", "RX 570", "RX 580"}},
	{name: "gfx900", machine: 0x2c, architecture: "gcn5", kind: dgpu, xnack: true, generic: "gfx9-generic",
		products: []string{"Vega 10", "MI25"}},
	{name: "gfx902", machine: 0x2d, xnack: true, generic: "gfx9-generic"},
	{name: "gfx904", machine: 0x2e, xnack: true, generic: "gfx9-generic"},
	{name: "gfx906", machine: 0x2f, architecture: "gcn5", kind: dgpu, xnack: true, sramecc: true, generic: "gfx9-generic",
		products: []string{"Vega 20", "MI50", "MI60", "VII"}},
	{name: "gfx908", machine: 0x30, architecture: "cdna1", kind: dcgpu, xnack: true, sramecc: true,
		products: []string{"MI100"}},
	{name: "gfx90a", machine: 0x3f, architecture: "cdna2", kind: dcgpu, xnack: true, sramecc: true,
		products: []string{"MI200", "MI210", "MI250", "MI250X"}},
	{name: "gfx909", machine: 0x31, xnack: true, generic: "gfx9-generic"},
	{name: "gfx90c", machine: 0x32, architecture: "gcn5", kind: igpu, xnack: true, generic: "gfx9-generic"},
	{name: "gfx942", machine: 0x4c, architecture: "cdna3", kind: dcgpu, xnack: true, sramecc: true, generic: "gfx9-4-generic",
		products: []string{"MI300", "MI300A", "MI300X", "MI308X", "MI325", "MI325X"}},
	{name: "gfx940", machine: 0x40, xnack: true, sramecc: true},
	{name: "gfx941", machine: 0x4b, xnack: true, sramecc: true},
	{name: "gfx950", machine: 0x4f, architecture: "cdna4", kind: dcgpu, xnack: true, sramecc: true, generic: "gfx9-4-generic",
		products: []string{"MI350", "MI350X", "MI355", "MI355X"}},

	{name: "gfx1010", machine: 0x33, architecture: "rdna1", kind: dgpu, xnack: true, generic: "gfx10-1-generic",
		products: []string{"Navi 10", "RX 5700", "RX 5700 XT"}},
	{name: "gfx1011", machine: 0x34, architecture: "rdna1", kind: dgpu, xnack: true, generic: "gfx10-1-generic",
		products: []string{"V520"}},
	{name: "gfx1012", machine: 0x35, architecture: "rdna1", kind: dgpu, xnack: true, generic: "gfx10-1-generic",
		products: []string{"RX 5500", "W5500"}},
	{name: "gfx1013", machine: 0x42, xnack: true, generic: "gfx10-1-generic"},
	{name: "gfx1030", machine: 0x36, architecture: "rdna2", kind: dgpu, generic: "gfx10-3-generic",
		products: []string{"Navi 21", "RX 6800", "RX 6800 XT", "RX 6900", "RX 6900 XT", "RX 6950 XT", "W6800", "V620"}},
	{name: "gfx1031", machine: 0x37, architecture: "rdna2", kind: dgpu, generic: "gfx10-3-generic",
		products: []string{"Navi 22", "RX 6700", "RX 6700 XT", "RX 6750 XT"}},
	{name: "gfx1032", machine: 0x38, architecture: "rdna2", kind: dgpu, generic: "gfx10-3-generic",
		products: []string{"Navi 23", "RX 6600", "RX 6600 XT", "RX 6650 XT", "W6600"}},
	{name: "gfx1033", machine: 0x39, architecture: "rdna2", kind: igpu, generic: "gfx10-3-generic"},
	{name: "gfx1034", machine: 0x3e, architecture: "rdna2", kind: dgpu, generic: "gfx10-3-generic",
		products: []string{"RX 6500 XT"}},
	{name: "gfx1035", machine: 0x3d, architecture: "rdna2", kind: igpu, generic: "gfx10-3-generic",
		products: []string{"680M"}},
	{name: "gfx1036", machine: 0x45, architecture: "rdna2", kind: igpu, generic: "gfx10-3-generic"},

	{name: "gfx1100", machine: 0x41, architecture: "rdna3", kind: dgpu, generic: "gfx11-generic",
		products: []string{"Navi 31", "RX 7900", "RX 7900 XT", "RX 7900 XTX", "RX 7900 GRE", "W7800", "W7900"}},
	{name: "gfx1101", machine: 0x46, architecture: "rdna3", kind: dgpu, generic: "gfx11-generic",
		products: []string{"Navi 32", "RX 7700", "RX 7700 XT", "RX 7800", "RX 7800 XT", "W7700", "V710"}},
	{name: "gfx1102", machine: 0x47, architecture: "rdna3", kind: dgpu, generic: "gfx11-generic",
		products: []string{"Navi 33", "RX 7600", "RX 7600 XT"}},
	{name: "gfx1103", machine: 0x44, architecture: "rdna3", kind: igpu, generic: "gfx11-generic",
		products: []string{"780M"}},
	{name: "gfx1150", machine: 0x43, architecture: "rdna3.5", kind: igpu, generic: "gfx11-generic",
		products: []string{"Strix Point", "890M"}},
	{name: "gfx1151", machine: 0x4a, architecture: "rdna3.5", kind: igpu, generic: "gfx11-generic",
		products: []string{"Strix Halo", "8060S"}},
	{name: "gfx1152", machine: 0x55, architecture: "rdna3.5", kind: igpu, generic: "gfx11-generic",
		products: []string{"860M"}},
	{name: "gfx1153", machine: 0x58, architecture: "rdna3.5", kind: igpu, generic: "gfx11-generic",
		products: []string{"820M"}},
	{name: "gfx1154", machine: 0x57, generic: "gfx11-generic"},
	{name: "gfx1170", machine: 0x5d, generic: "gfx11-7-generic"},
	{name: "gfx1171", machine: 0x5e, generic: "gfx11-7-generic"},
	{name: "gfx1172", machine: 0x5c, generic: "gfx11-7-generic"},

	{name: "gfx1200", machine: 0x48, architecture: "rdna4", kind: dgpu, generic: "gfx12-generic",
		products: []string{"RX 9060", "RX 9060 XT"}},
	{name: "gfx1201", machine: 0x4e, architecture: "rdna4", kind: dgpu, generic: "gfx12-generic",
		products: []string{"RX 9070", "RX 9070 XT", "R9700", "AI PRO R9700", "R9600D", "AI PRO R9600D"}},
	{name: "gfx1250", machine: 0x49, architecture: "cdna5", kind: dcgpu, xnack: true, sramecc: true, generic: "gfx12-5-generic",
		products: []string{"MI450", "MI450X", "MI455X"}},
	{name: "gfx1251", machine: 0x5a, xnack: true, sramecc: true, generic: "gfx12-5-generic"},

	{name: "gfx1310", machine: 0x50, generic: "gfx13-generic"},

	{name: "gfx9-generic", machine: 0x51, xnack: true},
	{name: "gfx9-4-generic", machine: 0x5f, xnack: true, sramecc: true},
	{name: "gfx10-1-generic", machine: 0x52, xnack: true},
	{name: "gfx10-3-generic", machine: 0x53},
	{name: "gfx11-generic", machine: 0x54},
	{name: "gfx11-7-generic", machine: 0x62},
	{name: "gfx12-generic", machine: 0x59},
	{name: "gfx12-5-generic", machine: 0x5b, xnack: true, sramecc: true},
	{name: "gfx13-generic", machine: 0x63},

	{name: SPIRV},
}

// byName holds each processor under its normalized name and those of its products. names lists them all,
// for suggestions after a typo.
var byName, names = indexProcessors()

func indexProcessors() (map[string]processor, []string) {
	index := map[string]processor{}
	var names []string
	for _, p := range processors {
		for _, name := range append([]string{p.name}, p.products...) {
			index[normalized(name)] = p
			names = append(names, name)
		}
	}
	return index, names
}

// ProcessorOf names the processor for the low byte of a code object's e_flags.
func ProcessorOf(machine uint8) (string, bool) {
	for _, p := range processors {
		if p.machine == machine && p.name != SPIRV {
			return p.name, true
		}
	}
	return "", false
}
