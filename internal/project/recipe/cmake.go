package recipe

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/project/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/project/tree"
)

const (
	// Projects read the target from one of three variables, and CMake would warn about the other two.
	// HIPCXX is set for this command alone, since Makefiles use that name for hipcc.
	cmakeConfigure = `HIPCXX="${HIPCXX:-$ROCM_CLANG}" cmake -S . -B build --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release` +
		` -DCMAKE_HIP_ARCHITECTURES="$GPU_TARGETS" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS"`
	// To keep going, make takes -k and ninja -k0. An image's environment may choose between them.
	cmakeBuild   = `cmake --build build --parallel "$JOBS" ${KEEP_GOING:+-- -k$([ ! -e build/build.ninja ] || echo 0)}`
	setProcessor = ProcessorVariable + `=${GFX%%:*}`
	cxxCompiler  = "CMAKE_CXX_COMPILER"
	// maxCMakeFiles bounds onlyFindsPackage.
	maxCMakeFiles = 200
)

var (
	cmakeDefinition = regexp.MustCompile(`(?s)^-D\s*([^:=]+)(?::\w+)?=(.*)$`)
	cmakeComment    = regexp.MustCompile(`(?s)#\[\[.*?\]\]|#[^\n]*`)
	hipLanguage     = regexp.MustCompile(`\b(?i:enable_language\s*\(|project\s*\(\s*[^\s)]+\s)(?:"[^"]*"|[^)"])*?(?:\bHIP\b|"HIP")`)
	hipPackage      = regexp.MustCompile(`(?i)\bfind_package\s*\(\s*"?hip["\s)]`)
	cmakeChild      = regexp.MustCompile(`(?i)\b(add_subdirectory|include)\s*\(\s*"?(?:\$\{\w+_DIR\}/)?([^\s")]+)`)
	// perTarget matches the name of an option that stands for one target.
	perTarget = regexp.MustCompile(`^(\w*)(gfx|GFX)[0-9][0-9a-fA-F]{2,3}$`)
)

// cmakeTrial is a CMake project as it is configured with some definitions.
type cmakeTrial struct {
	*cmake.Trace
	project     *cmake.Project
	dir         string
	definitions map[string]string
	// added are the arguments that gfxmatrix adds, and reasons say why.
	added   []Argument
	reasons []string
	// named says that a switch was set for its name alone.
	named bool
}

// with is the trial with one more definition. It keeps the argument for the real build apart from
// the value that stands for it here.
func (t cmakeTrial) with(name, value string, arg Argument, reason string) cmakeTrial {
	t.definitions = maps.Clone(t.definitions)
	t.definitions[name] = value
	t.added, t.reasons = append(slices.Clip(t.added), arg), append(slices.Clip(t.reasons), reason)
	t.Trace = t.project.Configure(t.dir, t.definitions)
	return t
}

func (t cmakeTrial) withValue(v *cmake.Variable, value, does string) cmakeTrial {
	arg := literal("-D" + v.Name + "=" + value)
	return t.with(v.Name, value, arg, because(arg, does, v.At))
}

func (t cmakeTrial) withHipcc(why string) cmakeTrial {
	return t.with(cxxCompiler, cmake.ROCmRoot+"/bin/hipcc", expanded("-D"+cxxCompiler+"="+rocmCXX), "hipcc is the C++ compiler, since "+why+".")
}

func (t cmakeTrial) given(name string) bool {
	_, given := t.definitions[name]
	return given
}

// hasCompiler reports whether the C++ compiler is chosen already.
func (t cmakeTrial) hasCompiler() bool {
	return t.given(cxxCompiler) || t.given("ENV{CXX}") || t.given("CMAKE_TOOLCHAIN_FILE")
}

func (t cmakeTrial) evidence() evidence {
	found := none
	if t.named {
		found = mentioned
	}
	for _, e := range t.Events {
		switch {
		case e.Kind == cmake.Target:
		case e.Kind == cmake.Package:
			found = max(found, mentioned)
		// A source by itself proves less, since a project may have its own stand-in for HIP's headers.
		case e.Sure && (e.Kind != cmake.Source || t.Find(cmake.Package) != nil):
			return certain
		default:
			found = likely
		}
	}
	return found
}

