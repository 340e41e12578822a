package cmake

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// Trace is what one run of a project's CMake code did.
type Trace struct {
	Events []Event
	// Variables are the cache entries that it declares and the variables that it reads without
	// having set them, in the order in which it met them.
	Variables []*Variable
	// Errors are the places at which the run would surely have failed.
	Errors []tree.Place
	// Folders are those whose CMakeLists.txt it ran.
	Folders []string
	// SetsCompiler says that the project sets CMAKE_CXX_COMPILER itself.
	SetsCompiler bool
	// Compiles says that some target has a source.
	Compiles bool
	// Incomplete says that some of the project's code is elsewhere, or could not be followed.
	Incomplete bool

	byName map[string]*Variable
}

// Kind is a way in which a project uses HIP.
type Kind int

// The kinds of Event.
const (
	// Language is CMake's HIP language being enabled.
	Language Kind = iota
	// Package is find_package for HIP or one of ROCm's libraries.
	Package
	// Source is a HIP source being given to a target; Text names it.
	Source
	// DeviceLibrary is a target with C++ sources that links hip::device, whose flags only a HIP compiler takes.
	DeviceLibrary
	// CXXFlags is a flag that makes the C++ compiler take its sources for HIP.
	CXXFlags
	// OwnCompiler is the project calling hipcc itself or making it the C++ compiler; Text is its path.
	OwnCompiler
	// Export is a variable of the environment being set; Text is NAME=VALUE.
	Export
	// Target is a GPU target being chosen; Text is the flag or the list.
	Target
)

// Event is one use of HIP. It is not Sure if it depends on a condition or a value that is unknown.
type Event struct {
	Kind Kind
	Text string
	At   tree.Place
	Sure bool
}

// Variable is something that -D can set.
type Variable struct {
	Name string
	// Type, Help and Default are those of a cache entry. Type is empty for any other variable.
	Type, Help, Default string
	// Tested says that a condition depends on it. Values are those that it is compared with or offers.
	Tested bool
	Values []string
	At     tree.Place
}

// Find returns the first event of a kind, or nil.
func (t *Trace) Find(kind Kind) *Event {
	if i := slices.IndexFunc(t.Events, func(e Event) bool { return e.Kind == kind }); i >= 0 {
		return &t.Events[i]
	}
	return nil
}

// Variable returns the one with that name, or nil.
func (t *Trace) Variable(name string) *Variable { return t.byName[name] }

// maxValues bounds Variable.Values.
const maxValues = 64

var (
	identifier = regexp.MustCompile(`\w+`)
	settable   = regexp.MustCompile(`^[A-Za-z]\w*$`)
	targetFlag = regexp.MustCompile(`--(offload-arch|amdgpu-target|cuda-gpu-arch)=[^\s;]*`)
	asHIPFlag  = regexp.MustCompile(`-x[ ;]?hip\b`)
	// targetVariables are read by CMake or by HIP's own package.
	targetVariables = []string{"CMAKE_HIP_ARCHITECTURES", "GPU_TARGETS", "AMDGPU_TARGETS"}
)

type target struct {
	sources, links []string
	at             tree.Place
	sure           bool
}

func (r *simulation) note(kind Kind, text string, unsure bool) {
	r.trace.Events = append(r.trace.Events, Event{kind, guess(text), r.at, r.doubt == 0 && !unsure})
}

// place is the line that a user would look for: within a function, that of the call in the file being run.
func (r *simulation) place() tree.Place {
	if r.caller.File != "" && r.at.File != r.caller.File {
		return r.caller
	}
	return r.at
}

// variable records a variable in the trace. It returns nil for a name that a user would not set.
func (r *simulation) variable(name string) *Variable {
	v := r.trace.byName[name]
	if v == nil && settable.MatchString(name) && !strings.HasPrefix(name, "CMAKE_") && !strings.HasSuffix(name, "_FOUND") {
		v = &Variable{Name: name, At: r.place()}
		r.trace.byName[name], r.trace.Variables = v, append(r.trace.Variables, v)
	}
	return v
}

// noteTest records that a condition depends on a variable, unless the project has set it itself.
func (r *simulation) noteTest(name string) *Variable {
	if r.scope.find(name).defined && r.trace.byName[name] == nil {
		return nil
	}
	v := r.variable(name)
	if v != nil {
		v.Tested = true
	}
	return v
}

func (r *simulation) noteValues(name string, values ...string) {
	v := r.noteTest(name)
	for _, value := range values {
		if v != nil && len(v.Values) < maxValues && !isUnknown(value) && !slices.Contains(v.Values, value) {
			v.Values = append(v.Values, value)
		}
	}
}

func (r *simulation) noteAssignment(name, value string) {
	r.trace.SetsCompiler = r.trace.SetsCompiler || name == "CMAKE_CXX_COMPILER" && value != "" && r.doubt == 0
	switch {
	case slices.Contains(targetVariables, name):
		r.note(Target, value, false)
	case name == "CMAKE_CXX_COMPILER" && isHipcc(value):
		r.note(OwnCompiler, value, isUnknown(value))
	case strings.HasPrefix(name, "ENV{"):
		r.note(Export, strings.TrimSuffix(name[len("ENV{"):], "}")+"="+value, false)
	case strings.HasPrefix(name, "CMAKE_CXX_FLAGS"):
		r.noteCXXFlags(value)
		fallthrough
	default:
		r.noteFlags(value)
	}
}

