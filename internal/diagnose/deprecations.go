package diagnose

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

// maxOtherLines is how many further lines of a file a warning names.
const maxOtherLines = 8

var (
	deprecatedName = regexp.MustCompile(`^warning: (?:macro )?'([^']+)' (?:is deprecated|has been marked as deprecated)`)
	// deprecatedHeader matches the #warning or #pragma message with which a header says that it will go.
	deprecatedHeader = regexp.MustCompile(`^warning: .*(?i:deprecat).*\[-W(?:#warnings|#pragma-messages|cpp)\]$`)
	markedHere       = regexp.MustCompile(`^note: (?:.*marked '?deprecated'? here|declared here)$`)
	warningOption    = regexp.MustCompile(` \[-W[^\]]*\]$`)
	colour           = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)
)

// deprecatedUse is one warning of a compiler about something of ROCm's.
type deprecatedUse struct {
	name, message string
	// declaredIn is ROCm's file that has the name.
	declaredIn string
	// place is the line that uses it, as the compiler printed that.
	place results.Location
}

// Deprecations lists what the project's own code uses, and ROCm or its compiler says that it will
// remove. There is one warning for each name in each file. locate is given a full path, and returns
// its place in the project, or nil for any other file.
func Deprecations(commands []job.Command, locate func(results.Location) *results.Location) []results.Warning {
	type key struct{ file, name string }
	places, uses := map[key][]results.Location{}, map[key]deprecatedUse{}
	for i := range commands {
		c := &commands[i]
		if c.Trial || !strings.Contains(c.Output, "eprecat") {
			continue
		}
		for _, use := range deprecatedUses(c.Output) {
			if !path.IsAbs(use.place.File) {
				use.place.File = path.Join(c.Dir, use.place.File)
			}
			if at := locate(use.place); at != nil {
				k := key{at.File, use.name}
				places[k], uses[k] = append(places[k], *at), use
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	m := takeMatchers(nil)
	defer m.release()
	var warnings []results.Warning
	for _, k := range slices.SortedFunc(maps.Keys(places), func(a, b key) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.name, b.name)) }) {
		lines := places[k]
		slices.SortFunc(lines, func(a, b results.Location) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		lines = slices.CompactFunc(lines, func(a, b results.Location) bool { return a.Line == b.Line })
		warnings = append(warnings, results.Warning{
			Check: results.Deprecated, Signature: k.file + ": " + k.name + " is deprecated", Location: &lines[0],
			Message: uses[k].message + alsoOn(lines[1:]), Hint: m.hintForDeprecation(uses[k]),
		})
	}
	return warnings
}

func alsoOn(others []results.Location) string {
	if len(others) == 0 {
		return ""
	}
	var numbers []string
	for _, at := range others[:min(len(others), maxOtherLines)] {
		numbers = append(numbers, strconv.Itoa(at.Line))
	}
	if len(others) > maxOtherLines {
		numbers = append(numbers, "…")
	}
	if len(others) == 1 {
		return " (also on line " + numbers[0] + ")"
	}
	return " (also on lines " + strings.Join(numbers, ", ") + ")"
}

func (m *matchers) hintForDeprecation(use deprecatedUse) string {
	if h, index := m.matchHint(&candidate{cause: results.CompileError, evidence: use.message, detail: use.declaredIn}); index >= 0 && index < firstGeneralHint {
		return h.text
	}
	return "Replace it now: a later ROCm release may not have it."
}

// deprecatedUses reads a command's output. It leaves out what the C++ library, another library or the
// project itself has deprecated.
func deprecatedUses(output string) []deprecatedUse {
	var uses []deprecatedUse
	var pending *deprecatedUse     // It counts once a note shows that ROCm declared the name.
	var includer *results.Location // the innermost #include outside any library
	for line := range strings.Lines(colour.ReplaceAllString(output, "")) {
		line = plainQuotes.Replace(printable([]byte(strings.TrimSpace(line))))
		at, text := splitPosition(line)
		if at == nil {
			continue
		}
		message := shorten(warningOption.ReplaceAllString(strings.TrimPrefix(text, "warning: "), ""), 0, maxEvidence)
		switch name := deprecatedName.FindStringSubmatch(text); {
		case hasAnyPrefix(line, "In file included from ", "from "):
			// clang lists the outermost first, and GCC, whose further lines start with "from", the innermost.
			if !libraryFile.MatchString(at.File) && (includer == nil || !strings.HasPrefix(line, "from ")) {
				includer = at
			}
		case name != nil:
			pending, includer = &deprecatedUse{name: plainName(name[1]), message: message, place: *at}, nil
		case pending != nil && markedHere.MatchString(text):
			if pending.declaredIn = at.File; isROCmFile(at.File) {
				uses = append(uses, *pending)
			}
			pending = nil
		case deprecatedHeader.MatchString(text) && isROCmFile(at.File) && includer != nil:
			uses = append(uses, deprecatedUse{name: baseName(at.File), message: baseName(at.File) + ": " + message, place: *includer})
			pending, includer = nil, nil
		case hasAnyPrefix(text, "warning: ", "error: "):
			pending, includer = nil, nil
		}
	}
	return uses
}

// plainName takes from a declaration its return type, template arguments and parameters.
func plainName(declaration string) string {
	if end := strings.IndexAny(declaration, "(<"); end > 0 {
		declaration = declaration[:end]
	}
	return declaration[strings.LastIndexAny(declaration, " :")+1:]
}

// isROCmFile reports whether a file belongs to HIP, to one of ROCm's libraries or to the compiler.
func isROCmFile(file string) bool {
	if file == "<built-in>" {
		return true
	}
	header := file[strings.LastIndex(file, "/include/")+1:]
	provider, known := libraries.Find(libraries.Query{Header: strings.TrimPrefix(header, "include/")})
	return libraryFile.MatchString(file) && !strings.Contains(file, "/c++/") &&
		(known && provider.Kind == libraries.ROCmLibrary || containsAny(file, "/include/hip/", "/rocm", "/lib/clang/"))
}