func (r *Reader) startCMake(dir string, request Request) cmakeTrial {
	definitions := map[string]string{"CMAKE_BUILD_TYPE": "Release", "CMAKE_HIP_ARCHITECTURES": cellTarget, "GPU_TARGETS": cellTarget, "AMDGPU_TARGETS": cellTarget}
	for name, value := range request.environment() {
		definitions["ENV{"+name+"}"] = value
	}
	if compiler, set := request.Env["CXX"]; set {
		definitions[cxxCompiler] = compiler
	}
	for i, arg := range request.CMakeArgs {
		if i > 0 && request.CMakeArgs[i-1].Text == "-D" {
			arg.Text = "-D" + arg.Text
		}
		if arg.Expand {
			arg.Text = strings.NewReplacer(rocmCXX, "hipcc", "$ROCM_CXX", "hipcc", "$ROCM_PATH", cmake.ROCmRoot).Replace(arg.Text)
			arg.Text = expansion.ReplaceAllString(arg.Text, cmake.Unknown)
		}
		if m := cmakeDefinition.FindStringSubmatch(arg.Text); m != nil {
			definitions[m[1]] = m[2]
		}
	}
	return cmakeTrial{Trace: r.cmake.Configure(dir, definitions), project: r.cmake, dir: dir, definitions: definitions}
}

// readsAFile reports whether args name a file with further definitions, which are not followed.
func readsAFile(args []Argument) bool {
	return slices.ContainsFunc(args, func(arg Argument) bool {
		return slices.ContainsFunc([]string{"-C", "--preset", "--toolchain", "-DCMAKE_TOOLCHAIN_FILE", "-S"}, func(start string) bool {
			return strings.HasPrefix(arg.Text, start)
		})
	})
}

func (r *Reader) readCMake(dir string, request Request) []Recipe {
	if !r.files.HasFile(path.Join(dir, cmake.ListsFile)) {
		return nil
	}
	start := r.startCMake(dir, request)
	trials := []cmakeTrial{start}
	adjust := !request.MayLackDeviceCode && !readsAFile(request.CMakeArgs)
	if adjust {
		trials = start.turnHIPOn()
	}
	var recipes []Recipe
	for _, t := range trials {
		switched := len(t.added) > 0
		if !switched && !t.givenOnCommandLine(request) && r.onlyFindsPackage(dir) {
			t = t.withHipcc("the project calls find_package(hip)")
		}
		if adjust {
			t = t.withoutCUDA().withCompiler().withROCm().withTarget(switched, request)
		}
		args := slices.Concat(t.added, request.CMakeArgs)
		build := command(cmakeConfigure, args...) + "\n" + cmakeBuild
		if namesProcessor(args) {
			build = setProcessor + "\n" + build
		}
		recipes = append(recipes, Recipe{
			Build: build, Reasons: t.reasons, OneTarget: namesProcessor(args),
			isCMake: true, cmakeArgs: t.added, hip: t.evidence(), switched: switched, opaque: t.Incomplete,
		})
	}
	return recipes
}

// givenOnCommandLine reports whether cmake-args choose the C++ compiler.
func (t cmakeTrial) givenOnCommandLine(request Request) bool {
	return t.given(cxxCompiler) && t.definitions[cxxCompiler] != request.Env["CXX"]
}

// withoutCUDA turns off an option for CUDA that is on by default, if the project would fail for it.
func (t cmakeTrial) withoutCUDA() cmakeTrial {
	for _, v := range t.Variables {
		if len(t.Errors) > 0 && t.evidence() >= likely && v.Type == "BOOL" && !cmake.IsOff(v.Default) && !t.given(v.Name) && tree.HasWord(v.Name, "cuda") {
			if off := t.withValue(v, "OFF", "turns CUDA off"); len(off.Errors) < len(t.Errors) && off.evidence() >= t.evidence() {
				t = off
			}
		}
	}
	return t
}

// withCompiler makes hipcc the C++ compiler where g++ would be given HIP.
func (t cmakeTrial) withCompiler() cmakeTrial {
	device, source := t.Find(cmake.DeviceLibrary), t.Find(cmake.Source)
	switch {
	case t.hasCompiler() || t.Find(cmake.OwnCompiler) != nil:
	case device != nil:
		return t.withHipcc(fmt.Sprintf("a target with C++ sources links hip::device (%s)", device.At))
	case t.Find(cmake.Language) == nil && source != nil:
		return t.withHipcc(fmt.Sprintf("%s is HIP code and the project does not enable the HIP language", source.Text))
	case t.Find(cmake.Language) == nil && (t.Find(cmake.Package) != nil && (len(t.added) > 0 || !t.Incomplete) || t.named && !t.Incomplete):
		return t.withHipcc("the project uses ROCm and does not enable the HIP language")
	case len(t.Errors) > 0 && t.evidence() > none:
		if other := t.withHipcc(fmt.Sprintf("the project refuses another (%s)", t.Errors[0])); len(other.Errors) < len(t.Errors) && !slices.Contains(other.Errors, t.Errors[0]) {
			return other
		}
	}
	return t
}

