// Package tools finds the programs that a configuration's steps call and that an image may lack.
package tools

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

var (
	// toolOf maps a command to the tool that provides it.
	toolOf = map[string]string{
		"cmake": "cmake", "ctest": "cmake", "cpack": "cmake", "ninja": "ninja", "make": "make", "gmake": "make", "git": "git",
		"meson": "meson", "autoreconf": "autoconf", "autoconf": "autoconf", "automake": "automake",
	}
	interpreters = []string{"bash", "sh", "source", ".", "python", "python3"}
	// In Python, a command is a text that starts with its name.
	pythonCommand  = regexp.MustCompile(`[(\[]\s*f?["'](?:cmake|ctest|ninja|make|git)["' ][^)\]]*`)
	pythonWord     = regexp.MustCompile(`[^\s"',(\[]+`)
	fetchesWithGit = regexp.MustCompile(`(?m)^[^#\n]*GIT_REPOSITORY`)
	notConfigure   = []string{"--build", "--install", "--version", "-E", "-P"}
)

// toolSearch finds the commands that steps run, and those of the scripts that they name.
type toolSearch struct {
	project *tree.Tree
	needed  map[string]bool
	// configures says that a step runs cmake with no -G. ninjaByDefault says that it then uses Ninja.
	configures, ninjaByDefault bool
}

// scope is where shell code runs.
type scope struct {
	// start is the step's folder, and dir the one after the last cd.
	start, dir string
	inScript   bool
}

// Step is shell code, and the folder of the project in which it starts.
type Step struct{ Code, Dir string }

// Needed returns the tools that the steps call, sorted. generators holds each row's CMAKE_GENERATOR,
// which may be empty.
func Needed(project *tree.Tree, steps []Step, generators []string, keepGit bool) []string {
	s := toolSearch{project: project, needed: map[string]bool{"git": keepGit}}
	for _, step := range steps {
		s.shell(step.Code, scope{start: step.Dir, dir: step.Dir})
		if s.needed["cmake"] && fetchesWithGit.MatchString(project.Read(path.Join(step.Dir, cmake.ListsFile))) {
			s.needed["git"] = true
		}
	}
	if s.configures {
		for _, generator := range generators {
			s.generator(s.ninjaByDefault || strings.HasPrefix(generator, "Ninja"))
		}
	}
	maps.DeleteFunc(s.needed, func(_ string, needed bool) bool { return !needed })
	return slices.Sorted(maps.Keys(s.needed))
}

func (s *toolSearch) generator(ninja bool) {
	if ninja {
		s.needed["ninja"] = true
	} else {
		s.needed["make"] = true
	}
}

// shell reads as far as the code parses: a mistake in it is for the step to report.
func (s *toolSearch) shell(code string, in scope) {
	commands, _ := shell.Commands(code)
	for _, c := range commands {
		for name, value := range c.Variables {
			s.assignment(name, value)
		}
		s.command(c.Words, scope{start: in.start, dir: path.Join(in.dir, c.Dir), inScript: in.inScript})
	}
}

// assignment notes the choice of a generator. It also counts CMAKE=cmake as a call of cmake.
func (s *toolSearch) assignment(name, value string) {
	if name == "CMAKE_GENERATOR" {
		s.ninjaByDefault = strings.HasPrefix(value, "Ninja")
	} else if toolOf[value] != "" && strings.Contains(strings.ToLower(name), value) {
		s.command([]string{value}, scope{})
	}
}

func (s *toolSearch) command(words []string, in scope) {
	if len(words) == 0 {
		return
	}
	name, args := strings.TrimPrefix(words[0], "/usr/bin/"), words[1:]
	if tool := toolOf[name]; tool != "" {
		s.needed[tool] = true
	}
	switch {
	case name == "cmake":
		s.cmake(args, in)
	case name == "meson":
		s.needed["ninja"] = true
	case name == "autoreconf":
		s.needed["automake"] = true
	case slices.Contains(args, "install") && slices.ContainsFunc(args, isGitRequirement):
		s.needed["git"] = true
	case slices.Contains(interpreters, strings.TrimPrefix(name, "/bin/")):
		s.interpreter(args, in)
	case strings.Contains(name, "/"):
		s.script(name, in)
	}
}

func isGitRequirement(word string) bool { return strings.Contains(word, "git+") }

func (s *toolSearch) cmake(args []string, in scope) {
	if slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(notConfigure, arg) }) {
		return
	}
	preset := ""
	for i, arg := range args {
		generator, chooses := strings.CutPrefix(arg, "-G")
		if !chooses {
			generator, chooses = strings.CutPrefix(arg, "-DCMAKE_GENERATOR=")
		}
		if generator == "" && i+1 < len(args) {
			generator = args[i+1]
		}
		switch {
		case chooses && strings.HasPrefix(generator, shell.Unknown):
			s.needed["ninja"], s.needed["make"] = true, true
			return
		case chooses:
			s.generator(strings.Contains(generator, "Ninja"))
			return
		case strings.HasPrefix(arg, "--preset"):
			preset = strings.TrimPrefix(arg, "--preset=")
		case i > 0 && args[i-1] == "--preset":
			preset = arg
		}
	}
	if preset != "" {
		presets, _ := cmake.Presets(s.project, in.dir) // CMake reports a mistake in them.
		for _, p := range presets {
			if (p.Name == preset || strings.Contains(preset, shell.Unknown)) && p.Generator != "" {
				s.generator(strings.Contains(p.Generator, "Ninja"))
				return
			}
		}
	}
	s.configures = true
}

func (s *toolSearch) interpreter(args []string, in scope) {
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-") || arg == "pipefail":
		case i > 0 && strings.HasPrefix(args[i-1], "-") && strings.HasSuffix(args[i-1], "c"):
			s.shell(arg, in)
			return
		default:
			s.script(arg, in)
			return
		}
	}
}

// script reads a file of the project that a step runs, but not those that the file runs in turn.
func (s *toolSearch) script(name string, in scope) {
	if in.inScript {
		return
	}
	in.inScript = true
	code := s.project.Read(path.Join(in.dir, name))
	if code == "" {
		code = s.project.Read(path.Join(in.start, name))
	}
	if shebang, _, _ := strings.Cut(code, "\n"); path.Ext(name) != ".py" && !strings.Contains(shebang, "python") {
		s.shell(code, in)
		return
	}
	for _, call := range pythonCommand.FindAllString(code, -1) {
		s.command(slices.DeleteFunc(pythonWord.FindAllString(call, -1), func(word string) bool { return word == "f" }), in)
	}
}
