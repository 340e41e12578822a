package analysis

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// optimizable returns some functions of a module that was compiled with -O0, in a form that an optimizer
// may change. Debug information is most of such a module, so it stays only if it is wanted.
func optimizable(module *ir.Module, functions []string, withLines bool) *ir.Module {
	wanted := map[string]bool{}
	for _, name := range functions {
		wanted[name] = true
	}
	allow := strings.NewReplacer(" optnone ", " ", " noinline ", " ")
	return module.Rewrite(func(e ir.Entity) string {
		switch {
		case strings.HasPrefix(e.Name, "#"):
			return allow.Replace(allow.Replace(e.Text))
		case withLines:
			return e.Text
		case e.Name == "!llvm.dbg.cu":
			return ""
		case wanted[e.Name] || strings.HasPrefix(e.Text, "@") || strings.HasPrefix(e.Text, "declare "):
			return ir.WithoutAttachments(e.Text)
		}
		return e.Text
	}).Keep(functions)
}

// waveFunctions returns the functions of a device half that may hold an assumption, with their callers
// and callees. With allKernels it returns every kernel too, so that an unused argument shows as one.
func waveFunctions(module *ir.Module, allKernels bool) []string {
	kernels := kernelsOf(module)
	if len(kernels) == 0 {
		return nil
	}
	if !allKernels {
		reaching := module.WithUsers(waveSensitive(module, waveSizeOf(module, kernels[0])))
		kernels = slices.DeleteFunc(reaching, func(name string) bool { return !isKernel(module, name) })
	}
	return module.WithCallees(kernels)
}

// launchingFunctions returns the functions of a host half that lead to a launch or to a query of the GPU,
// and those small ones that they call for sizes, such as dim3's constructor.
func launchingFunctions(module *ir.Module) []string {
	var globals []string
	for _, h := range handlesOf(module) {
		if h.stub != "" || len(module.Users(pushConfiguration)) > 0 {
			globals = append(globals, h.name, h.stub)
		}
	}
	if len(globals) == 0 {
		return nil
	}
	for entity := range module.Entities() {
		if hasPrefix(entity.Name, queries...) {
			globals = append(globals, entity.Name)
		}
	}
	functions := slices.DeleteFunc(module.WithUsers(globals), func(name string) bool {
		return !module.Entity(name).IsDefinition() || strings.HasPrefix(name, "@__hip_")
	})
	const maxLines = 60
	seen := map[string]bool{}
	for _, function := range functions {
		for _, name := range ir.Names(module.Entity(function).Text, "@") {
			callee := module.Entity(name)
			if !seen[name] && callee.IsDefinition() && !hasPrefix(name, "@_ZNSt", "@_ZNKSt") && strings.Count(callee.Text, "\n") < maxLines {
				seen[name], functions = true, append(functions, name)
			}
		}
	}
	return functions
}
