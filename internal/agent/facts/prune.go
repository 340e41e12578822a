package facts

import "slices"

// minLDS is the LDS of the targets that have the least.
const minLDS = 64 << 10

// Suspects returns the problems that one of the unit's device halves may have, as far as the unit alone tells.
func (u Unit) Suspects(device Device) []Problem {
	return NewProgram([]Unit{u}).Problems(u, device, minLDS)
}

// Pruned returns the unit without the kernels that cannot be part of a problem. Those are most: a
// library of templates has thousands of kernels with long names, and no other source can launch them.
func (u Unit) Pruned() Unit {
	stubs, launches := u.index()
	needed := map[string]bool{}
	unmeasured := map[string]bool{}
	for _, device := range u.Devices {
		for _, problem := range u.Suspects(device) {
			needed[problem.Kernel.Name] = true
		}
		for _, kernel := range device.Kernels {
			stub, registered := stubs[kernel.Name]
			if registered && len(launches[kernel.Name]) > 0 && !isMeasured(kernel, stub) {
				unmeasured[kernel.Name] = true
			}
			if stub.Exported || len(kernel.Assumptions) > 0 {
				needed[kernel.Name] = true
			}
			if len(kernel.Assumptions) == 0 {
				continue
			}
			for _, other := range device.Kernels {
				needed[other.Name] = needed[other.Name] || areWaveTwins(kernel.Name, other.Name)
			}
		}
	}
	u.Unmeasured, u.Devices = len(unmeasured), slices.Clone(u.Devices)
	for i, device := range u.Devices {
		u.Devices[i].Kernels = without(device.Kernels, func(k Kernel) bool { return !needed[k.Name] })
	}
	if u.Host == nil {
		return u
	}
	u.Host = &Host{
		Stubs: without(u.Host.Stubs, func(s Stub) bool { return !needed[s.Kernel] }),
		Launches: without(u.Host.Launches, func(l Launch) bool {
			_, own := stubs[l.Kernel]
			return own && !needed[l.Kernel]
		}),
	}
	return u
}

// isMeasured reports whether the host's size is known for every argument that the kernel reads.
func isMeasured(kernel Kernel, stub Stub) bool {
	if len(stub.ArgumentSizes) != len(kernel.Arguments) {
		return false
	}
	for i, argument := range kernel.Arguments {
		if stub.ArgumentSizes[i] == 0 && argument.Size > 0 && !argument.Unused {
			return false
		}
	}
	return true
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}
