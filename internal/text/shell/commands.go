// Package shell lists the commands in shell code, and writes arguments as shell code. It runs nothing.
package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for text that only running the code would give, such as a variable's value.
const Unknown = "\x00"

const (
	// maxCode bounds the code that is parsed, since the parser recurses as deep as the code nests.
	maxCode = 100_000
	// maxNodes bounds the work that nested loops can cause.
	maxNodes = 200_000
	// placeholder replaces Unknown for the parser, which drops NUL bytes. It is a private-use character.
	placeholder = "\ue000"
)

var (
	// A wrapper runs the command that follows its own options, numbers and variables.
	wrappers    = []string{"ccache", "command", "env", "exec", "nice", "nohup", "stdbuf", "sudo", "time", "timeout", "xargs"}
	wrapperWord = regexp.MustCompile(`^(-|[0-9]|\w+=|\x00$)`)
)

// Command is one simple command.
type Command struct {
	// Words are the program and its arguments, without quotes and without wrappers such as env. They
	// are empty where the command only sets variables.
	Words []string
	// Variables are those that the command sets, for the shell or for its program.
	Variables map[string]string
	// Dir is the folder that earlier cd commands led to. It is "." where there were none.
	Dir string
	// Typed holds the words as they are in the code.
	Typed []string
}

// Commands lists the commands of every branch, in order. The body of a for loop is listed once for each
// value. After a syntax error, it returns the commands before it and false.
func Commands(code string) (commands []Command, complete bool) {
	r := reader{code: strings.ReplaceAll(code[:min(len(code), maxCode)], Unknown, placeholder), dir: ".", loopValues: map[string]string{}}
	err := syntax.NewParser().Stmts(strings.NewReader(r.code), func(statement *syntax.Stmt) bool {
		syntax.Walk(statement, r.visit)
		return true
	})
	return r.commands, err == nil && len(code) <= maxCode && r.nodes <= maxNodes
}

type reader struct {
	code, dir  string
	loopValues map[string]string
	commands   []Command
	nodes      int
}

// visit reports whether the node's children are still to be read.
func (r *reader) visit(node syntax.Node) bool {
	if r.nodes++; r.nodes > maxNodes {
		return false
	}
	switch node := node.(type) {
	case *syntax.Subshell:
		r.subshell(node.Stmts)
		return false
	case *syntax.CmdSubst:
		r.subshell(node.Stmts)
		return false
	case *syntax.ForClause:
		if loop, overWords := node.Loop.(*syntax.WordIter); overWords && len(loop.Items) > 0 {
			r.forEach(loop, node.Do)
			return false
		}
	case *syntax.DeclClause:
		r.add(node.Args, nil)
	case *syntax.CallExpr:
		r.add(node.Assigns, node.Args)
	}
	return true
}

func (r *reader) block(statements []*syntax.Stmt) {
	for _, statement := range statements {
		syntax.Walk(statement, r.visit)
	}
}

func (r *reader) subshell(statements []*syntax.Stmt) {
	outer := r.dir
	r.block(statements)
	r.dir = outer
}

func (r *reader) forEach(loop *syntax.WordIter, body []*syntax.Stmt) {
	syntax.Walk(loop, r.visit)
	for _, item := range loop.Items {
		r.loopValues[loop.Name.Value] = r.text(item.Parts)
		r.subshell(body)
	}
	delete(r.loopValues, loop.Name.Value)
}

func (r *reader) add(assignments []*syntax.Assign, words []*syntax.Word) {
	c := Command{Dir: r.dir, Variables: map[string]string{}}
	for _, a := range assignments {
		if a.Name != nil && a.Value != nil {
			c.Variables[a.Name.Value] = r.text(a.Value.Parts)
		}
	}
	for _, word := range words {
		start, end := min(int(word.Pos().Offset()), len(r.code)), min(int(word.End().Offset()), len(r.code))
		c.Words, c.Typed = append(c.Words, r.text(word.Parts)), append(c.Typed, r.code[start:max(start, end)])
	}
	c.dropWrappers()
	switch {
	case len(c.Words) > 1 && c.Words[0] == "cd" && path.IsAbs(c.Words[1]):
		r.dir = path.Clean(c.Words[1])
	case len(c.Words) > 1 && c.Words[0] == "cd":
		r.dir = path.Join(r.dir, c.Words[1])
	default:
		r.commands = append(r.commands, c)
	}
}

func (c *Command) dropWrappers() {
	// "command -v make" only asks whether there is a make.
	for len(c.Words) > 0 && slices.Contains(wrappers, c.Words[0]) && (c.Words[0] != "command" || !slices.Contains(c.Words, "-v")) {
		next := 1
		for ; next < len(c.Words) && wrapperWord.MatchString(c.Words[next]); next++ {
			if name, value, assigns := strings.Cut(c.Words[next], "="); assigns {
				c.Variables[name] = value
			}
		}
		c.Words, c.Typed = c.Words[next:], c.Typed[next:]
	}
}

// text is a word without its quotes. A variable with a default, as in ${CXX:-hipcc}, gives that default.
func (r *reader) text(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(r.text(part.Parts))
		case *syntax.ParamExp:
			word.WriteString(r.variable(part))
		default:
			word.WriteString(Unknown)
		}
	}
	if word.Len() > maxCode {
		return Unknown
	}
	return strings.ReplaceAll(word.String(), placeholder, Unknown)
}

func (r *reader) variable(v *syntax.ParamExp) string {
	if v.Exp != nil && v.Exp.Word != nil && v.Exp.Op <= syntax.AssignUnsetOrNull {
		return r.text(v.Exp.Word.Parts)
	}
	if v.Param != nil && v.Exp == nil {
		if value, inLoop := r.loopValues[v.Param.Value]; inLoop {
			return value
		}
	}
	return Unknown
}
