// Package ir reads LLVM IR in the text form that clang 15 and later print. It splits a module into its
// top-level entities at once, and parses a function's instructions only when asked. It does not verify IR.
package ir

import (
	"iter"
	"slices"
	"strings"
)

// Module is a list of top-level entities. It is not safe for concurrent use of Body and Users.
type Module struct {
	entities []Entity
	byName   map[string]Entity
	// bodies, users and layout are filled when they are first needed.
	bodies map[string]*Function
	users  map[string][]string
	layout *layout
}

// Entity is a function, a global, a type, an attribute group, a metadata node or a target line.
type Entity struct {
	// Name includes the sigil, as in @main or #0. A target line has no name.
	Name string
	Text string
}

// IsDefinition reports whether the entity is a function with a body.
func (e Entity) IsDefinition() bool { return strings.HasPrefix(e.Text, "define ") }

// Header returns the entity's first line.
func (e Entity) Header() string {
	header, _, _ := strings.Cut(e.Text, "\n")
	return header
}

// HasKeyword reports whether a function or a global is marked with a word such as "internal".
func (e Entity) HasKeyword(keyword string) bool {
	rest := strings.TrimPrefix(e.Text, e.Name+" = ")
	for word := ""; rest != "" && !isType(word); {
		if word, rest = cut(rest, ' '); word == keyword {
			return true
		}
	}
	return false
}

// Variable returns the type of a global variable, and the text of its initial value if it has one.
func (e Entity) Variable() (typ, initial string) {
	definition, _ := cut(strings.TrimPrefix(e.Text, e.Name+" = "), ',')
	return cutType(definition)
}

// Parse splits a module into its entities. It drops comments, comdats and lines that it does not know.
func Parse(text string) *Module {
	var entities []Entity
	for text != "" {
		length := entityLength(text)
		entity := Entity{Text: strings.TrimSuffix(text[:length], "\n")}
		if entity.Name = nameOf(entity.Header()); entity.Name != "" || strings.HasPrefix(text, "target ") {
			entities = append(entities, entity)
		}
		text = text[length:]
	}
	return New(entities)
}

// Length returns how many bytes at the start of a text are IR. A compiler's messages may follow them.
func Length(text string) int {
	length := 0
	for length < len(text) {
		entity := text[length : length+entityLength(text[length:])]
		word, _, _ := strings.Cut(entity, " ")
		known := slices.Contains([]string{"\n", ";", "source_filename", "target", "module", "define", "declare", "attributes"}, word)
		if !known && (strings.IndexByte("@%!$", entity[0]) < 0 || !strings.HasPrefix(entity[len(nameAt(entity)):], " = ")) {
			break
		}
		length += len(entity)
	}
	return length
}

// entityLength returns the length of the first line of a text, or of the function that starts there.
func entityLength(text string) int {
	end := "\n"
	if strings.HasPrefix(text, "define ") {
		end = "\n}\n"
	}
	if at := strings.Index(text, end); at >= 0 {
		return at + len(end)
	}
	return len(text)
}

func nameOf(line string) string {
	switch {
	case strings.HasPrefix(line, "define "), strings.HasPrefix(line, "declare "):
		for _, name := range Names(line, "@") {
			return name
		}
	case strings.HasPrefix(line, "attributes #"):
		return nameAt(line[len("attributes "):])
	case line != "" && strings.IndexByte("@%!", line[0]) >= 0:
		if name := nameAt(line); strings.HasPrefix(line[len(name):], " = ") {
			return name
		}
	}
	return ""
}

// New makes a module from entities.
func New(entities []Entity) *Module {
	m := &Module{entities: entities, byName: make(map[string]Entity, len(entities)), bodies: map[string]*Function{}}
	for _, e := range entities {
		if e.Name != "" {
			m.byName[e.Name] = e
		}
	}
	return m
}

// Entities yields the module's entities in order.
func (m *Module) Entities() iter.Seq[Entity] { return slices.Values(m.entities) }

// Entity returns the entity with a name, or the zero Entity if there is none.
func (m *Module) Entity(name string) Entity { return m.byName[name] }

// Functions returns the names of the functions that have a body.
func (m *Module) Functions() []string {
	var names []string
	for _, e := range m.entities {
		if e.IsDefinition() {
			names = append(names, e.Name)
		}
	}
	return names
}

// Users returns the names of the functions and variables whose bodies or initial values mention a global.
func (m *Module) Users(global string) []string {
	if m.users == nil {
		m.users = map[string][]string{}
		for _, e := range m.entities {
			content := e.Text[len(e.Header()):]
			if strings.HasPrefix(e.Text, "@") {
				content = e.Text[len(e.Name):]
			}
			for _, name := range Names(content, "@") {
				if users := m.users[name]; len(users) == 0 || users[len(users)-1] != e.Name {
					m.users[name] = append(users, e.Name)
				}
			}
		}
	}
	return m.users[global]
}

// FunctionsUsing is like Users, but leaves the variables out.
func (m *Module) FunctionsUsing(global string) []string {
	return slices.DeleteFunc(slices.Clone(m.Users(global)), func(name string) bool { return !m.byName[name].IsDefinition() })
}

// Triple returns the module's target triple.
func (m *Module) Triple() string { return m.target("triple") }

func (m *Module) target(key string) string {
	for _, e := range m.entities {
		if value, found := strings.CutPrefix(e.Text, "target "+key+" = "); found {
			return Unquote(value)
		}
	}
	return ""
}

// Processor returns the processor that the module's functions are compiled for, or "".
func (m *Module) Processor() string {
	for _, e := range m.entities {
		if strings.HasPrefix(e.Name, "#") {
			if processor := attribute(e.Text, "target-cpu"); processor != "" {
				return processor
			}
		}
	}
	return ""
}

// AttributeGroup returns the name of a function's attribute group, such as #0, or "".
func (m *Module) AttributeGroup(function string) string {
	for _, name := range Names(m.byName[function].Header(), "#") {
		return name
	}
	return ""
}

// Attribute returns the value of a function's attribute of the form "key"="value", or "".
func (m *Module) Attribute(function, key string) string {
	return attribute(m.byName[m.AttributeGroup(function)].Text, key)
}

func attribute(group, key string) string {
	_, rest, _ := strings.Cut(group, `"`+key+`"="`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

// String returns the module's text. It leaves out comdats, which matter only to a linker.
func (m *Module) String() string {
	var text strings.Builder
	for _, e := range m.entities {
		switch header := e.Header(); {
		case e.IsDefinition():
			text.WriteString("\n" + withoutComdat(header, ' ') + e.Text[len(header):])
		case strings.HasPrefix(e.Text, "@"):
			text.WriteString(withoutComdat(e.Text, ','))
		default:
			text.WriteString(e.Text)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func withoutComdat(line string, separator byte) string {
	if !strings.Contains(line, " comdat") {
		return line
	}
	parts := slices.DeleteFunc(split(line, separator), func(part string) bool { return part == "comdat" || strings.HasPrefix(part, "comdat(") })
	return strings.Join(parts, strings.TrimSpace(string(separator))+" ")
}
