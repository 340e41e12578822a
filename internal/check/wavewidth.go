package check

import (
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// waveWidth describes code that is written for the other wavefront size. refused says that the program
// knows of this, and exits on such a GPU.
func waveWidth(kernel named, assumption facts.Assumption, refused bool, target gfx.Target) results.Warning {
	warning := results.Warning{Check: results.WaveWidth}
	switch assumption.Kind {
	case facts.HalfBallot:
		warning.Signature = kernel.template + " cuts a 64-lane ballot to 32 bits"
		warning.Message = fmt.Sprintf("%s cuts a 64-lane ballot to 32 bits: on %s the votes of lanes 32 to 63 are lost", kernel.instance, target.Processor)
		warning.Hint = "Keep the result of __ballot or __activemask in a 64-bit integer, use __popcll and __ffsll on it, " +
			"and take the lane modulo warpSize, not 32."
	case facts.NarrowShift:
		amount := "an amount outside 0 to 31"
		if assumption.Amount > 0 {
			amount = fmt.Sprint("up to ", assumption.Amount)
		}
		warning.Signature = kernel.template + " shifts a lane mask in 32 bits"
		warning.Message = fmt.Sprintf("%s shifts a lane mask in 32 bits by %s: %s has 64 lanes, so half of them get the bits of other lanes",
			kernel.instance, amount, target.Processor)
		warning.Hint = "Make the shifted value 64 bits wide, as in 1ull << lane, and keep the mask in a 64-bit integer."
	case facts.FarShuffle:
		effect := "each lane gets its own value back"
		if assumption.Amount > 0 {
			effect = fmt.Sprintf("asking for lane %d gives lane %d", assumption.Amount, assumption.Amount%32)
		}
		warning.Signature = kernel.template + " shuffles past a wave of 32 lanes"
		warning.Message = fmt.Sprintf("%s shuffles past the end of the wave: %s has 32 lanes, so %s", kernel.instance, target.Processor, effect)
		warning.Hint = "Take distances, widths and lanes from warpSize in place of 64, as in for (int d = warpSize / 2; d > 0; d /= 2), " +
			"and combine the waves of a block through shared memory."
	}
	if refused {
		warning.Message += "; the program tests the wave size, but only to exit with an error"
	}
	return warning
}
