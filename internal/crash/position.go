package crash

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Project tells the user's own files from system headers and generated files.
type Project struct {
	// Root is the path at which the build saw Files.
	Root  string
	Files fs.FS
}

// name returns the project's name for a file that a compiler in dir printed, or "" if it is not the user's.
func (p Project) name(dir, file string) string {
	if !path.IsAbs(file) {
		file = path.Join(dir, file)
	}
	name, inside := strings.CutPrefix(path.Clean(file), p.Root+"/")
	if info, err := fs.Stat(p.Files, name); !inside || err != nil || info.IsDir() {
		return ""
	}
	return name
}

var (
	// clangPosition matches an entry of clang's stack dump, outermost first, and gccPosition gcc's message.
	clangPosition = regexp.MustCompile(`(?m)^\d+\.\t([^<\n][^\n]*?):(\d+):(\d+)(?: <Spelling=[^>]*>)?: (.*)`)
	gccPosition   = regexp.MustCompile(`(?m)^([^\n]+?):(\d+):(\d+): (internal compiler error)`)
	clangFunction = regexp.MustCompile(`^(?:parsing function body|Generating code for declaration|instantiating function definition) '(.*)'`)
	gccFunction   = regexp.MustCompile(`: In (?:member |static member )?function ['‘](?:[^(\n]* )?([^( '’]+)`)
)

// Position returns where the compiler itself says that it crashed, as a frontend does, or else the
// file that it compiled. It is nil if neither is the user's.
func (c *Crash) Position(project Project) *results.Location {
	var found *results.Location
	var function string
	if match := gccFunction.FindAllStringSubmatch(c.failed.Output, -1); match != nil && !c.isClang() {
		function = match[len(match)-1][1]
	}
	exact := false
	for _, match := range append(clangPosition.FindAllStringSubmatch(c.failed.Output, -1), gccPosition.FindAllStringSubmatch(c.failed.Output, -1)...) {
		file := project.name(c.failed.Dir, match[1])
		if file == "" {
			continue
		}
		if name := clangFunction.FindStringSubmatch(match[4]); name != nil {
			function = name[1]
		}
		// The parser's token comes first, and is nearer than the scopes around it that follow. While
		// code is generated or a template instantiated, though, the parser is already somewhere else.
		if !exact || hasPrefix(match[4], "Generating code", "instantiating", "LLVM IR generation") {
			found = &results.Location{File: file}
			found.Line, _ = strconv.Atoi(match[2]) // The pattern takes only digits.
			found.Column, _ = strconv.Atoi(match[3])
		}
		exact = exact || strings.HasPrefix(match[4], "current parser token")
	}
	if found != nil {
		found.Function = function
		return found
	}
	if sources := c.sources(); len(sources) == 1 && !linkCrashed.MatchString(c.failed.Output) {
		if file := project.name("", sources[0].Original); file != "" {
			return &results.Location{File: file}
		}
	}
	return nil
}

// locate returns the innermost of the frames that is in the user's own code, or else only the function.
func (r *Reproducer) locate(project Project, frames []ir.Frame) *results.Location {
	for _, frame := range frames {
		if file := project.name(r.crash.failed.Dir, frame.File); file != "" && frame.Line > 0 {
			return &results.Location{File: file, Line: frame.Line, Column: r.column(project, file, frame), Function: frame.Function}
		}
	}
	if len(frames) == 0 || frames[0].Function == "" {
		return nil
	}
	location := &results.Location{Function: frames[0].Function}
	if r.command.source != nil {
		location.File = project.name("", r.command.source.Original)
	}
	return location
}

var lineMarker = regexp.MustCompile(`^# (\d+) (".*")`)

// column converts a column of the preprocessed source to the column in the user's file, where macros and
// comments may have shifted it. It returns 0 if they come both before and after it.
func (r *Reproducer) column(project Project, file string, frame ir.Frame) int {
	content, err := fs.ReadFile(project.Files, file)
	lines := strings.Split(string(content), "\n")
	if err != nil || r.command.source == nil || frame.Line > len(lines) || frame.Column == 0 {
		return 0
	}
	own := strings.ReplaceAll(lines[frame.Line-1], "\t", " ")
	preprocessed, _ := os.ReadFile(r.Files["source"+ending(r.command.source.Language)]) // An unreadable file gives no column.
	inFile, number := false, 0
	for line := range strings.Lines(string(preprocessed)) {
		if match := lineMarker.FindStringSubmatch(line); match != nil {
			name, _ := strconv.Unquote(match[2]) // clang escapes as Go does.
			number, _ = strconv.Atoi(match[1])
			inFile = path.Base(name) == path.Base(file)
			continue
		}
		if inFile && number == frame.Line && frame.Column < len(line) {
			if strings.HasPrefix(own, line[:frame.Column]) {
				return frame.Column
			}
			return strings.LastIndex(own, strings.TrimSpace(line[frame.Column-1:])) + 1
		}
		number++
	}
	return 0
}
