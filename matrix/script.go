package matrix

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

var (
	// readsLastStatus matches a command that depends on how the one before it ended.
	readsLastStatus = regexp.MustCompile(`\$\{?(\?|_\b|PIPESTATUS)|^(exit|return)$`)
	// keepGoingOption matches the option with which make and ninja go on after an error.
	keepGoingOption = regexp.MustCompile(`\s(-[sr]*k[sr]*(j\S*| ?0)?|--keep-going)(\s|$)`)
	keepGoingInEnv  = regexp.MustCompile(`MAKEFLAGS=["']?(\S+ )*-?k\b`)
	// compilerCall matches a command that is one call of a compiler, which tries each file that it is given.
	compilerCall = regexp.MustCompile(`^"?(\S*/)?(hipcc|(amd)?clang(\+\+)?|gcc|g\+\+|cc|c\+\+|\$\{?(ROCM_CXX|ROCM_CLANG|CXX|CC)\}?)"?\s`)
)

// newStep makes a step whose record will say whether it got as far as its last command.
func newStep(name, script string) job.Step {
	step := job.Step{Name: name, Script: script}
	for _, command := range lastCommands(script) {
		// The agent puts a command of its own before this one, which would replace the status.
		if !readsLastStatus.MatchString(textOf(script, command)) {
			step.LastCommands = append(step.LastCommands, int(command.Pos().Offset()))
		}
	}
	return step
}

// goesOnAfterErrors reports whether a build's last command tries all of its work, even if some fails.
// keepGoing is the value of $KEEP_GOING, which default builds pass on.
func goesOnAfterErrors(script string, keepGoing bool) bool {
	return keepGoingInEnv.MatchString(script) || !slices.ContainsFunc(lastCommands(script), func(command *syntax.Stmt) bool {
		text := textOf(script, command)
		if strings.Contains(text, "KEEP_GOING") {
			return !keepGoing
		}
		return !keepGoingOption.MatchString(text) && !compilerCall.MatchString(text)
	})
}

// lastCommands returns the commands of a script that nothing follows. A script that ends in a loop has
// none, since a failure may keep a later round from running.
func lastCommands(script string) []*syntax.Stmt {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil // bash reports the mistake.
	}
	return lastOf(file.Stmts...)
}

func lastOf(statements ...*syntax.Stmt) (last []*syntax.Stmt) {
	if len(statements) == 0 {
		return nil
	}
	statement := statements[len(statements)-1]
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			return lastOf(command.Y)
		}
	case *syntax.Subshell:
		return lastOf(command.Stmts...)
	case *syntax.Block:
		return lastOf(command.Stmts...)
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			last = append(last, lastOf(branch.Then...)...)
		}
		return last
	case *syntax.CaseClause:
		for _, item := range command.Items {
			last = append(last, lastOf(item.Stmts...)...)
		}
		return last
	case *syntax.ForClause, *syntax.WhileClause:
		return nil
	}
	return []*syntax.Stmt{statement}
}

func textOf(script string, command *syntax.Stmt) string {
	return strings.TrimRight(script[command.Pos().Offset():command.End().Offset()], "; ")
}
