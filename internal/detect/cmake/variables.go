package cmake

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// Unknown stands in a value for what only a real run can tell. It travels with the text through
// every operation, and the text around it is the best guess.
const Unknown = shell.Unknown

// maxValue bounds a value, which a loop could otherwise double without end.
const maxValue = 1 << 18

func isUnknown(value string) bool { return strings.Contains(value, Unknown) }

func guess(value string) string { return strings.ReplaceAll(value, Unknown, "") }

func items(list string) []string {
	return slices.DeleteFunc(strings.Split(list, ";"), func(item string) bool { return item == "" })
}

// scope holds the variables of a folder or a function, or the cache.
type scope struct {
	parent *scope
	values map[string]binding
}

// binding is the zero value where a variable was unset.
type binding struct {
	value   string
	defined bool
}

func newScope(parent *scope) *scope { return &scope{parent, map[string]binding{}} }

func (s *scope) find(name string) binding {
	for ; s != nil; s = s.parent {
		if b, ok := s.values[name]; ok {
			return b
		}
	}
	return binding{}
}

type slot struct {
	scope *scope
	name  string
}

// change records what a slot held, so that a branch that may not be taken can be undone.
type change struct {
	slot
	before binding
}

func (r *simulation) bind(s *scope, name string, b binding) {
	name = guess(name)
	if r.doubt > 0 {
		r.changes = append(r.changes, change{slot{s, name}, s.find(name)})
	}
	if len(b.value) > maxValue {
		b.value = Unknown
	}
	s.values[name] = b
}

func (r *simulation) set(name, value string) { r.bind(r.scope, name, binding{value, true}) }

func (r *simulation) lookup(name string) (string, bool) {
	if name == Unknown {
		return Unknown, true
	}
	b := r.scope.find(guess(name))
	if !b.defined {
		b = r.cache.find(guess(name))
	}
	return b.value, b.defined
}

func (r *simulation) get(name string) string {
	value, _ := r.lookup(name)
	return value
}

// either runs each of the branches from the same state. A variable on which they disagree becomes unknown.
func (r *simulation) either(branches [][]*command) {
	var touched []slot
	outcomes := map[slot][]binding{}
	r.doubt++
	for _, body := range branches {
		start := len(r.changes)
		r.block(body)
		changes := r.changes[start:]
		seen := map[slot]bool{}
		for _, c := range changes {
			if !seen[c.slot] {
				if seen[c.slot] = true; outcomes[c.slot] == nil {
					touched = append(touched, c.slot)
				}
				outcomes[c.slot] = append(outcomes[c.slot], c.scope.find(c.name))
			}
		}
		for _, c := range slices.Backward(changes) {
			c.scope.values[c.name] = c.before
		}
		r.changes = r.changes[:start]
	}
	r.doubt--
	for _, s := range touched {
		results := outcomes[s]
		if len(results) < len(branches) {
			results = append(results, s.scope.find(s.name))
		}
		r.bind(s.scope, s.name, merge(results))
	}
}

// merge combines the values that a variable has after different branches. It takes the first that is
// not empty, and marks each item that another branch lacks as unknown.
func merge(outcomes []binding) binding {
	if !slices.ContainsFunc(outcomes, func(b binding) bool { return b != outcomes[0] }) {
		return outcomes[0]
	}
	var merged []string
	counts := map[string]int{}
	for _, b := range outcomes {
		list := items(b.value)
		if len(merged) == 0 {
			merged = slices.Clone(list)
		}
		slices.Sort(list)
		for _, item := range slices.Compact(list) {
			counts[item]++
		}
	}
	for i, item := range merged {
		if counts[item] < len(outcomes) && !isUnknown(item) {
			merged[i] += Unknown
		}
	}
	value := strings.Join(merged, ";")
	if !isUnknown(value) {
		value = strings.TrimPrefix(value+";"+Unknown, ";")
	}
	return binding{value, true}
}

// expand replaces the references and escapes in text.
func (r *simulation) expand(text string) string {
	if !strings.ContainsAny(text, `$\`) {
		return text
	}
	// Each open reference has the text before it, and its prefix: "", "ENV" or "CACHE".
	type reference struct{ before, prefix string }
	var open []reference
	var out []byte
	for i := 0; i < len(text) && len(out) <= maxValue; i++ {
		c := text[i]
		switch {
		case c == '\\' && i+1 < len(text):
			i++
			out = append(out, unescape(text[i])...)
		case c == '$' && referenceStart(text[i:]) != "":
			start := referenceStart(text[i:])
			open, out = append(open, reference{string(out), start[1 : len(start)-1]}), nil
			i += len(start) - 1
		case c == '}' && len(open) > 0:
			last := open[len(open)-1]
			open, out = open[:len(open)-1], []byte(last.before+r.reference(last.prefix, string(out)))
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

func unescape(c byte) string {
	switch c {
	case 'n', 't', 'r':
		return " "
	case '\n':
		return ""
	default:
		return string([]byte{c})
	}
}

func referenceStart(text string) string {
	for _, start := range []string{"${", "$ENV{", "$CACHE{"} {
		if strings.HasPrefix(text, start) {
			return start
		}
	}
	return ""
}

func (r *simulation) reference(prefix, name string) string {
	if prefix == "ENV" {
		return r.get("ENV{" + name + "}")
	}
	if value, ok := r.macroArgs[name]; ok {
		return value
	}
	value, defined := r.lookup(name)
	if !defined {
		r.variable(name)
	}
	return value
}

// values expands a command's arguments, and splits the lists among those without quotes.
func (r *simulation) values(args []argument) []string {
	var values []string
	for _, arg := range args {
		values = append(values, r.value(arg)...)
	}
	return values
}

func (r *simulation) value(arg argument) []string {
	if arg.bracket {
		return []string{arg.text}
	}
	text := r.expand(arg.text)
	r.steps += len(text) / bytesPerStep
	if arg.quoted {
		return []string{text}
	}
	return items(text)
}
