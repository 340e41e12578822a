package ir

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	terminator = regexp.MustCompile(`^(?:%\S+ = )?(?:ret|br|switch|unreachable|invoke|resume|indirectbr|callbr)\b`)
	// bound matches what means nothing outside its function.
	bound      = regexp.MustCompile(`^(?:%\S+ = )?(?:phi|alloca|landingpad|musttail)\b|@llvm\.(?:dbg|lifetime)\.|^#dbg_`)
	local      = regexp.MustCompile(`%` + identifier)
	assignment = regexp.MustCompile(`^(%` + identifier + `) = `)
	parameter  = regexp.MustCompile(` (%` + identifier + `)[,)]`)
	typeStart  = regexp.MustCompile(`\b(?:i\d+|half|bfloat|float|double|fp128|x86_fp80|ptr(?: addrspace\(\d+\))?)(?: |$)|[<\[{]|%` + identifier)
)

// instructions returns those of a function that take one line.
func instructions(function entity) []string {
	var list []string
	for line := range strings.Lines(function.text) {
		if text, found := strings.CutPrefix(line, "  "); found && !strings.HasPrefix(text, " ") && !strings.HasPrefix(text, "]") {
			list = append(list, strings.TrimSpace(text))
		}
	}
	return list
}

// Isolate returns a module with a function for each different instruction of a function, whose
// operands become parameters. The map gives, for each new function, the instruction as it was.
// Most crashes of a backend are in the selection of one instruction, and survive this.
func (m *Module) Isolate(function string) (*Module, map[string]string) {
	original := m.byName[function]
	lines := instructions(original)
	types := valueTypes(original.header(), lines)
	attributes := attributeGroup.FindString(original.header())

	entities := slices.Clone(m.entities)
	origins, names := map[string]string{}, map[string]string{}
	for _, line := range lines {
		if terminator.MatchString(line) || bound.MatchString(line) {
			continue
		}
		text := wrap(line, types, attributes)
		if name, seen := names[text]; seen {
			if m.inlined(origins[name]) == nil {
				origins[name] = line
			}
		} else if text != "" {
			name = fmt.Sprintf("@reduced%d", len(names))
			names[text], origins[name] = name, line
			entities = append(entities, entity{name, strings.Replace(text, "@reduced", name, 1)})
		}
	}
	isolated := newModule(entities)
	functions := slices.DeleteFunc(isolated.Functions(), func(name string) bool { return origins[name] == "" })
	return isolated.Keep(functions).WithoutDebugInfo(), origins
}

// wrap returns a function around one instruction, or "" if the type of an operand is not known.
func wrap(instruction string, types map[string]string, attributes string) string {
	returned, end := "void", "ret void"
	instruction = attachment.ReplaceAllString(instruction, "")
	var assign string
	if match := assignment.FindStringSubmatch(instruction); match != nil {
		instruction, assign = instruction[len(match[0]):], "%result = "
		if t := types[match[1]]; t != "" {
			returned, end = t, "ret "+t+" %result"
		}
	}
	var operands, parameters []string
	instruction = local.ReplaceAllStringFunc(instruction, func(name string) string {
		if _, isValue := types[name]; !isValue {
			return name
		}
		if !slices.Contains(operands, name) {
			parameters = append(parameters, fmt.Sprintf("%s %%a%d", types[name], len(operands)))
			operands = append(operands, name)
		}
		return fmt.Sprintf("%%a%d", slices.Index(operands, name))
	})
	if slices.ContainsFunc(operands, func(name string) bool { return types[name] == "" }) {
		return ""
	}
	return fmt.Sprintf("define %s @reduced(%s)%s {\n  %s%s\n  %s\n}", returned, strings.Join(parameters, ", "), attributes, assign, instruction, end)
}

// valueTypes maps each value of a function to its type, as its uses spell it. An unused value has none.
func valueTypes(header string, instructions []string) map[string]string {
	types := map[string]string{}
	for _, match := range parameter.FindAllStringSubmatch(header, -1) {
		types[match[1]] = ""
	}
	for _, line := range instructions {
		if match := assignment.FindStringSubmatch(line); match != nil {
			types[match[1]] = ""
		}
	}
	for _, line := range instructions {
		line = assignment.ReplaceAllString(line, "")
		for _, at := range local.FindAllStringIndex(line, -1) {
			name := line[at[0]:at[1]]
			if known, isValue := types[name]; !isValue || known != "" || strings.HasPrefix(line[at[1]:], "(") {
				continue
			}
			// The second operand of an operator, and those of a phi, have the instruction's first type.
			types[name] = cmp.Or(firstType(operandStart(line[:at[0]])), firstType(line))
		}
	}
	return types
}

// operandStart returns the end of text that belongs to the operand which follows it.
func operandStart(text string) string {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')', ']', '}', '>':
			depth++
		case '(', '[', '{', '<':
			depth--
		}
		if depth < 0 || depth == 0 && text[i] == ',' {
			return text[i+1:]
		}
	}
	return text
}

func firstType(text string) string {
	at := typeStart.FindStringIndex(text)
	switch {
	case at == nil:
		return ""
	case strings.ContainsRune("<[{", rune(text[at[0]])):
		return text[at[0] : at[0]+closing(text[at[0]:])]
	default:
		return strings.TrimSpace(text[at[0]:at[1]])
	}
}
