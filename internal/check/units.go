package check

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/registration"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Unit is one bundle of device code, and what the host code registers for it. That is one source file
// or, with -fgpu-rdc, all that were linked together.
type Unit struct {
	// File names the file for the user, with the member of an archive in brackets: libfft.a(plan.o).
	File string
	// Objects holds the unit's code for each target.
	Objects []codeobject.Object
	// Host is nil if no host code registers the bundle, as with a code object that is loaded by hand.
	Host *registration.Unit
	// HostError says why the host code could not be read, or not all of it.
	HostError string
}

// UnitsOf groups the objects that codeobject.Read found in a file, and reads the file's host code.
func UnitsOf(path, name string, objects []codeobject.Object) []Unit {
	return group(name, objects, func(host codeobject.Extent) ([]registration.Unit, error) {
		if host.Size == 0 {
			return nil, nil
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return registration.Read(io.NewSectionReader(file, host.Offset, host.Size))
	})
}

// UnitsOfCopy is UnitsOf for a file that the agent sent. Of a host file the agent sends only the
// device code, and beside it what the host code registers.
func UnitsOfCopy(path, name string, objects []codeobject.Object) []Unit {
	hosts := registration.Load(path)
	if len(hosts) == 0 {
		return UnitsOf(path, name, objects)
	}
	var units []Unit
	for _, host := range hosts {
		units = append(units, group(name, objects, func(codeobject.Extent) ([]registration.Unit, error) {
			if host.Error != "" {
				return nil, errors.New(host.Error)
			}
			return host.Units, nil
		})...)
	}
	return units
}

func group(name string, objects []codeobject.Object, readHost func(codeobject.Extent) ([]registration.Unit, error)) []Unit {
	var units []Unit
	var registered []registration.Unit
	var err error
	for i, object := range objects {
		if i > 0 && object.Unit == objects[i-1].Unit {
			last := &units[len(units)-1]
			last.Objects = append(last.Objects, object)
			continue
		}
		if i == 0 || object.Host != objects[i-1].Host {
			registered, err = readHost(object.Host)
		}
		unit := Unit{File: name, Objects: []codeobject.Object{object}}
		if object.Member != "" {
			unit.File += "(" + object.Member + ")"
		}
		at, found := slices.BinarySearchFunc(registered, object.BundleOffset, func(u registration.Unit, offset uint64) int {
			return cmp.Compare(u.Offset, offset)
		})
		if found {
			unit.Host = &registered[at]
		}
		switch {
		case err != nil:
			unit.Host, unit.HostError = nil, err.Error()
		case found && unit.Host.Incomplete:
			unit.HostError = "the code that registers its kernels has an unknown form"
		}
		units = append(units, unit)
	}
	return units
}

// CodeFor returns the machine code that the runtime may load on a target. That can be two objects, for
// xnack on and off. Generic code counts only where there is none for the processor itself.
func (u Unit) CodeFor(target gfx.Target) []codeobject.Object {
	var exact, generic []codeobject.Object
	for _, object := range u.Objects {
		switch found, err := gfx.Parse(object.Target); {
		case err != nil || object.Opaque != "" || !target.MetBy(found):
		case found.Processor == target.Processor:
			exact = append(exact, object)
		default:
			generic = append(generic, object)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return generic
}

// hasSPIRV reports whether the runtime can compile the unit for a GPU that it has no machine code for.
func (u Unit) hasSPIRV() bool {
	return slices.ContainsFunc(u.Objects, func(object codeobject.Object) bool { return object.Target == gfx.SPIRV })
}

// fileNames lists the files of some units, each once.
func fileNames(units []Unit) []string {
	names := make([]string, len(units))
	for i, unit := range units {
		names[i] = unit.File
	}
	slices.Sort(names)
	return slices.Compact(names)
}