func (r *simulation) noteCXXFlags(flags string) {
	if asHIPFlag.MatchString(flags) && !strings.Contains(flags, "LANGUAGE:HIP") {
		r.note(CXXFlags, "", false)
	}
}

// isHipcc reports whether a word is hipcc, or an argument such as -DCMAKE_CXX_COMPILER=hipcc.
func isHipcc(word string) bool {
	return path.Base(guess(word)) == "hipcc" || strings.HasSuffix(word, "COMPILER=hipcc")
}

func (r *simulation) noteFlags(text string) {
	if strings.Contains(text, "--") {
		for _, flag := range targetFlag.FindAllString(text, -1) {
			r.note(Target, flag, isUnknown(flag))
		}
	}
}

// observe notes what a command that sets no variable does about HIP.
func (r *simulation) observe(name string, args []string) {
	for _, arg := range args {
		r.noteFlags(arg)
	}
	switch {
	case name == "add_custom_command" || name == "add_custom_target" || name == "externalproject_add":
		if i := slices.IndexFunc(args, isHipcc); i >= 0 {
			r.note(OwnCompiler, args[i], isUnknown(args[i]))
			r.trace.Compiles = true
		} else if slices.ContainsFunc(args, func(arg string) bool { return targetFlag.MatchString(arg) || arg == "--genco" || arg == "-xhip" }) {
			r.note(OwnCompiler, after(args, "COMMAND"), true)
			r.trace.Compiles = true
		}
	case strings.HasSuffix(name, "_compile_options"):
		r.noteCXXFlags(strings.Join(args, ";"))
	case name == "target_link_libraries":
		t := r.target(at(args, 0))
		t.links = append(t.links, items(guess(strings.Join(from(args, 1), ";")))...)
	case strings.HasPrefix(name, "set_"):
		r.setProperty(args)
	case name == "target_sources" || strings.Contains(name, "add_") && name != "add_test":
		// This also takes in the wrappers of modules that are not part of the project.
		r.addSources(r.target(at(args, 0)), from(args, 1))
		if strings.HasPrefix(name, "hip_add_") {
			r.note(OwnCompiler, "hipcc", false)
		}
	}
}

func (r *simulation) target(name string) *target {
	if r.targets[name] == nil {
		r.targets[name] = &target{at: r.at, sure: r.doubt == 0}
	}
	return r.targets[name]
}

func (r *simulation) addSources(t *target, args []string) {
	for _, arg := range items(strings.Join(args, ";")) {
		if !tree.IsSource(guess(arg)) {
			r.trace.Compiles = r.trace.Compiles || arg == Unknown
			continue
		}
		r.trace.Compiles = true
		if name, ok := r.inProject(arg); ok {
			if t.sources = append(t.sources, name); r.files.IsHIP(name) {
				r.note(Source, name, isUnknown(arg))
			}
		}
	}
}

func (r *simulation) setProperty(args []string) {
	switch {
	case at(args, 0) == "CACHE" && slices.Contains(args, "STRINGS"):
		r.noteValues(at(args, 1), items(strings.Join(from(args, slices.Index(args, "STRINGS")+1), ";"))...)
	case slices.Contains(args, "HIP_ARCHITECTURES"):
		r.note(Target, after(args, "HIP_ARCHITECTURES"), false)
	case guess(after(args, "LANGUAGE")) == "HIP":
		for _, arg := range items(strings.Join(args, ";")) {
			if name, _ := r.inProject(arg); tree.IsSource(name) {
				r.asHIP[name] = true
				r.note(Source, name, isUnknown(arg))
			}
		}
	}
}

// finish adds the DeviceLibrary event, which needs every target's sources and links.
func (r *simulation) finish() {
	var first *target
	for _, t := range r.targets {
		hasCXX := slices.ContainsFunc(t.sources, func(name string) bool {
			return !r.asHIP[name] && !slices.Contains([]string{".hip", ".cu", ".c"}, path.Ext(name))
		})
		if hasCXX && r.linksDevice(t, map[*target]bool{}) && (first == nil || t.at.String() < first.at.String()) {
			first = t
		}
	}
	if first != nil {
		r.trace.Events = append(r.trace.Events, Event{Kind: DeviceLibrary, At: first.at, Sure: first.sure})
	}
}

// linksDevice follows the links that a target passes on, which are those after PUBLIC or INTERFACE.
func (r *simulation) linksDevice(t *target, seen map[*target]bool) bool {
	own, private := len(seen) == 0, false
	seen[t] = true
	for _, link := range t.links {
		switch other := r.targets[link]; {
		case link == "PRIVATE" || link == "PUBLIC" || link == "INTERFACE":
			private = link == "PRIVATE"
		case private && !own:
		case link == "hip::device", other != nil && !seen[other] && r.linksDevice(other, seen):
			return true
		}
	}
	return false
}
