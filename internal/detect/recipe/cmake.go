package recipe

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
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
	// exported are variables for the configure command.
	exported []Argument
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
		case e.Kind == cmake.Package || e.Kind == cmake.Target && strings.HasPrefix(e.Text, "--"):
			found = max(found, mentioned)
		case e.Kind == cmake.Target || e.Kind == cmake.Export:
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
		trials = r.turnHIPOn(start)
	}
	var recipes []Recipe
	for _, t := range trials {
		switched := len(t.added) > 0
		if !switched && !t.givenOnCommandLine(request) && r.onlyFindsPackage(dir) {
			t = t.withHipcc("the project calls find_package(hip)")
		}
		if t = t.withROCm(); adjust {
			t = t.withoutCUDA().withCompiler().withTarget(switched, request)
		}
		args := slices.Concat(t.added, request.CMakeArgs)
		build := assignments(t.exported) + command(cmakeConfigure, args...) + "\n" + cmakeBuild
		if namesProcessor(args) {
			build = setProcessor + "\n" + build
		}
		recipes = append(recipes, Recipe{
			Build: build, Reasons: t.reasons, OneTarget: namesProcessor(args),
			isCMake: true, cmakeArgs: t.added, hip: t.evidence(), opaque: t.Incomplete, fails: len(t.Errors) > 0,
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
	device, flags, source := t.Find(cmake.DeviceLibrary), t.Find(cmake.CXXFlags), t.Find(cmake.Source)
	switch {
	case t.hasCompiler() || t.Find(cmake.OwnCompiler) != nil:
	case device != nil:
		return t.withHipcc(fmt.Sprintf("a target with C++ sources links hip::device (%s)", device.At))
	case flags != nil:
		return t.withHipcc(fmt.Sprintf("the project gives it -x hip (%s)", flags.At))
	case t.Find(cmake.Language) == nil && source != nil:
		return t.withHipcc(fmt.Sprintf("%s is HIP code and the project does not enable the HIP language", source.Text))
	case t.Find(cmake.Language) == nil && (len(t.added) > 0 || t.Find(cmake.Package) != nil && !t.Incomplete):
		return t.withHipcc("the project uses ROCm and does not enable the HIP language")
	case len(t.Errors) > 0 && t.evidence() > none:
		if other := t.withHipcc(fmt.Sprintf("the project refuses another (%s)", t.Errors[0])); len(other.Errors) < len(t.Errors) && !slices.Contains(other.Errors, t.Errors[0]) {
			return other
		}
	}
	return t
}

// fixedROCm counts the places where the project calls a hipcc in /opt/rocm, or sends one there.
func (t cmakeTrial) fixedROCm() int {
	count := 0
	for _, e := range t.Events {
		name, value, _ := strings.Cut(e.Text, "=")
		if e.Kind == cmake.OwnCompiler && usualROCm.MatchString(e.Text) || e.Kind == cmake.Export && name == "HIP_PATH" && usualROCm.MatchString(value) {
			count++
		}
	}
	return count
}

// withROCm sets the variable or option for which such a project has /opt/rocm as its default.
func (t cmakeTrial) withROCm() cmakeTrial {
	for _, name := range []string{"HIP_PATH", "ROCM_HOME"} {
		if t.fixedROCm() == 0 || t.given("ENV{"+name+"}") {
			continue
		}
		arg := expanded(name + "=$ROCM_PATH")
		if other := t.with("ENV{"+name+"}", cmake.ROCmRoot, arg, arg.shell()+" "+findsROCm+"."); other.fixedROCm() < t.fixedROCm() {
			other.added, other.exported = t.added, append(slices.Clip(t.exported), arg)
			t = other
		}
	}
	for _, v := range t.Variables {
		if t.fixedROCm() == 0 {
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
		if other := t.with(v.Name, cmake.ROCmRoot+within, arg, because(arg, findsROCm, v.At)); other.fixedROCm() < t.fixedROCm() {
			t = other
		}
	}
	return t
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
