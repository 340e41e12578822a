package crash

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

var skipOptimizer = []string{"-Xclang", "-disable-llvm-passes"}

// emit finds IR on which the compiler crashes as the build did: the optimized IR for a crash in the
// backend, or that from before the optimizer. It leaves r.module nil for a crash in the frontend.
func (r *reduction) emit(ctx context.Context) error {
	for _, lines := range []bool{true, false} {
		emitted := false
		for _, optimized := range []bool{true, false} {
			out, err := r.crash.run(ctx, r.row, r.emitScript(optimized, lines), r.command.inputs)
			if err != nil {
				return err
			}
			if out["module.ll"] == "" {
				continue
			}
			emitted = true
			module := ir.Parse(out["module.ll"])
			r.optimized, r.compile = optimized, r.irCommand(module, optimized)
			if accepted, err := r.accept(ctx, module); accepted || err != nil {
				return err
			}
		}
		if !emitted {
			break
		}
	}
	return nil
}

// emitScript writes the IR as module.ll. Line tables seldom change what a compiler does, but they can.
func (r *reduction) emitScript(optimized, lines bool) string {
	const module = OutFolder + "/module.ll"
	cmd := r.command.without(func(option []string) bool {
		return strings.Contains(option[0], "-prefix-map=") || hasPrefix(option[0], "-save-temps", "-fdebug-compilation-dir", "-ffile-compilation-dir")
	})
	if level, found := cmd.last("-g"); lines && (!found || level == "0") {
		cmd = cmd.with([]string{"-gline-tables-only"})
	}
	cmd = cmd.with([]string{"-fdebug-compilation-dir=."})
	if cmd.source != nil || !r.crash.saved.Links {
		if cmd = cmd.without(namesStage).with([]string{"-S", "-emit-llvm"}); !optimized {
			cmd = cmd.with(skipOptimizer)
		}
		return withoutSymbols + r.crash.line(cmd, "module.ll") + " 2>/dev/null && mv module.ll " + module
	}

	// In a link the IR is among the linker's temporary files, of which the newest are the crashed link's.
	// lld and clang-linker-wrapper each have their own names for them.
	names := "-name '*.internalize.bc' -o -name '*.postlink.bc'"
	if optimized {
		names = "-name '*.precodegen.bc' -o -name '*.postopt.bc'"
	}
	switch _, newDriver := cmd.last("--offload-new-driver"); {
	case newDriver || strings.Contains(r.crash.failed.Output, "linker-wrapper"):
		cmd = cmd.with([]string{"-Wl,--save-temps"})
	case r.linksDeviceCode():
		cmd = cmd.with([]string{"-Xoffload-linker", "--save-temps"})
	default:
		cmd = cmd.with([]string{"-Wl,-plugin-opt=save-temps"})
	}
	return "mkdir temps\nTMPDIR=$PWD/temps " + withoutSymbols + r.crash.line(cmd, "temps/output") + " 2>/dev/null\n" +
		"bitcode=$(find . '(' " + names + " ')' -exec ls -t {} + | head -n 1)\n" +
		`[ -z "$bitcode" ] || ` + shellescape.Quote(r.crash.saved.Program) + " -w -S -emit-llvm " + strings.Join(skipOptimizer, " ") +
		r.linkTarget() + ` -x ir "$bitcode" -o ` + module
}

// linkTarget returns the options without which clang would give a link's IR the host's triple.
func (r *reduction) linkTarget() string {
	if r.linksDeviceCode() {
		return " --target=amdgcn-amd-amdhsa -nogpulib"
	}
	return ""
}

var linkersBackendOption = regexp.MustCompile(`^(?:-Wl,|-Xlinker |-Xoffload-linker )--?(?:mllvm[,=]|plugin-opt=)(-[^,]+)$`)

// irCommand returns the options that compile a module as the crashed command did. Most flags have
// become attributes in the IR by then.
func (r *reduction) irCommand(module *ir.Module, optimized bool) []string {
	words := []string{r.crash.saved.Program, "--target=" + module.Triple()}
	device := strings.HasPrefix(module.Triple(), "amdgcn")
	if device {
		target := r.command.target
		if target == "" {
			target = module.Processor()
		}
		words = append(words, "-mcpu="+target, "-nogpulib")
	}
	level, found := r.command.last("-O")
	if !found && r.command.source == nil {
		level, found = "2", true // The linker's own default.
	}
	if found {
		words = append(words, "-O"+level)
	}
	for _, option := range r.command.arguments {
		if option[0] == "-Xarch_device" && device || option[0] == "-Xarch_host" && !device {
			option = option[1:]
		}
		if match := linkersBackendOption.FindStringSubmatch(strings.Join(option, " ")); match != nil && r.command.source == nil {
			option = []string{"-mllvm", match[1]}
		}
		if len(option) > 0 && reachesBackend(option, device) {
			words = append(words, option...)
		}
	}
	if optimized {
		words = append(words, skipOptimizer...)
	}
	return append(words, "-fno-crash-diagnostics", "-c")
}

func reachesBackend(option []string, device bool) bool {
	flag := strings.Replace(option[0], "no-", "", 1)
	switch {
	case hasPrefix(flag, "-mllvm", "-fglobal-isel", "-funroll-loops", "-fvectorize", "-fslp-vectorize", "-ffp-contract", "-ffast-math"):
		return true
	case device:
		return hasPrefix(flag, "-mcode-object-version", "-mwavefrontsize64", "-mcumode")
	default:
		return slices.Contains([]string{"-fPIC", "-fpic", "-fPIE", "-fpie"}, flag) || strings.HasPrefix(flag, "-mcmodel")
	}
}
