package config

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// requireSuccess fails, and so ends a step under bash -e, if the statement before it failed. It
// leaves $? as it was, for a step that has turned -e off.
const requireSuccess = "(exit $?)\n"

// Script is shell code: one text, or a list of items that must each succeed. The items share one
// shell, so a cd or an export holds for the next, and a loop or an if may span several.
type Script string

func (s *Script) decode(n *node) error {
	items, err := commands(n)
	if err != nil {
		return err
	}
	if len(strings.Join(items, "\n")) > maxValue {
		return n.at.Errorf("%s is longer than the limit of %d bytes; move it to a script", n.key, maxValue)
	}
	if code := joinItems(items); strings.TrimSpace(code) != "" {
		*s = Script(code)
	}
	return nil
}

// joinItems puts each item on its own line. Where an item ends in a statement whose failure bash -e
// would ignore, such as `make && echo built` or `! grep x`, a check comes before the next item.
func joinItems(items []string) string {
	code := strings.Join(items, "\n")
	if len(items) < 2 {
		return code
	}
	var starts []int
	for i, offset := 1, 0; i < len(items); i++ {
		offset += len(items[i-1]) + 1
		starts = append(starts, offset)
	}
	var joined strings.Builder
	var last *syntax.Stmt
	copied := 0
	// check inserts requireSuccess at the offset that at returns, if the last statement needs it and
	// was the end of an item.
	check := func(at func(nextItem int) int) {
		if last == nil || stopsOnFailure(last) {
			return
		}
		i, _ := slices.BinarySearch(starts, int(last.End().Offset())+1)
		if i < len(starts) && starts[i] <= at(starts[i]) {
			joined.WriteString(code[copied:at(starts[i])] + requireSuccess)
			copied = at(starts[i])
		}
	}
	err := syntax.NewParser().Stmts(strings.NewReader(code), func(next *syntax.Stmt) bool {
		// Inserting just before the next statement keeps the check out of a here-document.
		check(func(int) int { return int(next.Pos().Offset()) })
		last = next
		return true
	})
	if err != nil {
		// A mistake is for bash to report, but what comes before it must still succeed.
		check(func(nextItem int) int { return nextItem })
	}
	return joined.String() + code[copied:]
}

// stopsOnFailure reports whether bash -e is sure to end the step when the statement fails.
func stopsOnFailure(statement *syntax.Stmt) bool {
	if statement.Negated {
		return false
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.FuncDecl, *syntax.Subshell:
		return true
	case *syntax.BinaryCmd:
		return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
	default:
		return false
	}
}
