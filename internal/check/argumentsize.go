package check

import (
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// argumentSize describes an argument whose type differs between the host's compile and the target's. The
// runtime copies as many bytes as the kernel expects, and checks nothing.
func argumentSize(kernel named, mismatch facts.Mismatch, target gfx.Target) results.Warning {
	effect := "the kernel gets only the start of the value, and may find its members in the wrong places"
	if mismatch.DeviceSize > mismatch.HostSize {
		effect = "the kernel gets whatever follows the value in the host's memory"
	}
	return results.Warning{
		Check:     results.ArgumentSize,
		Signature: fmt.Sprintf("the host and the GPU disagree on the size of argument %d of %s", mismatch.Index+1, kernel.template),
		Message: fmt.Sprintf("the host passes %d bytes as argument %d of %s, but the %s code reads %d: %s",
			mismatch.HostSize, mismatch.Index+1, kernel.instance, target.Processor, mismatch.DeviceSize, effect),
		Hint: "The argument's type depends on something that differs between the host's compile and the GPU's, such as the wavefront size, " +
			"__HIP_DEVICE_COMPILE__ or a macro like __GFX9__. Give it one layout everywhere, for example by sizing it for 64 lanes.",
	}
}
