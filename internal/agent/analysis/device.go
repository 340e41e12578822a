// Package analysis gets the IR of a HIP compile from clang, and reduces it to facts.
package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// defaultMaxThreads is the largest block of any AMD GPU.
const defaultMaxThreads = 1024

// readDevice reduces the IR of a device half. It takes the instructions from optimized, which is the
// module itself unless that was compiled without optimization.
func readDevice(module, optimized *ir.Module) (*facts.Device, error) {
	device := &facts.Device{Processor: module.Processor()}
	names := kernelsOf(module)
	if len(names) == 0 {
		return device, nil
	}
	device.WaveSize = waveSizeOf(module, names[0])
	assumptions, err := findAssumptions(optimized, device.WaveSize)
	if err != nil {
		return nil, err
	}
	lds, err := ldsSizes(module)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		kernel := facts.Kernel{
			Name: kernelName(ir.Symbol(name)), MaxThreads: maxThreads(module, name), LDS: lds[name], Assumptions: assumptions[name],
			Position: locate([]ir.Frame{module.Definition(name)}),
		}
		source := module
		if optimized.Entity(name).IsDefinition() {
			source = optimized
		}
		if kernel.Arguments, err = argumentsOf(source, name); err != nil {
			return nil, err
		}
		device.Kernels = append(device.Kernels, kernel)
	}
	return device, nil
}

func isKernel(module *ir.Module, function string) bool {
	return module.Entity(function).HasKeyword("amdgpu_kernel")
}

func kernelsOf(module *ir.Module) []string {
	return slices.DeleteFunc(module.Functions(), func(name string) bool { return !isKernel(module, name) })
}

// kernelName removes the hash that relocatable device code adds to the name of a static kernel.
func kernelName(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, ".intern.")
	return symbol
}

// waveSizeOf follows a kernel's features, in which older clangs name the wave size only if it is not the
// processor's default. That is 32 from gfx10 on, whose names begin with a 1.
func waveSizeOf(module *ir.Module, kernel string) int {
	if strings.Contains(module.Attribute(kernel, "target-features"), "+wavefrontsize64") || !strings.HasPrefix(module.Processor(), "gfx1") {
		return 64
	}
	return 32
}

func maxThreads(module *ir.Module, function string) int {
	_, limit, _ := strings.Cut(module.Attribute(function, "amdgpu-flat-work-group-size"), ",")
	if threads, err := strconv.Atoi(limit); err == nil {
		return threads
	}
	return defaultMaxThreads
}

// argumentsOf measures a kernel's arguments as the backend does for the code object's metadata.
func argumentsOf(module *ir.Module, kernel string) ([]facts.Argument, error) {
	entity := module.Entity(kernel)
	unused := map[string]bool{}
	parameters := entity.Parameters()
	for _, parameter := range parameters {
		unused[parameter.Name] = true
	}
	for _, name := range ir.Names(entity.Text[len(entity.Header()):], "%") {
		if delete(unused, name); len(unused) == 0 {
			break
		}
	}
	var arguments []facts.Argument
	for _, parameter := range parameters {
		if strings.Contains(parameter.Text, `"amdgpu-hidden-argument"`) {
			continue
		}
		typ := parameter.Type
		if parameter.Element != "" {
			typ = parameter.Element
		}
		size, err := module.SizeOf(typ)
		if err != nil {
			return nil, fmt.Errorf("an argument of %.80s: %w", kernel, err)
		}
		arguments = append(arguments, facts.Argument{Size: size, Unused: unused[parameter.Name]})
	}
	return arguments, nil
}

// ldsSizes adds up, for each function, the __shared__ variables that it or its callees use.
func ldsSizes(module *ir.Module) (map[string]int, error) {
	sizes := map[string]int{}
	for global := range module.Entities() {
		if !strings.HasPrefix(global.Text, "@") || !global.HasKeyword("addrspace(3)") {
			continue
		}
		typ, _ := global.Variable()
		size, err := module.SizeOf(typ)
		if err != nil {
			return nil, fmt.Errorf("the variable %.80s: %w", global.Name, err)
		}
		for _, function := range module.WithUsers([]string{global.Name}) {
			sizes[function] += size
		}
	}
	return sizes, nil
}
