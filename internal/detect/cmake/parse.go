package cmake

import (
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// maxNesting bounds blocks within blocks, and calls within calls.
const maxNesting = 100

// command is one call. A block, such as if or foreach, holds what it encloses.
type command struct {
	// name is in lower case.
	name string
	args []argument
	at   tree.Place
	body []*command
	// next is the elseif or else that follows an if.
	next *command
}

type argument struct {
	text string
	// quoted arguments stay one value, and bracket arguments are not even expanded.
	quoted, bracket bool
}

var (
	callStart   = regexp.MustCompile(`^([A-Za-z_]\w*)[ \t]*\(`)
	bracketOpen = regexp.MustCompile(`^\[(=*)\[`)
	blocks      = map[string]bool{"if": true, "foreach": true, "while": true, "function": true, "macro": true}
)

// parser reads as far as the code makes sense: a mistake in it is for CMake to report.
type parser struct {
	rest string
	at   tree.Place
}

func parse(file, code string) []*command {
	p := parser{code, tree.Place{File: file, Line: 1}}
	body, _ := p.block(0)
	return body
}

// block returns the commands up to the one that ends or continues the enclosing block, and that one.
func (p *parser) block(depth int) (body []*command, end *command) {
	for c := p.command(); c != nil && depth < maxNesting; c = p.command() {
		if closed, ok := strings.CutPrefix(c.name, "end"); depth > 0 && (ok && blocks[closed] || c.name == "else" || c.name == "elseif") {
			return body, c
		}
		body = append(body, c)
		for open := blocks[c.name]; open; {
			c.body, end = p.block(depth + 1)
			if open = end != nil && strings.HasPrefix(end.name, "else"); open {
				c.next, c = end, end
			}
		}
	}
	return body, nil
}

func (p *parser) take(n int) string {
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	p.at.Line += strings.Count(taken, "\n")
	return taken
}

// takeUntil also drops the mark.
func (p *parser) takeUntil(mark string) string {
	before, _, found := strings.Cut(p.rest, mark)
	p.take(len(before))
	if found {
		p.take(len(mark))
	}
	return before
}

func (p *parser) bracket() (text string, ok bool) {
	if !strings.HasPrefix(p.rest, "[") {
		return "", false
	}
	open := bracketOpen.FindStringSubmatch(p.rest)
	if open == nil {
		return "", false
	}
	p.take(len(open[0]))
	return p.takeUntil("]" + open[1] + "]"), true
}

// skipSpace also skips comments, and reports whether any code is left.
func (p *parser) skipSpace() bool {
	for {
		p.take(len(p.rest) - len(strings.TrimLeft(p.rest, " \t\r\n")))
		if !strings.HasPrefix(p.rest, "#") {
			return p.rest != ""
		}
		p.take(1)
		if _, ok := p.bracket(); !ok {
			p.takeUntil("\n")
		}
	}
}

func (p *parser) command() *command {
	for p.skipSpace() {
		start := callStart.FindStringSubmatch(p.rest)
		if start == nil {
			p.takeUntil("\n")
			continue
		}
		c := &command{name: strings.ToLower(start[1]), at: p.at}
		p.take(len(start[0]))
		c.args = p.arguments()
		return c
	}
	return nil
}

func (p *parser) arguments() []argument {
	var args []argument
	for depth := 1; p.skipSpace(); {
		if text, ok := p.bracket(); ok {
			args = append(args, argument{text: text, quoted: true, bracket: true})
			continue
		}
		switch p.rest[0] {
		case '(':
			depth++
			args = append(args, argument{text: p.take(1)})
		case ')':
			if p.take(1); depth == 1 {
				return args
			}
			depth--
			args = append(args, argument{text: ")"})
		case '"':
			p.take(1)
			args = append(args, argument{text: p.take(p.span(`"`)), quoted: true})
			p.takeUntil(`"`)
		default:
			args = append(args, argument{text: p.take(p.span(" \t\r\n()#"))})
		}
	}
	return args
}

// span is the length of the text before the first of stops that is neither escaped nor, as in
// -DNAME="a b", between quotes.
func (p *parser) span(stops string) int {
	inQuotes := false
	for i := 0; i < len(p.rest); i++ {
		switch c := p.rest[i]; {
		case c == '\\':
			i++
		case !inQuotes && strings.IndexByte(stops, c) >= 0:
			return i
		case c == '"':
			inQuotes = !inQuotes
		}
	}
	return len(p.rest)
}
