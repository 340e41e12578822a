package makefile

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

const (
	// maxSteps bounds the work of one run, and maxProjectSteps that of all runs of a Project.
	maxSteps        = 200_000
	maxProjectSteps = 2_000_000
	// bytesPerStep makes long values count towards those bounds.
	bytesPerStep = 256
	maxValue     = 1 << 18
	maxNesting   = 100
	// maxChain is how many pattern rules in a row may lead from a source to a target.
	maxChain = 2
)

var (
	settable = regexp.MustCompile(`^[A-Za-z]\w+$`)
	// recipePrefix is what make itself reads at the start of a recipe's line.
	recipePrefix = regexp.MustCompile(`(?m)^[ \t@+-]+`)
)

// Project is the Makefiles of a tree, split into lines once for all runs.
type Project struct {
	files  *tree.Tree
	parsed map[string][]line
	spent  int
}

// Open reads nothing yet.
func Open(files *tree.Tree) *Project { return &Project{files: files, parsed: map[string][]line{}} }

// Call is a call of make.
type Call struct {
	Dir string
	// File is empty for the first of Names, and Goals for the default goal.
	File  string
	Goals []string
	// Variables are those of the command line, and Env those of the environment.
	Variables, Env map[string]string
}

// Trace is what a Call would do in a clean tree.
type Trace struct {
	Commands []Command
	// Variables are those that the Makefiles set or read, in the order in which they first do.
	Variables []*Variable
	// Targets maps those of the first Makefile to their prerequisites. Goal is its default goal.
	Targets map[string][]string
	Goal    string
	// Errors are the places of $(error) calls that would surely be reached.
	Errors []tree.Place
	// Folders are those in which make runs.
	Folders []string
	// Incomplete says that some of the build could not be followed.
	Incomplete bool

	byName map[string]*Variable
}

// Command is one simple command of a recipe.
type Command struct {
	// Words is never empty.
	Words []string
	// Dir is the folder in which it runs, and Target what it is run for.
	Dir, Target string
	// At has no file for one of make's built-in rules.
	At tree.Place
}

// Variable is something that make's command line can set.
type Variable struct {
	Name string
	// Default is the text of the last assignment that is not an append, and At its place, or else that of the first use.
	Default string
	At      tree.Place
	// Assigned says that a Makefile sets it, and Appended that one adds to it.
	Assigned, Appended bool
	// Tested says that a conditional depends on it. Values are the words of those conditionals.
	Tested bool
	Values []string
}

// Variable returns the one with that name, or nil.
func (t *Trace) Variable(name string) *Variable { return t.byName[name] }

// simulation is the state that a make process shares with its sub-makes.
type simulation struct {
	*Project
	trace        *Trace
	steps, depth int
}

// Make follows a call, and the calls of make that it leads to. If this package has a bug that the
// project runs into, the trace is Incomplete: a guess is lost, but the real make can still build.
func (p *Project) Make(call Call) (trace *Trace) {
	r := p.newSimulation()
	defer func() {
		p.spent += r.steps
		if trace = r.trace; recover() != nil {
			trace.Incomplete = true
		}
	}()
	r.make(call)
	return r.trace
}

func (p *Project) newSimulation() *simulation {
	return &simulation{Project: p, trace: &Trace{byName: map[string]*Variable{}}}
}

func (r *simulation) exhausted() bool {
	if r.steps++; r.steps > maxSteps || r.spent > maxProjectSteps {
		r.trace.Incomplete = true
		return true
	}
	return false
}

// enter counts a level of nesting, and reports false at the limit. After true, the caller must call leave.
func (r *simulation) enter() bool {
	if r.depth >= maxNesting {
		r.trace.Incomplete = true
		return false
	}
	r.depth++
	return true
}

func (r *simulation) leave() { r.depth-- }

