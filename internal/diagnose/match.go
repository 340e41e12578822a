package diagnose

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose/patternset"
)

// form is one shape of line in a tool's output, and the function that reads such a line.
type form struct {
	pattern string
	kind    kind
	read    func(*scanner, window) // nil for a line that says nothing about a failure
}

// kind is what a reader needs to know of the lines around its own.
type kind uint16

const (
	compilerWarning kind = 1 << iota
	underDiagnostic      // a compiler's note, or the source that it quotes
	caret                // points at the line above, which is therefore source
	leadIn               // says how a compiler got to its next diagnostic
	compilerError
	endsCompiler // a driver reports that its child failed
	newWork      // a command starts, or went well
	endsRecipe   // make or ninja names what failed
	passesItOn   // a wrapper says that its child failed
	aside        // any other line that can never be evidence
)

// forms is tried in order. Quoted source and echoed commands come first, so that no reader mistakes them for
// errors.
var forms = slices.Concat(
	quotedForms, echoForms, testForms, makeForms, cmakeForms, crashForms, compilerForms, packageForms, downloadForms, shellForms, pythonForms, progressForms,
)

// meaning is the result of matching a line against the forms and the rules.
type meaning struct {
	read func(*scanner, window)
	kind kind
	// rule is the table's first that matches, and compilerRule the first of those for compilers.
	rule, compilerRule *rule
	focus              int  // where the matched part of the line ends
	mayMatchOwn        bool // one of the user's rules
}

// tone is a set of rough signs, such as "sounds like an error", for lines that no reader recognises.
type tone uint8

const (
	complains tone = 1 << iota
	aboutDownload
	carriesOn
	advises
	saysError
	namesCompiler
	namesTransfer
	aboutSetup
)

// tonePatterns has the order of the tones.
var tonePatterns = []string{
	`(?i)(?:error|exception)s?\b|\b(?:fatal|fail(?:ed|ure)?|cannot|can't|could ?n[o']t|unable|not found|no such|invalid|missing|mismatch)\b|^E: `,
	`(?i)download|fetch|\bclon(?:e|ing)\b|\bpull|retriev|\bhttps?\b|\burl\b|network |connect(?:ion|ing)?\b|mirror|registry|remote|proxy|submodule|populate|repositor|attempts|` +
		`(?:failed|unable|could not|couldn't|cannot|error) (?:to |while )?(?:install|build package|resolve|get|load|update|transfer|solve|checkout)|step for \S+ failed|no such package|` +
		`^(?:tar|gzip|xz|unzip|gpg|dpkg\S*)\b|index-pack|\blfs\b|socket|broken pipe|commit transaction|expected (?:flush|'packfile')|end of file|giving up|index page|` +
		`find (?:a version|suitable distribution)|matching distribution|locate package|installation candidate|find any package|unable to select packages`,
	`(?i)continuing|proceeding|skipping|ignoring|optional|non-?fatal|fall(?:ing)? ?back|using (?:the )?(?:cached|bundled|local|system)|will retry in`,
	`(?i)retry|try(?:ing)? again|^(?:note|hint|help|warning|\[notice\]|W|N|please|see|if|for more|more details|curl failed|establish a|how to fix|and the repo)\b|^[\W\d]*$|^at \S+ ?\(|` +
		`^Traceback|^During handling|^The above exception|^Caused by:$|end of output|^Cleaning up|^Post job|^Removing intermediate|directory ['‘]|% Total|Dload +Upload|--:--|^(?:real|user|sys)\s|` +
		`(?:build|install(?:ation)?|command|job|step|task)[ _](?:has )?failed\W*$|errors occurred|error making: |Encountered error while|Analysis of target`,
	`(?i)(?:error|fatal|exception)\b`,
	`(?:llvm|clang|mlir|lld|triton)(?:::|/(?:lib|include|ELF|third_party)/)|/lib/(?:Conversion|Dialect|Analysis|Target|Transforms|CodeGen|Triton\w+)/|^(?:\S*/)?` + compilerName + `: `,
	`(?i)download|fetch|retriev|\bclon(?:e|ing)\b|\bpulling|\bhttps?://|failed to (?:copy|pull|do request)|waiting for container`,
	`(?i)\b(?:versions?|installed|installation|packages?|dependenc(?:y|ies)|requirements?|lock ?file|manifest|environment|toolchain|compilers?|sdk|submodules?|configur\w+|` +
		`(?:un|not )supported|not available|incompatible|(?:unknown|unrecognized|invalid|no such) (?:option|argument|command)s?)\b`,
}

