package diagnose

import (
	"regexp"
	"slices"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// rule is one kind of failure. Its patterns see a cleaned line without its indentation. Put .* only
// after text that is rare in logs: each one that a line reaches multiplies the prefilter's states.
type rule struct {
	cause    results.Cause
	role     role
	why      string // what such a line shows, and why it has this cause
	hint     string // in place of the cause's usual one
	patterns []string
	outlived bool   // programs also say this and go on, so progress takes it back
	unless   string // a line that also matches this is left to later rules
}

// role is how much a matching line proves.
type role int

const (
	proof   role = iota // the failure itself
	kill                // a process got SIGKILL; proof even in a test's output
	symptom             // counts only when nothing better is found
	notice              // the tool goes on; counts only when what follows bears it out
	refusal             // a server's final answer, which no retry changes
	tally               // a count of errors, of which the first is above
	heading             // the message is on the lines below
	death               // a process died of a signal; the cause depends on which program it was
	dump                // starts a compiler's stack dump
	report              // a compiler driver says that its child died
	banner              // a request for a bug report, which also follows a kill
)

// builtIn is every rule. The first that matches a line decides it, so a rule for a look-alike
// comes before the rule for what it looks like.
var builtIn = slices.Concat(
	[]rule{ownWords}, resourceRules, targetRules, crashRules, testRules, sourceRules,
	refusalRules, networkRules, configureRules, lastResortRules,
)

func (r *rule) is(causes ...results.Cause) bool { return slices.Contains(causes, r.cause) }

// showsThroughWrapping reports whether the rule, matched inside a CMake error, names its cause.
func (r *rule) showsThroughWrapping() bool {
	return r.role == refusal || r.is(results.Network, results.DiskFull, results.OutOfMemory, results.UnsupportedTarget)
}

// meaning is what a line says: a failure, how the build is going, both or neither.
type meaning struct {
	rule *rule
	turn turn
}

// entry is one pattern. It is compiled on first use, since a log needs few of them.
type entry struct {
	meaning
	pattern, unless func() *regexp.Regexp
}

// table is the patterns in order: the user's, the built-in rules, the turns, then compilerWarning.
type table struct {
	entries []entry
	own     int // how many are the user's
	machine *machine
}

var builtInTable = sync.OnceValue(func() *table { return newTable(nil) })

func tableWith(own []Rule) *table {
	if len(own) == 0 {
		return builtInTable()
	}
	return newTable(own)
}

func newTable(own []Rule) *table {
	t := &table{own: len(own)}
	var sources []string
	add := func(source string, e entry) {
		sources, t.entries = append(sources, source), append(t.entries, e)
	}
	for _, r := range own {
		add(r.Pattern.String(), entry{
			meaning: meaning{rule: &rule{cause: r.Cause, hint: r.Reason}},
			pattern: func() *regexp.Regexp { return r.Pattern },
		})
	}
	for i := range builtIn {
		r := &builtIn[i]
		unless := lazily(r.unless)
		for _, source := range r.patterns {
			add(source, entry{meaning{rule: r}, lazily(source), unless})
		}
	}
	for _, sign := range turnSigns {
		for _, source := range sign.patterns {
			add(source, entry{meaning: meaning{turn: sign.turn}, pattern: lazily(source)})
		}
	}
	add(compilerWarning, entry{pattern: lazily(compilerWarning)})
	t.machine = newMachine(sources)
	return t
}

func lazily(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

func (t *table) hasOwn(candidates []int) bool { return len(candidates) > 0 && candidates[0] < t.own }

func (t *table) hasRule(candidates []int) bool {
	return slices.ContainsFunc(candidates, func(id int) bool { return id >= t.own && t.entries[id].rule != nil })
}

func (t *table) hasWarning(candidates []int) bool {
	return len(candidates) > 0 && candidates[len(candidates)-1] == len(t.entries)-1
}

func (t *table) hasBuiltIn(candidates []int) bool { return candidates[len(candidates)-1] >= t.own }

// matchOwn returns the first of the user's rules that matches, and where.
func (t *table) matchOwn(l *line) (*rule, int) {
	for _, id := range l.candidates {
		if id >= t.own {
			break
		}
		text, e := l.text(), t.entries[id]
		margin := indentation(text)
		if at := e.pattern().FindStringIndex(text[margin:]); at != nil {
			return e.rule, at[0]
		}
		if margin > 0 && e.pattern().MatchString(text) {
			return e.rule, 0
		}
	}
	return nil, 0
}

// match returns the first built-in rule and the first turn that match, and where the rule does.
func (t *table) match(text string, candidates []int) (m meaning, at int) {
	for _, id := range candidates {
		e := t.entries[id]
		if id < t.own || e.rule != nil && m.rule != nil {
			continue
		}
		found := e.pattern().FindStringIndex(text)
		switch {
		case found == nil:
		case e.rule == nil:
			m.turn = e.turn
			return m, at
		case e.rule.unless == "" || !e.unless().MatchString(text):
			m.rule, at = e.rule, found[0]
		}
	}
	return m, at
}
