// Package cmake follows a project's CMake code as a Linux machine with ROCm and without CUDA would
// run it, and tells what it does about HIP. It runs no program and writes nothing. Where a condition
// depends on what only a real run can tell, it follows both branches.
package cmake

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// ListsFile is the file that makes a folder a CMake project.
const ListsFile = "CMakeLists.txt"

// The folders of the simulated machine.
const (
	sourceRoot = "/source"
	binaryRoot = "/binary"
	// ROCmRoot is where its ROCm is.
	ROCmRoot = "/rocm"
)

const (
	// maxSteps bounds the commands of one run, and maxProjectSteps those of all runs of a Project.
	maxSteps        = 300_000
	maxProjectSteps = 3_000_000
	// bytesPerStep makes long arguments count towards those bounds.
	bytesPerStep = 256
	// maxLoops bounds the iterations of a while or a RANGE.
	maxLoops = 1000
)

var machine = map[string]string{
	"UNIX": "1", "LINUX": "1", "CMAKE_HOST_UNIX": "1", "CMAKE_SYSTEM_NAME": "Linux", "CMAKE_HOST_SYSTEM_NAME": "Linux",
	"CMAKE_SYSTEM_PROCESSOR": "x86_64", "CMAKE_HOST_SYSTEM_PROCESSOR": "x86_64", "CMAKE_SIZEOF_VOID_P": "8",
	"CMAKE_VERSION": "3.28.0", "CMAKE_MAJOR_VERSION": "3", "CMAKE_MINOR_VERSION": "28", "CMAKE_GENERATOR": "Unix Makefiles",
	"CMAKE_BINARY_DIR": binaryRoot, "CMAKE_CXX_COMPILER_VERSION": Unknown, "CMAKE_C_COMPILER_VERSION": Unknown,
	"CMAKE_C_COMPILER_ID": "GNU", "ENV{ROCM_PATH}": ROCmRoot,
}

// Project is the CMake code of a tree, parsed once for all runs.
type Project struct {
	files    *tree.Tree
	parsed   map[string][]*command
	patterns map[string]*regexp.Regexp
	spent    int
}

// Open reads nothing yet.
func Open(files *tree.Tree) *Project {
	return &Project{files: files, parsed: map[string][]*command{}, patterns: map[string]*regexp.Regexp{}}
}

// simulation is the state of one Configure.
type simulation struct {
	*Project
	trace        *Trace
	cache, scope *scope
	procedures   map[string]*command
	macroArgs    map[string]string
	targets      map[string]*target
	// asHIP holds the sources whose language was set to HIP, and guarded the files with include_guard.
	asHIP, guarded map[string]bool
	// doubt counts the enclosing branches whose condition is unknown.
	doubt   int
	changes []change
	// at is the current command, and caller the outermost call of a function or macro in the file being run.
	at, caller   tree.Place
	steps, depth int
}

// flow is how a block ended.
type flow int

const (
	onward flow = iota
	returned
	broke
	continued
)

// Configure follows the project in dir, with cache entries as -D gives them. A name such as
// ENV{CXX} sets a variable of the environment. If this package has a bug that the project runs into,
// the trace is Incomplete: a guess is lost, but the real CMake can still build.
func (p *Project) Configure(dir string, definitions map[string]string) (trace *Trace) {
	r := p.newSimulation(definitions)
	defer func() {
		p.spent += r.steps
		if trace = r.trace; recover() != nil {
			trace.Incomplete = true
		}
	}()
	r.configure(dir)
	return r.trace
}

func (p *Project) newSimulation(definitions map[string]string) *simulation {
	r := &simulation{
		Project: p, trace: &Trace{byName: map[string]*Variable{}}, cache: newScope(nil), scope: newScope(nil),
		procedures: map[string]*command{}, targets: map[string]*target{}, asHIP: map[string]bool{}, guarded: map[string]bool{},
	}
	for _, values := range []map[string]string{machine, definitions} {
		for name, value := range values {
			r.bind(r.cache, name, binding{value, true})
		}
	}
	return r
}