// matchers holds all that a scan matches text with. It serves one goroutine at a time.
type matchers struct {
	forms                       []form // The readers use matchers, so to name the variable here would be a cycle.
	own                         []config.LogRule
	decisive                    int // how many forms make the rest of a line irrelevant
	lines, prefix, tones, hints *patternset.Matcher
}

// In all of these, ^ matches after a line's indentation.
func compile(patterns []string) *patternset.Set {
	all := make([]string, len(patterns))
	for i, pattern := range patterns {
		all[i] = "(?m)" + pattern
	}
	return patternset.MustCompile(all...)
}

func linePatterns(own []config.LogRule) *patternset.Set {
	var patterns []string
	for _, f := range forms {
		patterns = append(patterns, f.pattern)
	}
	for _, r := range rules {
		patterns = append(patterns, r.pattern)
	}
	for _, r := range own {
		patterns = append(patterns, r.Pattern.String())
	}
	return compile(patterns)
}

// idleMatchers reuses matchers, whose automata are costly to build.
// It is a channel because a sync.Pool would drop them at each garbage collection.
var idleMatchers = make(chan *matchers, 4)

func takeMatchers(own []config.LogRule) *matchers {
	var m *matchers
	select {
	case m = <-idleMatchers:
	default:
		m = &matchers{forms: forms, prefix: compile([]string{ciPrefix}).NewMatcher(), tones: compile(tonePatterns).NewMatcher(), hints: compile(hintPatterns()).NewMatcher()}
	}
	if m.lines == nil || !slices.Equal(m.own, own) {
		m.own, m.lines = slices.Clone(own), linePatterns(own).NewMatcher()
	}
	if m.decisive = len(quotedForms); len(own) > 0 {
		m.decisive = 0
	}
	return m
}

func (m *matchers) release() {
	select {
	case idleMatchers <- m:
	default:
	}
}

func (m *matchers) meaningOf(text []byte) (mean meaning) {
	hasForm := false
	for _, match := range m.lines.MatchUntil(text, m.decisive) {
		switch i := match.Pattern; {
		case i >= len(m.forms)+len(rules):
			mean.mayMatchOwn = true
		case i >= len(m.forms):
			r := &rules[i-len(m.forms)]
			if mean.rule == nil && r.speaker != compilers && (r.needs == 0 || m.toneOf(text)&r.needs == r.needs) {
				mean.rule, mean.focus = r, match.End
			}
			if mean.compilerRule == nil && (r.speaker == compilers || r.speaker == anyTool) {
				mean.compilerRule, mean.focus = r, match.End
			}
		case !hasForm:
			hasForm, mean.read, mean.kind, mean.focus = true, m.forms[i].read, m.forms[i].kind, match.End
		}
	}
	if !hasForm && mean.rule != nil {
		mean.read = readByRule
	}
	return mean
}

func (m *matchers) toneOf(text []byte) (t tone) {
	for _, match := range m.tones.Match(text) {
		t |= 1 << match.Pattern
	}
	return t
}

// ownRule returns the first of the user's rules that matches a line, with or without its indentation.
func (m *matchers) ownRule(w window) *config.LogRule {
	for i, r := range m.own {
		if r.Pattern.MatchString(w.text(0)) || r.Pattern.MatchString(w.indented(0)) {
			return &m.own[i]
		}
	}
	return nil
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnyPrefix(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
