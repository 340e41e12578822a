// Package makefile follows a project's Makefiles as GNU make would on a Linux machine with ROCm and
// without CUDA, and lists the commands that a goal would run. It runs no program and writes nothing.
package makefile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// Unknown stands in a value for what only a real run can tell, such as the output of $(shell).
const Unknown = shell.Unknown

// The folders of the simulated machine.
const (
	sourceRoot = "/source"
	// ROCmRoot is where its ROCm is.
	ROCmRoot = "/rocm"
)

// Names are the files that make looks for, in its order.
var Names = []string{"GNUmakefile", "makefile", "Makefile"}

// builtIn is what make knows before it reads a file.
const builtIn = `CC = cc
CXX = g++
MAKE = make
RM = rm -f
AR = ar
COMPILE.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) -c
COMPILE.cpp = $(COMPILE.cc)
LINK.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)
LINK.cpp = $(LINK.cc)
%.o: %.c ; $(CC) $(CFLAGS) $(CPPFLAGS) -c -o $@ $<
%.o: %.cc ; $(COMPILE.cc) -o $@ $<
%.o: %.cpp ; $(COMPILE.cpp) -o $@ $<
%: %.cc ; $(LINK.cc) $^ -o $@
%: %.cpp ; $(LINK.cpp) $^ -o $@
%: %.o ; $(CC) $(LDFLAGS) $^ -o $@
`

var (
	assignment = regexp.MustCompile(`(?s)^((?:(?:export|override|private)\s+)*)([^\s:#=]+?)\s*(::=|:=|\?=|\+=|!=|=)\s*(.*)$`)
	comment    = regexp.MustCompile(`(^|[^\\])#.*`)
	quotedPair = regexp.MustCompile(`^["'](.*?)["']\s+["'](.*?)["']$`)
	reference  = regexp.MustCompile(`\$[({](\w+)[)}]`)
	suffixRule = regexp.MustCompile(`^(\.[a-zA-Z]+)(\.o)$`)
)

// variable holds text that is expanded on use, unless it is simple.
type variable struct {
	text   string
	simple bool
	// fixed variables come from the command line or from an override. Only another override changes them.
	fixed bool
}

type line struct {
	text string
	at   tree.Place
}

type rule struct {
	target        string
	prerequisites []string
	recipe        []line
	// stem is set by a static pattern rule.
	stem string
	// settings are the assignments that hold for this target alone.
	settings []line
}

// reader is the state of one make process.
type reader struct {
	*simulation
	dir       string
	variables map[string]variable
	rules     map[string]*rule
	patterns  []*rule
	vpath     []string
	goal      string
	// open holds the rules to which a line that starts with a tab belongs.
	open []*rule
	// doubt counts the enclosing conditionals whose result is unknown.
	doubt int
	at    tree.Place
}

// conditional is an ifeq or the like that is being read.
type conditional struct {
	// taken says that one of its branches has surely been taken, and doubtful that one may have been.
	active, taken, doubtful bool
}

