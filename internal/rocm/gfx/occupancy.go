package gfx

import (
	"regexp"
	"slices"
)

// registerFile is what one SIMD has for its waves, as LLVM's AMDGPU backend counts it.
type registerFile struct {
	processors *regexp.Regexp
	// vgprs is the number of vector registers, which a wave gets in blocks of granule. From gfx10 both
	// are for wave32, and wave64 has half.
	vgprs, granule int
	maxWaves       int
	// fewSGPRs says that the scalar registers limit the waves too.
	fewSGPRs bool
}

// The first entry that matches a processor applies.
var registerFiles = []registerFile{
	{regexp.MustCompile(`^gfx(90a|94.|950|9-4-generic)$`), 512, 8, 8, true},
	{regexp.MustCompile(`^gfx(8..|90.|9-generic)$`), 256, 4, 10, true},
	{regexp.MustCompile(`^gfx(101.|10-1-generic)$`), 1024, 8, 20, false},
	{regexp.MustCompile(`^gfx(1100|1101|1151|1200|1201|12-generic)$`), 1536, 24, 16, false},
	{regexp.MustCompile(`^gfx(103.|11[05].|(10-3|11)-generic)$`), 1024, 16, 16, false},
}

// Occupancy returns a function that computes how many waves of a kernel fit in one SIMD's registers. It
// gives 0 for a processor whose registers are not known. Its arguments are from the code object's metadata,
// where the VGPRs include the AGPRs. LDS is left out, because its effect depends on the launch.
func (t Target) Occupancy() func(wavefrontSize, vgprs, sgprs int) int {
	i := slices.IndexFunc(registerFiles, func(f registerFile) bool { return f.processors.MatchString(t.Processor) })
	if i < 0 {
		return func(int, int, int) int { return 0 }
	}
	return registerFiles[i].occupancy
}

func (f registerFile) occupancy(wavefrontSize, vgprs, sgprs int) int {
	if !f.fewSGPRs && wavefrontSize == 64 {
		f.vgprs, f.granule = f.vgprs/2, f.granule/2
	}
	blocks := max(1, (vgprs+f.granule-1)/f.granule)
	waves := min(f.maxWaves, max(1, f.vgprs/f.granule/blocks))
	switch {
	case !f.fewSGPRs || sgprs <= 80:
		return waves
	case sgprs <= 88:
		return min(waves, 9)
	case sgprs <= 100:
		return min(waves, 8)
	default:
		return min(waves, 7)
	}
}