func (r *simulation) make(call Call) {
	file := cmp.Or(call.File, r.files.First(call.Dir, Names...))
	if !r.files.HasFile(path.Join(call.Dir, file)) || r.exhausted() {
		r.trace.Incomplete = true
		return
	}
	r.trace.Folders = append(r.trace.Folders, call.Dir)
	m := &reader{simulation: r, dir: call.Dir, variables: map[string]variable{}, rules: map[string]*rule{}}
	m.read(logicalLines("", builtIn))
	builtInRules := m.patterns
	m.patterns, m.open = nil, nil
	here := m.absolute(".")
	for _, values := range []map[string]string{
		{"ROCM_PATH": ROCmRoot, "CURDIR": here, "PWD": here, "MAKECMDGOALS": strings.Join(call.Goals, " ")}, call.Env,
	} {
		for name, value := range values {
			m.variables[name] = variable{text: value, simple: true}
		}
	}
	for name, value := range call.Variables {
		m.variables[name] = variable{text: value, fixed: true}
	}
	m.readFile(file)
	m.patterns = append(m.patterns, builtInRules...)
	m.goal = cmp.Or(strings.TrimSpace(m.value(".DEFAULT_GOAL")), m.goal)
	if r.trace.Targets == nil {
		r.trace.Goal, r.trace.Targets = path.Clean(m.goal), map[string][]string{}
		for name, t := range m.rules {
			r.trace.Targets[name] = t.prerequisites
		}
	}
	w := walk{m, call, map[string]bool{}}
	if len(call.Goals) == 0 {
		w.build(m.goal)
	}
	for _, goal := range call.Goals {
		w.build(goal)
	}
}

// variable records a variable in the trace. It returns nil for a name that a user would not set, and
// while the built-in rules are read.
func (r *reader) variable(name string) *Variable {
	v := r.trace.byName[name]
	if r.at.File == "" {
		return nil
	}
	if v == nil && settable.MatchString(name) {
		v = &Variable{Name: name, At: r.at}
		r.trace.byName[name], r.trace.Variables = v, append(r.trace.Variables, v)
	}
	return v
}

func (r *reader) noteTest(name string, values ...string) {
	if v := r.variable(name); v != nil {
		v.Tested = true
		for _, value := range values {
			if value != "" && len(v.Values) < maxNesting && !slices.Contains(v.Values, value) {
				v.Values = append(v.Values, value)
			}
		}
	}
}

func (r *reader) noteAssignment(name, operator, text string) {
	switch v := r.variable(name); {
	case v == nil:
	case operator == "+=":
		v.Appended = true
	default:
		v.Assigned, v.Default, v.At = true, strings.TrimSpace(text), r.at
	}
}

// walk visits the targets that a goal depends on.
type walk struct {
	*reader
	call Call
	done map[string]bool
}

func (w walk) build(name string) {
	if name = path.Clean(name); w.done[name] || w.exhausted() || !w.enter() {
		return
	}
	defer w.leave()
	w.done[name] = true
	t := rule{target: name}
	if explicit := w.rules[name]; explicit != nil {
		t = *explicit
	}
	if t.recipe == nil {
		if found := w.implicit(name, maxChain); found != nil {
			t.stem, t.recipe, t.prerequisites = found.stem, found.recipe, append(found.prerequisites, t.prerequisites...)
		} else if w.rules[name] == nil && w.locate(name) == "" {
			w.anyPattern(name)
		}
	}
	for _, setting := range t.settings {
		defer w.restore(assignment.FindStringSubmatch(setting.text)[2])()
		w.at = setting.at
		w.setting(setting.text)
	}
	for _, prerequisite := range t.prerequisites {
		w.build(prerequisite)
	}
	w.runRecipe(t)
}

// anyPattern handles a target whose name is unknown. Any pattern rule may build it, so all are run.
func (w walk) anyPattern(name string) {
	if !strings.Contains(name, Unknown) {
		return
	}
	w.trace.Incomplete = true
	for _, pattern := range w.patterns {
		if len(pattern.recipe) > 0 && pattern.recipe[0].at.File != "" {
			w.runRecipe(rule{target: name, prerequisites: []string{Unknown}, recipe: pattern.recipe})
		}
	}
}

