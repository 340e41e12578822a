package advice

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// maxSwitches is how many options a hint names.
const maxSwitches = 4

const noKernel = "No file of the project has a kernel. If it only calls ROCm's libraries, or compiles its kernels at run time, set verify: if-built."

var (
	hostName = regexp.MustCompile(`(^|-)(gcc|g\+\+|cc|c\+\+)(-\d+)?$`)
	// hipRefused matches what GCC, or a clang that is not compiling HIP, says about HIP's code and flags.
	hipRefused = regexp.MustCompile(`define exactly one of __HIP_PLATFORM|language hip not recognized|` +
		`unrecognized command.line option .{1,3}(--offload-arch|--amdgpu-target|--hip-link|-fgpu-rdc|--rocm-path)|` +
		`\b(__global__|__device__|__shared__|threadIdx|blockIdx|blockDim|hipLaunchKernelGGL)\b.{1,3} (does not name a type|was not declared)|` +
		`(unknown type name|undeclared identifier) .(__global__|__device__|threadIdx|blockIdx|blockDim)\b|` +
		`\.hip: file (format )?not recognized|\.hip: linker input file unused|\.hip:\d*:? ?file format not recognized`)
)

// noDeviceCode explains a build that made no device code. It suggests verify: if-built only if no file
// has a kernel, since that would otherwise hide the problem.
func (a adviser) noDeviceCode() string {
	source := a.files.DeviceSource(a.Workdir)
	if source == "" {
		source = a.files.DeviceSource(".")
	}
	device, host := a.compiled()
	switch {
	case device > 0 && source != "":
		return fmt.Sprintf("The build compiled %s and got no device code, though %s has kernels. Build that file too.",
			words.Count(device, "HIP source"), source)
	case device > 0:
		return noKernel
	case source == "":
		return strings.TrimSpace(noKernel + " " + a.switches())
	}
	hint := fmt.Sprintf("The build compiled no HIP code, though %s has kernels. ", source)
	remedy := a.switches()
	if folders := recipe.NewReader(a.files).OtherFolders(a.Workdir); len(folders) > 0 {
		remedy += " Set workdir to build HIP in another folder: " + words.List(folders, maxSwitches) + "."
	}
	switch {
	case remedy != "":
		return hint + strings.TrimSpace(remedy)
	case host == 0:
		return hint + "Set build to the command that compiles it."
	default:
		return hint + "Set workdir to the folder of its build, or build to the command that compiles it."
	}
}

// switches names the options that look as if they turned HIP on, except those that the build already has.
func (a adviser) switches() string {
	reader := recipe.NewReader(a.files)
	found, where := reader.OtherSwitches(a.Workdir), "build"
	switch {
	case a.isCMake() && a.DefaultBuild:
		found, where = reader.CMakeSwitches(a.Workdir), "cmake-args"
	case a.isCMake() || len(found) == 0 && a.files.First(a.Workdir, makefile.Names...) == "" && a.files.HasFile(path.Join(a.Workdir, cmake.ListsFile)):
		found = reader.CMakeSwitches(a.Workdir)
	default:
		found = append(found, reader.MakeSwitches(a.Workdir)...)
	}
	commands, _ := shell.Commands(a.Build)
	var missing []string
	for _, s := range found {
		if !slices.ContainsFunc(commands, func(c shell.Command) bool { return slices.Contains(c.Words, s.Argument.With(nil)) }) {
			missing = append(missing, s.String())
		}
	}
	switch len(missing) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("This looks like the switch; add it to %s: %s.", where, missing[0])
	default:
		return fmt.Sprintf("These look like the switch; add the right one to %s: %s.", where, strings.Join(missing[:min(len(missing), maxSwitches)], ", "))
	}
}

// hostCompiler explains the failure of a compiler that was given HIP code as plain C++.
func (a adviser) hostCompiler() string {
	compiler, output, source := "A compiler that does not know HIP", a.Failure.Evidence+"\n"+a.Failure.Excerpt, "HIP code"
	if c := a.Command; c != nil && len(c.Args) > 0 {
		if compiler, output = path.Base(c.Args[0]), c.Output; !hostName.MatchString(compiler) && len(c.Targets) > 0 {
			return ""
		}
		if c.Source != "" {
			source += " (" + path.Base(c.Source) + ")"
		}
		if hostName.MatchString(compiler) {
			compiler = "g++"
		}
	}
	headerMissing := compiler == "g++" && strings.Contains(output, "hip/hip_runtime.h: No such file")
	if !hipRefused.MatchString(output) && !headerMissing {
		return ""
	}
	hint := compiler + " was given " + source + ". "
	switch {
	case a.isCMake() && a.DefaultBuild && !strings.Contains(a.Build, "CMAKE_CXX_COMPILER"):
		return hint + "Set cmake-args: [-DCMAKE_CXX_COMPILER=hipcc], or give such files the property LANGUAGE HIP."
	case a.isCMake():
		return hint + "CMake needs -DCMAKE_CXX_COMPILER=hipcc, or the property LANGUAGE HIP on such files."
	}
	if name, at := a.compilerVariable(); name != "" {
		return hint + fmt.Sprintf("%s sets %s; set build: %s %[2]s=hipcc", at, name, a.makeLine())
	}
	return hint + "Have hipcc compile it, as with CXX=hipcc."
}