func (r *simulation) configure(dir string) {
	r.set("CMAKE_SOURCE_DIR", path.Join(sourceRoot, dir))
	r.folder(path.Join(sourceRoot, dir))
	r.finish()
}

// inProject turns a path of the simulated machine into a name in the tree.
func (r *simulation) inProject(name string) (string, bool) {
	name, ok := strings.CutPrefix(r.absolute(name)+"/", sourceRoot+"/")
	return path.Clean(name), ok
}

func (r *simulation) absolute(name string) string {
	if name = guess(name); path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(r.get("CMAKE_CURRENT_SOURCE_DIR"), name)
}

func (r *simulation) exists(name string) truth {
	inside, ok := r.inProject(name)
	switch {
	case name == "":
		return no
	case name == ROCmRoot:
		return yes
	case !ok || isUnknown(name):
		return perhaps
	}
	return truthOf(r.files.HasFile(inside) || r.files.HasFolder(inside))
}

func (r *simulation) folder(dir string) {
	dir = r.absolute(dir)
	outer := r.scope
	r.scope = newScope(outer)
	r.set("CMAKE_CURRENT_SOURCE_DIR", dir)
	r.set("CMAKE_CURRENT_BINARY_DIR", binaryRoot+strings.TrimPrefix(dir, r.get("CMAKE_SOURCE_DIR")))
	if !r.file(path.Join(dir, ListsFile)) {
		r.trace.Incomplete = true
	}
	r.scope = outer
}

// file runs a file of the project, and reports whether there is one.
func (r *simulation) file(name string) bool {
	name, ok := r.inProject(name)
	if !ok || !r.files.HasFile(name) {
		return false
	}
	if r.guarded[name] {
		return true
	}
	if path.Base(name) == ListsFile {
		r.trace.Folders = append(r.trace.Folders, path.Dir(name))
	}
	body, seen := r.parsed[name]
	if !seen {
		body = parse(name, r.files.Read(name))
		r.parsed[name] = body
	}
	outerFile, outerArgs := r.get("CMAKE_CURRENT_LIST_FILE"), r.macroArgs
	r.enter(path.Join(sourceRoot, name), nil)
	caller := r.caller
	r.caller = tree.Place{}
	r.block(body)
	r.caller = caller
	r.enter(outerFile, outerArgs)
	return true
}

func (r *simulation) enter(file string, macroArgs map[string]string) {
	r.set("CMAKE_CURRENT_LIST_FILE", file)
	r.set("CMAKE_CURRENT_LIST_DIR", path.Dir(file))
	r.macroArgs = macroArgs
}

func (r *simulation) include(name string) {
	for _, dir := range items(r.get("CMAKE_MODULE_PATH")) {
		if r.file(path.Join(dir, name+".cmake")) {
			return
		}
	}
	// A bare name that is not found is one of CMake's own modules.
	if !r.file(name) && strings.Contains(name, "/") {
		r.trace.Incomplete = true
	}
}

func (r *simulation) exhausted() bool {
	if r.steps++; r.steps > maxSteps || r.spent > maxProjectSteps || r.depth > maxNesting {
		r.trace.Incomplete = true
		return true
	}
	return false
}

func (r *simulation) block(body []*command) flow {
	r.depth++
	defer func() { r.depth-- }()
	for _, c := range body {
		if r.exhausted() {
			return returned
		}
		r.at = c.at
		if ended := r.execute(c); ended != onward {
			return ended
		}
	}
	return onward
}

func (r *simulation) execute(c *command) flow {
	switch c.name {
	case "if":
		return r.branch(c)
	case "foreach":
		return r.forEach(c)
	case "while":
		return r.loop(c.body, func(turn int) bool { return turn < maxLoops && r.test(c.args) == yes })
	case "return":
		return returned
	case "break":
		return broke
	case "continue":
		return continued
	}
	args := r.values(c.args)
	switch procedure := r.procedures[c.name]; {
	case (c.name == "function" || c.name == "macro") && len(args) > 0:
		r.procedures[strings.ToLower(args[0])] = c
	case procedure != nil:
		return r.call(procedure, args)
	default:
		// CMake keeps a command that the project has replaced under its name with an underscore.
		r.builtin(strings.TrimPrefix(c.name, "_"), args)
	}
	return onward
}