// locate returns the path at which a file is, here or by vpath, or nothing.
func (w walk) locate(name string) string {
	folders := strings.Fields(strings.ReplaceAll(strings.Join(w.vpath, " ")+" "+w.value("VPATH"), ":", " "))
	for _, dir := range append([]string{""}, folders...) {
		if inside, ok := w.inProject(path.Join(dir, name)); ok && (w.files.HasFile(inside) || w.files.HasFolder(inside)) {
			return path.Join(dir, name)
		}
	}
	return ""
}

// implicit finds the first pattern rule that can make name, and fills in its stem. Only the rule's
// first prerequisite has to exist or have a rule.
func (w walk) implicit(name string, chain int) *rule {
	for _, pattern := range w.patterns {
		stem, ok := match(pattern.target, name)
		if !ok || pattern.recipe == nil || pattern.target == "%" && path.Ext(name) != "" || w.exhausted() {
			continue
		}
		found := rule{stem: stem, recipe: pattern.recipe}
		for _, prerequisite := range pattern.prerequisites {
			found.prerequisites = append(found.prerequisites, strings.Replace(prerequisite, "%", stem, 1))
		}
		if len(found.prerequisites) == 0 {
			return &found
		}
		if first := path.Clean(found.prerequisites[0]); w.rules[first] != nil || w.locate(first) != "" || chain > 1 && w.implicit(first, chain-1) != nil {
			return &found
		}
	}
	return nil
}

func (w walk) runRecipe(t rule) {
	if t.recipe == nil {
		return
	}
	all := mapWords(strings.Join(t.prerequisites, " "), func(name string) string { return cmp.Or(w.locate(name), name) })
	first, _, _ := strings.Cut(all, " ")
	automatic := map[string]string{"@": t.target, "<": first, "^": all, "+": all, "?": all, "*": t.stem, "@D": path.Dir(t.target)}
	for _, l := range t.recipe {
		w.at = l.at
		w.runLine(w.with(automatic, func() string { return w.expand(l.text) }), t.target)
	}
}

// runLine lists the commands in one line of a recipe, and follows those that call make.
func (w walk) runLine(text, target string) {
	at := w.at
	commands, complete := shell.Commands(recipePrefix.ReplaceAllString(text, ""))
	if !complete {
		// The line may be broken only because a part of it is unknown, so its words are still a clue.
		w.trace.Incomplete = true
		commands = append(commands, shell.Command{Words: strings.Fields(text), Dir: "."})
	}
	for _, c := range commands {
		switch dir := join(w.dir, c.Dir); {
		case len(c.Words) == 0 || w.exhausted():
		case c.Words[0] == "make" || c.Words[0] == "gmake":
			w.submake(dir, c.Words[1:])
		default:
			w.trace.Commands = append(w.trace.Commands, Command{c.Words, dir, target, at})
		}
	}
}

// join follows a path from a folder of the project.
func join(dir, name string) string {
	if inside, ok := strings.CutPrefix(name, sourceRoot); ok {
		return path.Join(".", inside)
	}
	return path.Join(dir, name)
}

// Path returns the name in the tree of a file that the command names.
func (c Command) Path(word string) string { return join(c.Dir, word) }

func (w walk) submake(dir string, args []string) {
	call := Call{Dir: dir, Env: w.call.Env, Variables: map[string]string{}}
	maps.Copy(call.Variables, w.call.Variables)
	call.Parse(args)
	if w.enter() {
		defer w.leave()
		w.make(call)
	}
}

// Parse adds make's arguments to the call, whose Variables must not be nil.
func (c *Call) Parse(args []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if (arg == "-C" || arg == "-f") && i+1 < len(args) {
			i++
			arg += args[i]
		}
		switch name, value, assigns := strings.Cut(arg, "="); {
		case strings.HasPrefix(arg, "-C"):
			c.Dir = join(c.Dir, arg[2:])
		case strings.HasPrefix(arg, "-f"):
			c.File = arg[2:]
		case strings.HasPrefix(arg, "-") || strings.Trim(arg, "0123456789$"+Unknown) == "":
		case assigns:
			c.Variables[name] = value
		default:
			c.Goals = append(c.Goals, arg)
		}
	}
}