func logicalLines(file, code string) []line {
	var lines []line
	var pending strings.Builder
	start := 1
	for i, text := range strings.Split(code+"\n", "\n") {
		if joined, continues := strings.CutSuffix(text, `\`); continues {
			pending.WriteString(joined + " ")
			continue
		}
		lines = append(lines, line{pending.String() + text, tree.Place{File: file, Line: start}})
		pending.Reset()
		start = i + 2
	}
	return lines
}

func (r *reader) read(lines []line) {
	if !r.enter() {
		return
	}
	defer r.leave()
	var stack []conditional
	defer func(doubt int) { r.doubt = doubt }(r.doubt)
	for i := 0; i < len(lines) && !r.exhausted(); i++ {
		r.at = lines[i].at
		active := len(stack) == 0 || stack[len(stack)-1].active
		if strings.HasPrefix(lines[i].text, "\t") && r.open != nil {
			if active {
				r.addRecipe(lines[i].text)
			}
			continue
		}
		text := strings.TrimSpace(lines[i].text)
		if strings.Contains(text, "#") {
			text = strings.TrimSpace(comment.ReplaceAllString(text, "$1"))
		}
		switch word, rest := firstWord(text); {
		case word == "define":
			i += r.define(rest, lines[i+1:], active)
		case isConditional(word):
			stack = append(stack, conditional{taken: !active})
			r.branch(&stack[len(stack)-1], word, rest)
		case word == "else" && len(stack) > 0:
			word, rest = firstWord(rest)
			r.branch(&stack[len(stack)-1], word, rest)
		case word == "endif" && len(stack) > 0:
			if stack[len(stack)-1].doubtful {
				r.doubt--
			}
			stack = stack[:len(stack)-1]
		case active && text != "":
			r.statement(text)
		}
	}
}

func firstWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \t("); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func isConditional(word string) bool {
	return word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef"
}

// branch decides whether the next branch of a conditional is read: it is unless it surely is not taken.
// word is empty for a plain else.
func (r *reader) branch(c *conditional, word, rest string) {
	if c.active = !c.taken; c.taken {
		return
	}
	holds, known := true, true
	if isConditional(word) {
		holds, known = r.test(word, rest)
	}
	if !known && !c.doubtful {
		c.doubtful = true
		r.doubt++
	}
	c.active, c.taken = holds || !known, holds && known
}

func (r *reader) test(word, rest string) (holds, known bool) {
	if strings.HasSuffix(word, "def") {
		name := r.expand(rest)
		r.noteTest(name, "")
		text := r.variables[name].text
		return text != "" == (word == "ifdef"), !strings.Contains(name+text, Unknown)
	}
	sides := splitArguments(strings.TrimSuffix(strings.TrimPrefix(rest, "("), ")"))
	if m := quotedPair.FindStringSubmatch(rest); m != nil {
		sides = m[1:]
	} else if len(sides) == 2 {
		sides = []string{strings.TrimSpace(sides[0]), strings.TrimSpace(sides[1])}
	} else {
		return false, false
	}
	a, b := r.expand(sides[0]), r.expand(sides[1])
	// Any word of the condition may be the value that it looks for, as in $(filter hip,$(BACKENDS)).
	literals := strings.FieldsFunc(reference.ReplaceAllString(rest, ""), func(c rune) bool { return strings.ContainsRune(`$(){}, "'`+"\t", c) })
	for _, m := range reference.FindAllStringSubmatch(rest, -1) {
		r.noteTest(m[1], literals...)
	}
	return a == b == (word == "ifeq"), !strings.Contains(a+b, Unknown)
}

// define reads a define block, and returns the number of its lines.
func (r *reader) define(header string, lines []line, active bool) int {
	var body []string
	for _, l := range lines {
		if word, _ := firstWord(strings.TrimSpace(l.text)); word == "endef" {
			break
		}
		body = append(body, l.text)
	}
	if active {
		r.assign(strings.TrimRight(header, " \t:?+="), "=", strings.Join(body, "\n"), false)
	}
	return len(body) + 1
}

func (r *reader) statement(text string) {
	if r.setting(text) {
		r.open = nil
		return
	}
	switch word, rest := firstWord(text); word {
	case "include", "-include", "sinclude":
		for _, name := range strings.Fields(r.expand(rest)) {
			r.include(name, word == "include")
		}
	case "vpath":
		_, folders := firstWord(r.expand(rest))
		r.vpath = append(r.vpath, folders)
	case "export", "unexport", "undefine":
	default:
		r.rule(text)
	}
}

// setting reports whether text is an assignment, and makes it.
func (r *reader) setting(text string) bool {
	m := assignment.FindStringSubmatch(text)
	if m != nil {
		r.assign(r.expand(m[2]), m[3], m[4], strings.Contains(m[1], "override"))
	}
	return m != nil
}

func (r *reader) include(name string, required bool) {
	files := r.glob(name)
	if len(files) == 0 && (required || strings.Contains(name, Unknown)) && path.Ext(name) != ".d" {
		r.trace.Incomplete = true
	}
	for _, file := range files {
		r.readFile(file)
	}
}

func (r *reader) readFile(name string) {
	r.variables["MAKEFILE_LIST"] = variable{text: strings.TrimSpace(r.variables["MAKEFILE_LIST"].text + " " + name), simple: true}
	name, _ = r.inProject(name)
	if r.parsed[name] == nil {
		r.parsed[name] = logicalLines(name, r.files.Read(name))
	}
	r.read(r.parsed[name])
	r.open = nil
}

func (r *reader) assign(name, operator, text string, override bool) {
	old, defined := r.variables[name]
	v := variable{text: text, simple: operator == ":=" || operator == "::=" || operator == "+=" && old.simple, fixed: old.fixed || override}
	if old.fixed && !override || operator == "?=" && defined {
		return
	}
	r.noteAssignment(name, operator, text)
	switch {
	case operator == "!=":
		v.text = shellOutput(r.expand(text))
	case v.simple:
		v.text = r.expand(text)
	}
	if r.doubt > 0 {
		// The variable may have either value, so it gets both.
		v.text += Unknown
		v.simple = v.simple && (old.simple || !defined)
	}
	if operator == "+=" || r.doubt > 0 {
		v.text = strings.TrimSpace(old.text + " " + v.text)
	}
	if len(v.text) > maxValue {
		v.text = Unknown
	}
	r.variables[name] = v
}

func (r *reader) rule(text string) {
	head, recipe := text, ""
	if i := indexOutside(text, ';'); i >= 0 {
		head, recipe = text[:i], text[i+1:]
	}
	if i := indexOutside(head, ':'); i >= 0 && assignment.MatchString(strings.TrimSpace(head[i+1:])) {
		for _, name := range strings.Fields(r.expand(head[:i])) {
			t := r.explicit(name)
			t.settings = append(t.settings, line{strings.TrimSpace(text[i+1:]), r.at})
		}
		return
	}
	targets, prerequisites, isRule := strings.Cut(r.expand(head), ":")
	if !isRule {
		return
	}
	prerequisites = strings.ReplaceAll(strings.TrimPrefix(prerequisites, ":"), "|", " ")
	r.open = []*rule{}
	for _, name := range strings.Fields(targets) {
		r.open = append(r.open, r.addRule(name, prerequisites))
	}
	if recipe != "" {
		r.addRecipe(recipe)
	}
}

func (r *reader) addRule(name, prerequisites string) *rule {
	if m := suffixRule.FindStringSubmatch(name); m != nil {
		name, prerequisites = "%"+m[2], "%"+m[1]
	}
	if strings.Contains(name, "%") {
		pattern := &rule{target: strings.TrimPrefix(name, "./"), prerequisites: strings.Fields(prerequisites)}
		r.patterns = append(r.patterns, pattern)
		return pattern
	}
	if r.goal == "" && (!strings.HasPrefix(name, ".") || strings.Contains(name, "/")) {
		r.goal = name
	}
	t := r.explicit(name)
	if pattern, rest, static := strings.Cut(prerequisites, ":"); static {
		t.stem, _ = match(strings.TrimSpace(pattern), name)
		prerequisites = strings.ReplaceAll(rest, "%", t.stem)
	}
	r.steps += len(prerequisites) / bytesPerStep
	t.prerequisites = append(t.prerequisites, strings.Fields(prerequisites)...)
	return t
}

func (r *reader) explicit(name string) *rule {
	if name = path.Clean(name); r.rules[name] == nil {
		r.rules[name] = &rule{target: name}
	}
	return r.rules[name]
}

func (r *reader) addRecipe(text string) {
	if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
		return
	}
	r.steps += len(r.open)
	for _, t := range r.open {
		t.recipe = append(t.recipe, line{text, r.at})
	}
}

func (r *reader) inProject(name string) (string, bool) {
	name, ok := strings.CutPrefix(r.absolute(name)+"/", sourceRoot+"/")
	return path.Clean(name), ok
}

func (r *reader) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(sourceRoot, r.dir, name)
}

// glob returns the project's files that match, spelt as the pattern is.
func (r *reader) glob(pattern string) []string {
	inside, ok := r.inProject(pattern)
	if !ok {
		return nil
	}
	names := slices.Clone(r.files.Glob(inside))
	for i, name := range names {
		switch dir, _ := path.Split(pattern); {
		case !strings.ContainsAny(dir, "*?["):
			names[i] = dir + path.Base(name)
		default:
			names[i] = strings.TrimPrefix(path.Join(sourceRoot, name), r.absolute(".")+"/")
		}
	}
	return names
}
