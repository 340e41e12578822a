// Package ir reads and cuts down LLVM IR as LLVM's own tools print it. It knows only as much of the
// syntax as it needs, so whoever uses a result must check it with the compiler.
package ir

import (
	"regexp"
	"slices"
	"strings"
)

// Module is the text of a module, split into its top-level entities.
type Module struct {
	entities []entity
	byName   map[string]entity
}

// entity is a function, a global, a type, an attribute group or a metadata node. Its name has its sigil.
type entity struct {
	name, text string
}

func (e entity) defined() bool { return strings.HasPrefix(e.text, "define ") }

// header is a function's first line.
func (e entity) header() string {
	header, _, _ := strings.Cut(e.text, "\n")
	return header
}

const identifier = `(?:"[^"]*"|[-\w.$]+)`

var (
	entityName = regexp.MustCompile(`^(?:de(?:fine|clare) [^@]*(@` + identifier + `)|attributes (#\d+)|([@%!]` + identifier + `) = )`)
	reference  = regexp.MustCompile(`[@%]` + identifier + `|[#!]\d+`)
	// discardable are the linkages with which the compiler may drop a function that nothing calls.
	discardable    = regexp.MustCompile(`^define (?:internal|private|linkonce(?:_odr)?|weak(?:_odr)?) `)
	comdat         = regexp.MustCompile(`,? comdat(?:\(\$` + identifier + `\))?`)
	attributeGroup = regexp.MustCompile(` #\d+\b`)
	attachment     = regexp.MustCompile(`,? ![a-zA-Z][\w.]* !\d+`)
	debugUse       = regexp.MustCompile(`,? !(?:dbg|DIAssignID) !\d+|\n +(?:#dbg_|(?:tail )?call void @llvm\.dbg\.).*`)
	laterOperand   = regexp.MustCompile(`, !\d+`)
	triple         = regexp.MustCompile(`^target triple = "(.*)"`)
	processor      = regexp.MustCompile(`"target-cpu"="([^"]+)"`)
)

// Parse splits a module.
func Parse(text string) *Module {
	var entities []entity
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if strings.HasPrefix(line, "define ") {
			line, rest, _ = strings.Cut(text, "\n}")
			line += "\n}"
		}
		text = rest
		if m := entityName.FindStringSubmatch(line); m != nil {
			entities = append(entities, entity{m[1] + m[2] + m[3], line})
		} else if strings.HasPrefix(line, "target ") {
			entities = append(entities, entity{text: line})
		}
	}
	return newModule(entities)
}

func newModule(entities []entity) *Module {
	m := &Module{entities: entities, byName: make(map[string]entity, len(entities))}
	for _, e := range entities {
		m.byName[e.name] = e
	}
	return m
}

// String returns the module's text. Comdats are left out, as they matter only to a linker.
func (m *Module) String() string {
	var text strings.Builder
	for _, e := range m.entities {
		switch {
		case e.defined():
			header := e.header()
			text.WriteString("\n" + comdat.ReplaceAllString(header, "") + e.text[len(header):] + "\n")
		case strings.HasPrefix(e.text, "@"):
			text.WriteString(comdat.ReplaceAllString(e.text, "") + "\n")
		default:
			text.WriteString(e.text + "\n")
		}
	}
	return text.String()
}

// Triple returns the module's target triple.
func (m *Module) Triple() string { return m.find(triple) }

// Processor returns the processor that the module's functions are compiled for, or "".
func (m *Module) Processor() string { return m.find(processor) }

func (m *Module) find(pattern *regexp.Regexp) string {
	for _, e := range m.entities {
		if e.name == "" || e.name[0] == '#' {
			if match := pattern.FindStringSubmatch(e.text); match != nil {
				return match[1]
			}
		}
	}
	return ""
}

// Functions names the functions that have a body, each with its @.
func (m *Module) Functions() []string {
	var names []string
	for _, e := range m.entities {
		if e.defined() {
			names = append(names, e.name)
		}
	}
	return names
}

// WithCallees returns the given functions, and all those with a body that they lead to.
func (m *Module) WithCallees(functions []string) []string {
	functions = slices.Clone(functions)
	seen := map[string]bool{}
	for _, name := range functions {
		seen[name] = true
	}
	for i := 0; i < len(functions); i++ {
		for _, name := range reference.FindAllString(m.byName[functions[i]].text, -1) {
			if !seen[name] && m.byName[name].defined() {
				seen[name], functions = true, append(functions, name)
			}
		}
	}
	return functions
}

// Keep returns a module with the given functions and what they refer to. Other functions are only declared.
func (m *Module) Keep(functions []string) *Module {
	kept := map[string]string{}
	var pending []string
	add := func(e entity, whole bool) {
		if _, done := kept[e.name]; done || e.text == "" {
			return
		}
		if e.defined() {
			if e.text = discardable.ReplaceAllString(e.text, "define "); !whole {
				e.text = declaration(e)
			}
		}
		kept[e.name] = e.text
		pending = append(pending, e.text)
	}
	for _, name := range slices.Concat(functions, []string{"!llvm.module.flags", "!llvm.dbg.cu"}) {
		add(m.byName[name], true)
	}
	for len(pending) > 0 {
		text := pending[0]
		pending = pending[1:]
		// An alias cannot point at a declaration.
		alias := strings.HasPrefix(text, "@") && strings.Contains(text, " alias ")
		for _, name := range reference.FindAllString(text, -1) {
			add(m.byName[name], alias)
		}
	}
	return m.rewrite(func(e entity) string {
		if e.name == "" {
			return e.text
		}
		return kept[e.name]
	})
}

func declaration(function entity) string {
	header := function.header()
	start := strings.Index(header, function.name+"(") + len(function.name)
	end := start + closing(header[start:])
	signature := strings.TrimPrefix(header[len("define "):end], "available_externally ")
	return "declare " + signature + attributeGroup.FindString(header[end:])
}

// rewrite replaces each entity's text, and drops those that become empty.
func (m *Module) rewrite(change func(entity) string) *Module {
	var entities []entity
	for _, e := range m.entities {
		if e.text = change(e); e.text != "" {
			entities = append(entities, e)
		}
	}
	return newModule(entities)
}

// WithoutDebugInfo returns the module without the names and lines of its source.
func (m *Module) WithoutDebugInfo() *Module {
	return m.rewrite(func(e entity) string {
		if e.name == "!llvm.dbg.cu" {
			return ""
		}
		if strings.HasPrefix(e.text, e.name+" = distinct !{") {
			// A loop's node holds its lines beside its pragmas.
			return laterOperand.ReplaceAllStringFunc(e.text, func(operand string) string {
				if strings.Contains(m.byName[operand[len(", "):]].text, "!DILocation(") {
					return ""
				}
				return operand
			})
		}
		return debugUse.ReplaceAllString(e.text, "")
	}).Keep(m.Functions())
}

// Bare also drops all attribute groups, other metadata and the data layout, which few crashes need.
func (m *Module) Bare() *Module {
	return m.WithoutDebugInfo().rewrite(func(e entity) string {
		if e.name == "!llvm.module.flags" || strings.HasPrefix(e.text, "target datalayout") {
			return ""
		}
		return attributeGroup.ReplaceAllString(attachment.ReplaceAllString(e.text, ""), "")
	}).Keep(m.Functions())
}

// closing returns the length of the bracketed text that s starts with.
func closing(s string) int {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}
