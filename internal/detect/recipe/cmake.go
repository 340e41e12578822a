package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

const (
	// HIPCXX is set for this command alone, since Makefiles use that name for hipcc.
	cmakeStart = `HIPCXX="${HIPCXX:-$ROCM_CLANG}" cmake -S .`
	// Projects read the target from one of three variables, and CMake would warn about the other two.
	cmakeTargets   = ` -DCMAKE_HIP_ARCHITECTURES="$GPU_TARGETS" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS"`
	cmakeConfigure = cmakeStart + ` -B build --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release` + cmakeTargets
	// cmakeBuild takes the build folder. To keep going, make takes -k and ninja -k0, and an image's
	// environment may choose between the two.
	cmakeBuild = `cmake --build %[1]s --parallel "$JOBS" ${KEEP_GOING:+-- -k$([ ! -e %[1]s/build.ninja ] || echo 0)}`
	// processorVariable holds the cell's target without its features. Only a build that uses it sets it.
	processorVariable = "GFX_PROCESSOR"
	setProcessor      = processorVariable + `=${GFX%%:*}`
	cxxCompiler       = "CMAKE_CXX_COMPILER"
)

var cmakeDefinition = regexp.MustCompile(`(?s)^-D\s*([^:=]+)(?::\w+)?=(.*)$`)

// cmakeTrial is a CMake project as the simulation configures it with some definitions.
type cmakeTrial struct {
	*cmake.Trace
	project     *cmake.Project
	dir         string
	definitions map[string]string
	// preset may be nil. buildFolder is relative to dir.
	preset      *cmake.Preset
	buildFolder string
	choices     choices
	// named says that a switch was set only because of its name: no HIP was seen to follow from it.
	named bool
}

func definition(name, value string) shell.Argument { return shell.Literal("-D" + name + "=" + value) }

// with is the trial with one more choice. The simulation gets name and value, and the real build the
// choice's arguments.
func (t cmakeTrial) with(name, value string, c choice) cmakeTrial {
	t.definitions = maps.Clone(t.definitions)
	t.definitions[name] = value
	t.choices = t.choices.plus(c.setting(name, value))
	t.Trace = t.project.Configure(t.dir, t.definitions)
	return t
}

func (t cmakeTrial) withValue(v *cmake.Variable, value string, why purpose) cmakeTrial {
	return t.with(v.Name, value, choose(definition(v.Name, value), why, v.At))
}

func hipccChoice(since string) choice {
	arg := shell.Expanded("-D" + cxxCompiler + "=" + rocmCXX)
	return choice{purpose: setsCompiler, args: []shell.Argument{arg}, reason: "hipcc is the C++ compiler, since " + since + "."}
}

func (t cmakeTrial) withHipcc(since string) cmakeTrial {
	return t.with(cxxCompiler, cmake.ROCmRoot+"/bin/hipcc", hipccChoice(since))
}

func (t cmakeTrial) given(name string) bool {
	_, given := t.definitions[name]
	return given
}

