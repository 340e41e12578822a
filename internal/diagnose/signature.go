package diagnose

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	maxSignature = 200
	digits       = "0123456789"
	targetName   = `gfx\d[\da-f]*(?:-\d+)?(?:-generic)?(?::(?:xnack|sramecc)[+-])*`
	folder       = `[^\s/\\'"()\[\]=<>,]*[/\\]`
)

// rewrite is a replacement that runs only on text with one of its marks, because regular expressions are slow.
type rewrite struct {
	marks   []string
	pattern *regexp.Regexp
	with    string
}

func replace(pattern, with string, marks ...string) rewrite {
	return rewrite{marks, regexp.MustCompile(pattern), with}
}

func apply(list []rewrite, text string) string {
	for _, r := range list {
		if len(r.marks) == 0 || containsAny(text, r.marks...) {
			text = r.pattern.ReplaceAllString(text, r.with)
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

// incidentals removes what differs between two occurrences of one failure, such as folders, targets and
// addresses.
var incidentals = []rewrite{
	replace("[‘’`]", "'", "‘", "’", "`"),
	replace(`[a-z]+://([^/@\s]*@)?([^/\s'"]+)[^\s'">\]]*`, "$2", "://"),
	replace(`(^|[\s'"(\[=<,])(?:[A-Za-z]:|\.\.?|~)?[/\\](?:`+folder+`)*([\w.+-])`, "$1$2", "/", `\`),
	replace(`(^|[\s'"(\[=<,])(?:`+folder+`)+([\w+-]+\.\w)`, "$1$2", "/", `\`), // not i/o or HTTP/2
	replace(`\b`+targetName, "gfx", "gfx"),
	replace(`([_-])gfx\d[\da-f]*`, "${1}gfx", "gfx"),
	replace(`-[0-9a-f]{6}(\.\w+)\b`, "$1"),
	replace(`\b(cc|tmp\.?|tmpxft_|cmTC_|comgr-)\w{5,}(\.\w+)`, "$1$2", "cc", "tmp", "cmTC_", "comgr-"),
	replace(`\bcmTC_\w+`, "cmTC", "cmTC"),
	replace(`_[0-9a-f]{14,}\b`, ""), // a symbol's hash
	replace(`\+?\b0x[0-9a-fA-F]{5,}\b|\+0x[0-9a-fA-F]+|\b[0-9a-f]{12,}\b`, "", strings.Split(digits, "")...),
	replace(`(\.[A-Za-z][\w+]*|>|Makefile)(?::\d+)+`, "$1", ":0", ":1", ":2", ":3", ":4", ":5", ":6", ":7", ":8", ":9"),
	replace(`\b(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?|\b\d{5,}\b`, "N", strings.Split(digits, "")...),
}

// runtimeNoise removes what varies in the output of a running program, such as times and process ids. It is
// not applied to compiler messages, where numbers matter.
var runtimeNoise = []rewrite{
	replace(stamp, ""),
	replace(` node-\d+ \(Agent handle: .*\) on address[^.]*`, ""),
	replace(`\(?\b\d+(?:\.\d+)? ?(?:ms|us|s|sec|seconds|milliseconds)\b\)?|\[ *\d+%\]`, ""),
	replace(`line \d+: +(?:\d+ )?|\(core dumped\)|g?make\[\d+\]: | \(\d+ of \d+\)`, ""),
	replace(`^:\d:\S+ *:.* us: .*HSA_STATUS_`, "HSA_STATUS_"),
	replace(`(\bport |\bpid[ =:]|Thread |stream ID |^==)\d+`, "${1}N"),
	replace(`\b\d+\.\d{3,}(?:e[+-]?\d+)?|\b\d{4,}\b`, "N"),
}

const fileName = `((?:[A-Za-z]:)?[^\s:'"(]+)`

var (
	// Each of these captures a file, a line, a column and a message.
	diagnosticForms = []*regexp.Regexp{
		regexp.MustCompile(`(<[\w -]+>|(?:[A-Za-z]:)?[^\s:'"(]+):(\d+)(?::(\d+))?: (?i:(?:fatal )?error|internal compiler error): (.*)`),
		regexp.MustCompile(fileName + `\((\d+)(?:,(\d+))?\) ?: (?:fatal |catastrophic )?error(?: #?[A-Z]*\d+(?:-D)?)?: (.*)`),
		regexp.MustCompile(`error: ` + fileName + `:(\d+):(\d+): (?:in function .*?\): )?(.*)`),
		regexp.MustCompile(`CMake Error at (\S+):(\d+)() \(\w+\): (.*)`),
	}
	// spacedPath is a path with spaces in it, which is only plain to see at the start of a line.
	spacedPath   = regexp.MustCompile(`^(?:/|\.\.?/|[A-Za-z]:\\)[^:]*$`)
	rustPosition = regexp.MustCompile(`^\s*--> (\S+):(\d+):(\d+)`)
	// toolName is the name of the tool, which changes with its release and how it was called.
	toolName    = regexp.MustCompile(`^(?:\S+: )??(?:fatal )?error: `)
	linkMessage = regexp.MustCompile(`(?:undefined reference to|multiple definition of) [^;]*|relocation (?:truncated to fit: \w+|\w+ out of range)`)
	warningFlag = regexp.MustCompile(` \[-W[^\]]*\]$|; did you mean .*| in (?:function )?'_Z\w+'?|[;.] (?:format is|[pP]rovide (?:its )?path).*`)
	ctestLine   = regexp.MustCompile(`^\d+/\d+ Test +#\d+: (.*?) \.{2,}`)
	signalWords = regexp.MustCompile(fatalSignal)
	killWords   = regexp.MustCompile(`(?i)kill|signal 9\b|` + killedWord)
	targetNames = regexp.MustCompile(targetName)
)

// identify gives a candidate its signature and location. It is slow, so it runs only for those that are listed.
func (f *candidate) identify() {
	switch {
	case f.signature != "":
	case f.is(results.OutOfMemory) && killWords.MatchString(f.evidence):
		f.signature = killedSignature
	case f.is(results.CompilerCrash) && !f.byUserRule:
		f.signature, f.location = identifyCrash(f)
	default:
		f.signature, f.location = identifyLine(f.cause, f.evidence, f.next)
	}
	// Two tests must not share a signature, so a name keeps its numbers and its prefix.
	if name := targetNames.ReplaceAllString(f.test, "gfx"); name != "" && !strings.Contains(f.signature, withoutPythonFolder(name)) {
		f.signature = name + ": " + f.signature
	}
	if f.command != nil && f.command.Source != "" && (f.location == nil || f.location.Line == 0) {
		f.location = &results.Location{File: f.command.Source}
	}
	if f.inTrial {
		if f.location = nil; f.is(results.CompileError, results.LinkError) {
			f.cause = results.ConfigureError
		}
	}
}

// withoutPythonFolder takes the folder from the name of a pytest test.
func withoutPythonFolder(name string) string {
	file, _, _ := strings.Cut(name, ".py::")
	if file == name {
		return name
	}
	return name[strings.LastIndexByte(file, '/')+1:]
}

// identifyLine returns the signature of anything but a compiler crash, and its place in the source.
func identifyLine(cause results.Cause, evidence, next string) (string, *results.Location) {
	location, message := parseDiagnostic(evidence)
	if location == nil {
		if m := rustPosition.FindStringSubmatch(next); m != nil {
			location = newLocation(m[1], m[2], m[3])
		}
	}
	if strings.HasPrefix(next, "what():") {
		message += " " + next
	}
	switch {
	case location != nil:
		message = baseName(location.File) + ": " + warningFlag.ReplaceAllString(message, "")
		if strings.HasPrefix(location.File, "<") {
			location = nil
		}
	case cause == results.CompileError, cause == results.LinkError, cause == results.UnsupportedTarget, strings.Contains(message, "unsupported CUDA gpu architecture"):
		message = cmp.Or(linkMessage.FindString(message), warningFlag.ReplaceAllString(toolName.ReplaceAllString(message, ""), ""))
	default:
		message = apply(runtimeNoise, apply(incidentals, ctestLine.ReplaceAllString(message, "$1 ")))
	}
	return cmp.Or(normalize(message), string(cause)), location
}

func normalize(message string) string { return shorten(apply(incidentals, message), 0, maxSignature) }

// parseDiagnostic splits a line into its source position, if it has one, and its message.
func parseDiagnostic(text string) (*results.Location, string) {
	for _, form := range diagnosticForms {
		if !containsAny(text, "rror", "RROR") {
			break
		}
		if m := form.FindStringSubmatch(text); m != nil {
			if start, _, _ := strings.Cut(text, m[0]); strings.HasPrefix(m[0], m[1]) && spacedPath.MatchString(start+m[1]) {
				m[1] = start + m[1]
			}
			return newLocation(m[1], m[2], m[3]), m[4]
		}
	}
	return nil, text
}

func newLocation(file, line, column string) *results.Location {
	l := &results.Location{File: file}
	l.Line, _ = strconv.Atoi(line) // 0 stands for not given
	l.Column, _ = strconv.Atoi(column)
	return l
}

func baseName(file string) string {
	return file[max(strings.LastIndexByte(file, '/'), strings.LastIndexByte(file, '\\'))+1:]
}
