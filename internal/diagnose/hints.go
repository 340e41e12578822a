package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/changes"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

// hint is the remedy for one kind of failure. A hint that may mislead is worse than none.
type hint struct {
	// pattern is matched against the evidence. with must match, and without must not match, the whole
	// failure: its evidence, the lines that belong to it, and its command.
	pattern, with, without string
	// text may name the groups of pattern, as in ${1}.
	text string
	// blame is set where the hint shows whose fault the failure is, and its cause does not.
	blame results.Blame
	// flag is what the text tells the user to pass. The hint is withheld if that was tried and did not help.
	flag string
	// causes limits the hint to failures of these. By default it is for the failures of a build itself.
	causes []results.Cause
	// aboutRelease says that the hint tells of a change in ROCm.
	aboutRelease bool
	// A test checks that example gets the hint.
	example string
}

const certificateHint = "A certificate was not trusted. If a proxy or mirror signs with its own authority, add that certificate to `ca-certs` in gfxmatrix.yaml."

// mistakeInBuildFile matches the errors of make and CMake that only the project's own files can cause.
const mistakeInBuildFile = `No rule to make target .[^/]|missing separator|Parse error|Cannot find source file|No SOURCES given|incorrect (?:number of )?arguments|Flow control statements`

// hintOfCause is for the causes that have one remedy.
var hintOfCause = map[results.Cause]string{
	results.CompilerCrash:     "This is a bug in the compiler. Try another release, and report it upstream.",
	results.UnsupportedTarget: "Take this target out of the build's list of targets, or use a release that has it.",
	results.Timeout:           "The step ran out of time. If it was still working, raise `timeout`.",
	results.Network:           "The network or a server failed, which says nothing about the code. Try again, or use a mirror.",
	results.OutOfMemory:       "Memory ran out. Lower `jobs`, or give the machine more.",
	results.DiskFull:          "The disk is full. Free some space and run again.",
}

// hints is tried in order. The hints from firstGeneralHint on give way to the name of a missing package.
var (
	specificHints    = slices.Concat(infrastructureHints, libraryHints, releaseHints())
	firstGeneralHint = len(specificHints)
	hints            = slices.Concat(specificHints, setupHints, codeHints, includeHints())
)

// releaseHints turns the table of what each ROCm release changed into hints.
func releaseHints() []hint {
	var list []hint
	for _, change := range changes.All() {
		list = append(list, hint{pattern: change.Message, with: change.Context, text: change.Hint(), blame: results.BlameProject, aboutRelease: true})
	}
	return list
}

func hintPatterns() (patterns []string) {
	for _, h := range hints {
		patterns = append(patterns, h.pattern)
	}
	return patterns
}

// compiledPatterns holds the hints' regular expressions, each compiled when it is first needed.
var compiledPatterns sync.Map

func compiledPattern(pattern string) *regexp.Regexp {
	known, found := compiledPatterns.Load(pattern)
	if !found {
		known, _ = compiledPatterns.LoadOrStore(pattern, regexp.MustCompile("(?m)"+pattern))
	}
	return known.(*regexp.Regexp)
}

var plainQuotes = strings.NewReplacer("‘", "'", "’", "'", "`", "'")

// matchHint returns the first hint that fits a failure, with its groups filled in, and its index in
// hints. The index is -1 if none fits.
func (m *matchers) matchHint(c *candidate) (hint, int) {
	// The compiler's guess at a misspelt name is no part of what went wrong.
	evidence, _, _ := strings.Cut(plainQuotes.Replace(c.evidence), "; did you mean")
	whole := sync.OnceValue(func() string {
		return evidence + "\n" + plainQuotes.Replace(cmp.Or(c.detail, c.excerpt)) + "\n" + c.commandLine()
	})
	for _, match := range m.hints.Match([]byte(evidence)) {
		h := hints[match.Pattern]
		if !h.isFor(c.cause) || h.flag != "" && c.stillFailsWith(h.flag) ||
			h.with != "" && !compiledPattern(h.with).MatchString(whole()) || h.without != "" && compiledPattern(h.without).MatchString(whole()) {
			continue
		}
		if strings.Contains(h.text, "${") {
			pattern := compiledPattern(h.pattern)
			h.text = string(pattern.ExpandString(nil, h.text, evidence, pattern.FindStringSubmatchIndex(evidence)))
		}
		return h, match.Pattern
	}
	return hint{}, -1
}

func (h hint) isFor(cause results.Cause) bool {
	if h.causes != nil {
		return slices.Contains(h.causes, cause)
	}
	return !slices.Contains([]results.Cause{results.Network, results.OutOfMemory, results.TestFailure, results.CompilerCrash, results.Timeout}, cause)
}

// advise returns a failure's hint and, where its cause does not say so, whose fault it is.
func (m *matchers) advise(c *candidate, missing libraries.Query) (string, results.Blame) {
	if c.hint != "" || c.byUserRule {
		return c.hint, ""
	}
	h, index := m.matchHint(c)
	if text := hintForPackage(missing); text != "" && (index < 0 || index >= firstGeneralHint) {
		return text, results.BlameRow
	}
	if index < 0 {
		h.text = hintForUnknownPackage(missing, c)
		switch {
		case h.text != "" && missing.Header == "":
			h.blame = results.BlameRow
		case missing != libraries.Query{}:
			h.blame = results.BlameUnclear
		case c.is(results.ConfigureError) && compiledPattern(mistakeInBuildFile).MatchString(c.evidence):
			h.blame = results.BlameProject
		}
	}
	return cmp.Or(withCure(h, c.cure()), c.afterDirective, hintOfCause[c.cause]), h.blame
}

// commandLine is the command that failed, from its record or else as the log shows it. It may be empty.
func (c *candidate) commandLine() string {
	if c.command != nil {
		return strings.Join(c.command.Args, " ")
	}
	return c.echoed
}