// hasCompiler reports whether the user, a preset or the project has chosen the C++ compiler.
func (t cmakeTrial) hasCompiler() bool {
	return t.given(cxxCompiler) || t.given("ENV{CXX}") || t.given("CMAKE_TOOLCHAIN_FILE") || t.SetsCompiler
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

// startCMake is the trial with only what the user and the preset, which may be nil, define.
func (r *Reader) startCMake(dir string, request Request, preset *cmake.Preset) cmakeTrial {
	definitions := map[string]string{"CMAKE_BUILD_TYPE": "Release"}
	for name, value := range request.environment() {
		definitions["ENV{"+name+"}"] = value
	}
	if preset != nil {
		maps.Copy(definitions, preset.Definitions)
	}
	maps.Copy(definitions, map[string]string{"CMAKE_HIP_ARCHITECTURES": cellTarget, "GPU_TARGETS": cellTarget, "AMDGPU_TARGETS": cellTarget})
	if compiler, set := definitions["ENV{CXX}"]; set && definitions[cxxCompiler] == "" {
		definitions[cxxCompiler] = compiler
	}
	for i, arg := range request.CMakeArgs {
		text := arg.With(map[string]string{"ROCM_CXX": "hipcc", "ROCM_PATH": cmake.ROCmRoot})
		if i > 0 && request.CMakeArgs[i-1].Text == "-D" {
			text = "-D" + text
		}
		if m := cmakeDefinition.FindStringSubmatch(text); m != nil {
			definitions[m[1]] = m[2]
		}
	}
	return cmakeTrial{Trace: r.cmake.Configure(dir, definitions), project: r.cmake, dir: dir, definitions: definitions, preset: preset, buildFolder: "build"}
}

// readsAFile reports whether args name a file with further definitions, which are not followed.
func readsAFile(args []shell.Argument) bool {
	return slices.ContainsFunc(args, func(arg shell.Argument) bool {
		return slices.ContainsFunc([]string{"-C", "--preset", "--toolchain", "-DCMAKE_TOOLCHAIN_FILE", "-S"}, func(start string) bool {
			return strings.HasPrefix(arg.Text, start)
		})
	})
}

func (r *Reader) readCMake(dir string, request Request) []Recipe {
	if !r.files.HasFile(path.Join(dir, cmake.ListsFile)) {
		return nil
	}
	// Choose has reported a preset that is not there.
	if preset, _ := r.namedPreset(dir, request); preset != nil {
		start := r.startCMake(dir, request, preset)
		// The user's tests and artifacts will look where the preset builds.
		start.buildFolder = cmp.Or(preset.BuildFolder, start.buildFolder)
		return r.cmakeRecipes(start.withCell(), request)
	}
	plain := r.cmakeRecipes(r.startCMake(dir, request, nil), request)
	if request.Preset != "" || len(request.CMakeArgs) > 0 || request.MayLackDeviceCode {
		return plain
	}
	preset := r.hipPreset(dir, request)
	if preset == nil {
		return plain
	}
	recipes := r.cmakeRecipes(r.startCMake(dir, request, preset).withCell(), request)
	if len(recipes) > 1 {
		return plain
	}
	chosen := &recipes[0]
	chosen.Reasons = slices.Insert(chosen.Reasons, 0, fmt.Sprintf("The preset %s is the project's HIP build (%s).", preset.Name, path.Join(dir, cmake.PresetsFile)))
	chosen.Choices, chosen.hip = slices.Insert(chosen.Choices, 0, "--preset "+preset.Name), max(chosen.hip, mentioned)
	if len(plain) == 1 {
		without := Fallback{Build: plain[0].Build, Change: "without the preset " + preset.Name, Setting: "preset: " + NoPreset}
		chosen.Fallbacks = slices.Insert(chosen.Fallbacks[:min(len(chosen.Fallbacks), maxFallbacks-1)], 0, without)
	}
	return recipes
}

// cmakeRecipes returns one recipe for each way to make the trial compile HIP.
func (r *Reader) cmakeRecipes(start cmakeTrial, request Request) []Recipe {
	trials := []cmakeTrial{start}
	adjust := !request.MayLackDeviceCode && !readsAFile(request.CMakeArgs)
	if adjust {
		trials = r.turnHIPOn(start)
	}
	var recipes []Recipe
	for _, t := range trials {
		switched := len(t.choices) > len(start.choices)
		if t = t.withROCm(); adjust {
			t = t.withoutCUDA().withCompiler(switched).withTarget(switched, request)
		} else if t.Find(cmake.Package) != nil && t.Find(cmake.Language) == nil {
			t = t.withCompiler(false)
		}
		_, args := t.choices.split()
		recipe := newRecipe(t.script(t.choices, request), t.choices, t.evidence())
		recipe.OneTarget, recipe.Fallbacks = usesProcessor(slices.Concat(args, request.CMakeArgs)), r.fallbacks(t, request)
		recipe.cmake, recipe.folders, recipe.opaque, recipe.fails = &t, t.Folders, t.Incomplete, len(t.Errors) > 0
		recipes = append(recipes, recipe)
	}
	return recipes
}

// script is the shell code that configures with these choices, and builds.
func (t cmakeTrial) script(added choices, request Request) string {
	configure, folder := cmakeConfigure, shell.Literal(t.buildFolder).String()
	if t.preset != nil {
		configure = fmt.Sprintf("%s --preset %s -B %s --no-warn-unused-cli%s", cmakeStart, shell.Literal(t.preset.Name), folder, cmakeTargets)
	}
	script := added.line(configure, request.CMakeArgs...) + "\n" + fmt.Sprintf(cmakeBuild, folder)
	if _, args := added.split(); usesProcessor(slices.Concat(args, request.CMakeArgs)) {
		return setProcessor + "\n" + script
	}
	return script
}

func usesProcessor(args []shell.Argument) bool {
	return slices.ContainsFunc(args, func(arg shell.Argument) bool {
		names, _ := arg.Variables()
		return slices.Contains(names, processorVariable)
	})
}

// withoutCUDA turns off an option for CUDA that is on by default, if the project would fail for it.
func (t cmakeTrial) withoutCUDA() cmakeTrial {
	for _, v := range t.Variables {
		if len(t.Errors) > 0 && t.evidence() >= likely && t.turnsCUDAOn(v) {
			if off := t.withValue(v, "OFF", turnsCUDAOff); len(off.Errors) < len(t.Errors) && off.evidence() >= t.evidence() {
				t = off
			}
		}
	}
	return t
}

// needsHipcc reports whether the C++ compiler was seen to get HIP code or HIP's flags, so that g++ cannot do.
func (t cmakeTrial) needsHipcc() bool {
	return t.Find(cmake.DeviceLibrary) != nil || t.Find(cmake.CXXFlags) != nil ||
		t.Find(cmake.Language) == nil && t.Find(cmake.Source) != nil && !t.Incomplete
}

// withCompiler makes hipcc the C++ compiler where g++ would be given HIP. switched says that an option
// had to turn HIP on.
func (t cmakeTrial) withCompiler(switched bool) cmakeTrial {
	device, flags, source := t.Find(cmake.DeviceLibrary), t.Find(cmake.CXXFlags), t.Find(cmake.Source)
	switch noLanguage := t.Find(cmake.Language) == nil; {
	case t.hasCompiler() || t.Find(cmake.OwnCompiler) != nil && device == nil:
	case device != nil:
		return t.withHipcc(fmt.Sprintf("a target with C++ sources links hip::device (%s)", device.At))
	case flags != nil:
		return t.withHipcc(fmt.Sprintf("the project gives it -x hip (%s)", flags.At))
	case noLanguage && source != nil:
		return t.withHipcc(fmt.Sprintf("%s is HIP code and the project does not enable the HIP language", source.Text))
	// Where code could not be followed, that code may well be what compiles HIP.
	case noLanguage && (t.Find(cmake.Package) != nil || switched && !t.Incomplete):
		return t.withHipcc("the project uses ROCm and does not enable the HIP language")
	case len(t.Errors) > 0 && t.evidence() > none:
		if other := t.withHipcc(fmt.Sprintf("the project refuses another (%s)", t.Errors[0])); len(other.Errors) < len(t.Errors) && !slices.Contains(other.Errors, t.Errors[0]) {
			return other
		}
	}
	return t
}

// fixedROCm counts the places where the project calls a hipcc in /opt/rocm, or sets HIP_PATH to there.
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

// withROCm sets the variables and options through which a project reaches into /opt/rocm.
func (t cmakeTrial) withROCm() cmakeTrial {
	for _, name := range []string{"HIP_PATH", "ROCM_HOME"} {
		if t.fixedROCm() == 0 || t.given("ENV{"+name+"}") {
			continue
		}
		arg := shell.Expanded(name + "=$ROCM_PATH")
		c := choice{purpose: findsROCm, args: []shell.Argument{arg}, inEnv: true, reason: fmt.Sprintf("%s %s.", arg, purposeWords[findsROCm])}
		if other := t.with("ENV{"+name+"}", cmake.ROCmRoot, c); other.fixedROCm() < t.fixedROCm() {
			t = other
		}
	}
	for _, v := range t.Variables {
		if t.fixedROCm() == 0 {
			break
		}
		within, value := inRowROCm(v.Default)
		if t.given(v.Name) || !tree.NamesHIP(v.Name) || value == "" && !tree.HasWord(v.Name, placeWords...) {
			continue
		}
		arg := shell.Expanded("-D" + v.Name + "=" + cmp.Or(value, "$ROCM_PATH"))
		if other := t.with(v.Name, cmake.ROCmRoot+within, choose(arg, findsROCm, v.At)); other.fixedROCm() < t.fixedROCm() {
			t = other
		}
	}
	return t
}