func (r *simulation) branch(c *command) flow {
	var possible [][]*command
	for ; c != nil; c = c.next {
		taken := yes
		if r.at = c.at; c.name != "else" {
			taken = r.test(c.args)
		}
		switch {
		case taken == yes && possible == nil:
			return r.block(c.body)
		case taken == yes:
			r.either(append(possible, c.body))
			return onward
		case taken == perhaps:
			possible = append(possible, c.body)
		}
	}
	if possible != nil {
		r.either(append(possible, nil))
	}
	return onward
}

func (r *simulation) loop(body []*command, next func(turn int) bool) flow {
	for turn := 0; !r.exhausted() && next(turn); turn++ {
		switch r.block(body) {
		case returned:
			return returned
		case broke:
			return onward
		}
	}
	return onward
}

func (r *simulation) forEach(c *command) flow {
	args := r.values(c.args)
	if len(args) < 2 {
		return onward
	}
	name, values := args[0], r.loopValues(args[1:])
	defer r.bind(r.scope, name, r.scope.find(name))
	return r.loop(c.body, func(turn int) bool {
		if turn < len(values) {
			r.set(name, values[turn])
		}
		return turn < len(values)
	})
}

func (r *simulation) loopValues(args []string) []string {
	var values []string
	switch args[0] {
	case "RANGE":
		bounds := args[1:]
		if len(bounds) == 1 {
			bounds = []string{"0", bounds[0]}
		}
		last, err := strconv.Atoi(at(bounds, 1))
		step := max(number(at(bounds, 2)), 1)
		for i := number(at(bounds, 0)); err == nil && i <= last && len(values) < maxLoops; i += step {
			values = append(values, strconv.Itoa(i))
		}
	case "IN":
		lists := false
		for _, arg := range args[1:] {
			switch {
			case arg == "LISTS" || arg == "ITEMS":
				lists = arg == "LISTS"
			case lists:
				values = append(values, items(r.get(arg))...)
			default:
				values = append(values, arg)
			}
		}
	default:
		values = args
	}
	return values
}

func (r *simulation) call(procedure *command, args []string) flow {
	r.steps += len(args)
	parameters := r.values(procedure.args[1:])
	bound := map[string]string{
		"ARGC": strconv.Itoa(len(args)), "ARGV": strings.Join(args, ";"),
		"ARGN": strings.Join(args[min(len(parameters), len(args)):], ";"),
	}
	for i, arg := range args {
		bound["ARGV"+strconv.Itoa(i)] = arg
	}
	for i, name := range parameters {
		bound[name] = at(args, i)
	}
	outerScope, outerArgs, caller := r.scope, r.macroArgs, r.caller
	defer func() { r.scope, r.macroArgs, r.caller = outerScope, outerArgs, caller }()
	r.caller = cmp.Or(caller, r.at)
	if procedure.name == "macro" {
		r.macroArgs = bound
		return r.block(procedure.body)
	}
	r.scope, r.macroArgs = newScope(outerScope), nil
	for name, value := range bound {
		r.scope.values[name] = binding{value, true}
	}
	r.block(procedure.body)
	return onward
}

// at returns args[i], or "" if there is none, so that a call with too few arguments does no harm.
func at(args []string, i int) string {
	if i < 0 || i >= len(args) {
		return ""
	}
	return args[i]
}

// from returns the arguments from i on. Like at, it takes any index.
func from(args []string, i int) []string { return args[min(max(i, 0), len(args)):] }

// after returns the argument that follows a keyword.
func after(args []string, keyword string) string {
	if i := slices.Index(args, keyword); i >= 0 {
		return at(args, i+1)
	}
	return ""
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
