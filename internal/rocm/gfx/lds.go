package gfx

// MaxLDS returns how many bytes of LDS, the GPU's shared memory, one block can have. The figures are the
// addressable local memory sizes of LLVM's AMDGPU backend.
func (t Target) MaxLDS() int {
	switch t.Processor {
	case "gfx950":
		return 160 << 10
	case "gfx1250", "gfx1251":
		return 320 << 10
	}
	return 64 << 10
}
