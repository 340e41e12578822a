package gfx

// processor is what LLVM's AMDGPU backend defines for one name.
type processor struct {
	name string
	// machine is the low byte of e_flags in a code object.
	machine        uint8
	xnack, sramecc bool
	// generic is the generic target whose code runs on this processor, if there is one.
	generic string
	// products leave out the words AMD, Instinct, Radeon and Pro, which Parse skips.
	products []string
}

var processors = []processor{
	{name: "gfx803", machine: 0x2a, products: []string{"Fiji", "Polaris", "MI6", "MI8", "RX 570", "RX 580"}},
	{name: "gfx900", machine: 0x2c, xnack: true, generic: "gfx9-generic", products: []string{"Vega 10", "MI25"}},
	{name: "gfx902", machine: 0x2d, xnack: true, generic: "gfx9-generic"},
	{name: "gfx904", machine: 0x2e, xnack: true, generic: "gfx9-generic"},
	{name: "gfx906", machine: 0x2f, xnack: true, sramecc: true, generic: "gfx9-generic",
		products: []string{"Vega 20", "MI50", "MI60", "VII"}},
	{name: "gfx908", machine: 0x30, xnack: true, sramecc: true, products: []string{"MI100"}},
	{name: "gfx90a", machine: 0x3f, xnack: true, sramecc: true, products: []string{"MI200", "MI210", "MI250", "MI250X"}},
	{name: "gfx909", machine: 0x31, xnack: true, generic: "gfx9-generic"},
	{name: "gfx90c", machine: 0x32, xnack: true, generic: "gfx9-generic"},
	{name: "gfx942", machine: 0x4c, xnack: true, sramecc: true, generic: "gfx9-4-generic",
		products: []string{"MI300", "MI300A", "MI300X", "MI308X", "MI325", "MI325X"}},
	{name: "gfx940", machine: 0x40, xnack: true, sramecc: true},
	{name: "gfx941", machine: 0x4b, xnack: true, sramecc: true},
	{name: "gfx950", machine: 0x4f, xnack: true, sramecc: true, generic: "gfx9-4-generic",
		products: []string{"MI350", "MI350X", "MI355", "MI355X"}},

	{name: "gfx1010", machine: 0x33, xnack: true, generic: "gfx10-1-generic", products: []string{"Navi 10", "RX 5700", "RX 5700 XT"}},
	{name: "gfx1011", machine: 0x34, xnack: true, generic: "gfx10-1-generic"},
	{name: "gfx1012", machine: 0x35, xnack: true, generic: "gfx10-1-generic"},
	{name: "gfx1013", machine: 0x42, xnack: true, generic: "gfx10-1-generic"},
	{name: "gfx1030", machine: 0x36, generic: "gfx10-3-generic",
		products: []string{"Navi 21", "RX 6800", "RX 6800 XT", "RX 6900", "RX 6900 XT", "RX 6950 XT", "W6800", "V620"}},
	{name: "gfx1031", machine: 0x37, generic: "gfx10-3-generic", products: []string{"Navi 22", "RX 6700", "RX 6700 XT"}},
	{name: "gfx1032", machine: 0x38, generic: "gfx10-3-generic", products: []string{"Navi 23", "RX 6600", "RX 6600 XT"}},
	{name: "gfx1033", machine: 0x39, generic: "gfx10-3-generic"},
	{name: "gfx1034", machine: 0x3e, generic: "gfx10-3-generic"},
	{name: "gfx1035", machine: 0x3d, generic: "gfx10-3-generic"},
	{name: "gfx1036", machine: 0x45, generic: "gfx10-3-generic"},

	{name: "gfx1100", machine: 0x41, generic: "gfx11-generic",
		products: []string{"Navi 31", "RX 7900", "RX 7900 XT", "RX 7900 XTX", "RX 7900 GRE", "W7800", "W7900"}},
	{name: "gfx1101", machine: 0x46, generic: "gfx11-generic",
		products: []string{"Navi 32", "RX 7700", "RX 7700 XT", "RX 7800", "RX 7800 XT", "W7700", "V710"}},
	{name: "gfx1102", machine: 0x47, generic: "gfx11-generic", products: []string{"Navi 33", "RX 7600", "RX 7600 XT"}},
	{name: "gfx1103", machine: 0x44, generic: "gfx11-generic", products: []string{"780M"}},
	{name: "gfx1150", machine: 0x43, generic: "gfx11-generic", products: []string{"Strix Point"}},
	{name: "gfx1151", machine: 0x4a, generic: "gfx11-generic", products: []string{"Strix Halo"}},
	{name: "gfx1152", machine: 0x55, generic: "gfx11-generic"},
	{name: "gfx1153", machine: 0x58, generic: "gfx11-generic"},

	{name: "gfx1200", machine: 0x48, generic: "gfx12-generic", products: []string{"RX 9060", "RX 9060 XT"}},
	{name: "gfx1201", machine: 0x4e, generic: "gfx12-generic", products: []string{"RX 9070", "RX 9070 XT"}},

	{name: "gfx9-generic", machine: 0x51, xnack: true},
	{name: "gfx9-4-generic", machine: 0x5f, xnack: true, sramecc: true},
	{name: "gfx10-1-generic", machine: 0x52, xnack: true},
	{name: "gfx10-3-generic", machine: 0x53},
	{name: "gfx11-generic", machine: 0x54},
	{name: "gfx12-generic", machine: 0x59},
}

// byName finds a processor by the spelling of its name or of a product; names is what a typo is
// compared with.
var byName, names = indexProcessors()

func indexProcessors() (map[string]processor, []string) {
	index := map[string]processor{}
	var names []string
	for _, p := range processors {
		for _, name := range append([]string{p.name}, p.products...) {
			index[spelling(name)] = p
			names = append(names, name)
		}
	}
	return index, names
}

// ProcessorOf names the processor for the low byte of a code object's e_flags.
func ProcessorOf(machine uint8) (string, bool) {
	for _, p := range processors {
		if p.machine == machine {
			return p.name, true
		}
	}
	return "", false
}
