package reducer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// instructions returns none for a function that cannot be read.
func instructions(m *ir.Module, function string) []*ir.Instruction {
	body, err := m.Body(function)
	if err != nil {
		return nil
	}
	return slices.Collect(body.Instructions())
}

// Isolate returns a module with one small function for each distinct instruction of a function. The
// instruction's operands become parameters. The map gives the original instruction of each new function.
//
// Most crashes of a backend happen while it selects one instruction, so they still happen in isolation.
func Isolate(m *ir.Module, function string) (*ir.Module, map[string]string) {
	entities := slices.Collect(m.Entities())
	origins, names := map[string]string{}, map[string]string{}
	for _, in := range instructions(m, function) {
		if needsItsFunction(in) {
			continue
		}
		text := wrap(in, m.AttributeGroup(function))
		name, seen := names[text]
		if !seen {
			name = fmt.Sprintf("@reduced%d", len(names))
			names[text], entities = name, append(entities, ir.Entity{Name: name, Text: strings.Replace(text, "@reduced", name, 1)})
		}
		// Of equal instructions, the first with a source line stands for all.
		if m.Frames(origins[name]) == nil {
			origins[name] = in.Text
		}
	}
	isolated := ir.New(entities)
	functions := slices.DeleteFunc(isolated.Functions(), func(name string) bool { return origins[name] == "" })
	return WithoutDebugInfo(isolated.Keep(functions)), origins
}

// needsItsFunction reports whether an instruction means nothing on its own.
func needsItsFunction(in *ir.Instruction) bool {
	return in.IsTerminator() || slices.Contains([]string{"phi", "alloca", "landingpad"}, in.Op) ||
		in.Calls("@llvm.lifetime.") || strings.Contains(in.Text, "musttail ")
}

// wrap returns a function named @reduced that holds one instruction, and returns its result if that was used.
func wrap(in *ir.Instruction, attributes string) string {
	var operands, parameters []string
	for _, operand := range in.Operands {
		if operand.Def != nil && !slices.Contains(operands, operand.Text) {
			parameters = append(parameters, fmt.Sprintf("%s %%a%d", operand.Type, len(operands)))
			operands = append(operands, operand.Text)
		}
	}
	var body strings.Builder
	text, copied := ir.WithoutAttachments(in.Text), 0
	for at, name := range ir.Names(text, "%") {
		renamed := name
		if index := slices.Index(operands, name); index >= 0 {
			renamed = fmt.Sprintf("%%a%d", index)
		} else if at == 0 {
			renamed = "%result"
		}
		body.WriteString(text[copied:at] + renamed)
		copied = at + len(name)
	}
	returned, end := "void", "ret void"
	if uses := in.Uses(); len(uses) > 0 {
		returned = uses[0].Operands[uses[0].Index].Type
		end = "ret " + returned + " %result"
	}
	signature := strings.TrimSpace(fmt.Sprintf("%s @reduced(%s) %s", returned, strings.Join(parameters, ", "), attributes))
	return fmt.Sprintf("define %s {\n  %s%s\n  %s\n}", signature, body.String(), text[copied:], end)
}