// withROCm sets the option through which the project calls a hipcc in /opt/rocm.
func (t cmakeTrial) withROCm() cmakeTrial {
	callsUsualROCm := func(t cmakeTrial) bool {
		own := t.Find(cmake.OwnCompiler)
		return own != nil && usualROCm.MatchString(own.Text)
	}
	for _, v := range t.Variables {
		if !callsUsualROCm(t) {
			break
		}
		if t.given(v.Name) || !tree.NamesHIP(v.Name) {
			continue
		}
		within := ""
		if m := usualROCm.FindStringSubmatch(v.Default); m != nil {
			within = strings.TrimSuffix(m[1], "/")
		} else if !tree.HasWord(v.Name, placeWords...) {
			continue
		}
		arg := expanded("-D" + v.Name + "=$ROCM_PATH" + within)
		if other := t.with(v.Name, cmake.ROCmRoot+within, arg, because(arg, findsROCm, v.At)); !callsUsualROCm(other) {
			return other
		}
	}
	return t
}

// withTarget passes the cell's target to a project that has an option of its own for it.
func (t cmakeTrial) withTarget(switched bool, request Request) cmakeTrial {
	choosesTarget := slices.ContainsFunc(request.CMakeArgs, func(arg Argument) bool {
		name, value, _ := strings.Cut(arg.Text, "=")
		return isTargetOption(name) || targetName.MatchString(value)
	})
	if choosesTarget || t.evidence() == none {
		return t
	}
	if v, name := t.perTargetOption(); v != nil {
		arg := expanded("-D" + name + "=ON")
		return t.with(v.Name, "ON", arg, because(arg, takesTarget, v.At))
	}
	for _, v := range t.Variables {
		if t.given(v.Name) || v.Type == "BOOL" || !isTargetOption(v.Name) && !targetList.MatchString(v.Default) || strings.Contains(v.Default, cellTarget) {
			continue
		}
		arg := expanded("-D" + v.Name + "=$GPU_TARGETS")
		other := t.with(v.Name, trialTarget, arg, because(arg, takesTarget, v.At))
		if other.targets("gfx" + trialTarget) {
			arg = expanded("-D" + v.Name + "=${GFX#gfx}")
			other = t.with(v.Name, trialTarget[len("gfx"):], arg, because(arg, takesTarget, v.At))
		}
		// Where the cell's target gets through without the option, the project is left as it is.
		needed := switched && !t.targets(cellTarget) || len(other.Errors) < len(t.Errors) || t.targetsAnother()
		if needed && other.targets(trialTarget) {
			return other
		}
	}
	return t
}

func (t cmakeTrial) targets(name string) bool {
	return slices.ContainsFunc(t.Events, func(e cmake.Event) bool { return e.Kind == cmake.Target && strings.Contains(e.Text, name) })
}

// targetsAnother reports whether the project chooses a target that is not the cell's, or an empty one.
func (t cmakeTrial) targetsAnother() bool {
	return slices.ContainsFunc(t.Events, func(e cmake.Event) bool {
		return e.Kind == cmake.Target && !strings.Contains(e.Text, cellTarget) &&
			(targetName.MatchString(e.Text) || e.Sure && strings.HasSuffix(e.Text, "="))
	})
}

// perTargetOption finds a family of options such as ARCH_GFX90A and ARCH_GFX942, none of them on. It
// returns one of them, and the name of the cell's.
func (t cmakeTrial) perTargetOption() (*cmake.Variable, string) {
	families := map[string]int{}
	for _, v := range t.Variables {
		if m := perTarget.FindStringSubmatch(v.Name); m != nil && v.Type == "BOOL" && !tree.HasWord(m[1], "test", "tests", "skip", "disable", "no") {
			if t.given(v.Name) {
				return nil, ""
			}
			if cmake.IsOff(v.Default) {
				families[m[1]]++
			}
		}
	}
	for _, v := range t.Variables {
		if m := perTarget.FindStringSubmatch(v.Name); m != nil && families[m[1]] > 1 {
			if m[2] == "GFX" {
				return v, m[1] + "${" + ProcessorVariable + "^^}"
			}
			return v, m[1] + "${" + ProcessorVariable + "}"
		}
	}
	return nil, ""
}

// onlyFindsPackage reports whether the project's files, whatever their conditions, call
// find_package(hip) and never enable the HIP language. Such a project has always been given hipcc,
// and may depend on that in ways that a trial does not show.
func (r *Reader) onlyFindsPackage(dir string) bool {
	findsPackage := false
	files := []string{path.Join(dir, cmake.ListsFile)}
	for i := 0; i < min(len(files), maxCMakeFiles); i++ {
		code := cmakeComment.ReplaceAllString(r.files.Read(files[i]), "")
		if hipLanguage.MatchString(code) {
			return false
		}
		findsPackage = findsPackage || hipPackage.MatchString(code)
		for _, call := range cmakeChild.FindAllStringSubmatch(code, -1) {
			child := path.Join(path.Dir(files[i]), call[2])
			if strings.EqualFold(call[1], "add_subdirectory") {
				child = path.Join(child, cmake.ListsFile)
			}
			if r.files.HasFile(child) && !slices.Contains(files, child) {
				files = append(files, child)
			}
		}
	}
	return findsPackage
}
