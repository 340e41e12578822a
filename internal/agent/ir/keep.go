package ir

import (
	"slices"
	"strings"
)

// WithCallees returns the given functions, and every function with a body that they can reach.
func (m *Module) WithCallees(functions []string) []string {
	return closure(functions, func(function string) (callees []string) {
		for _, name := range Names(m.byName[function].Text, "@") {
			if m.byName[name].IsDefinition() {
				callees = append(callees, name)
			}
		}
		return callees
	})
}

// WithUsers returns the given globals, and every function or variable from which one of them can be reached.
func (m *Module) WithUsers(globals []string) []string { return closure(globals, m.Users) }

func closure(start []string, next func(string) []string) []string {
	var all []string
	seen := map[string]bool{}
	add := func(names []string) {
		for _, name := range names {
			if !seen[name] {
				seen[name], all = true, append(all, name)
			}
		}
	}
	add(start)
	for i := 0; i < len(all); i++ {
		add(next(all[i]))
	}
	return all
}

// Keep returns a module with the given functions and all that they refer to. Other functions lose their
// bodies. The kept ones become external, so that an optimizer does not drop them as unused.
func (m *Module) Keep(functions []string) *Module {
	kept := map[string]string{}
	var pending []string
	add := func(e Entity, withBody bool) {
		if _, done := kept[e.Name]; done || e.Text == "" {
			return
		}
		if e.IsDefinition() {
			if e.Text = external(e.Text); !withBody {
				e.Text = m.declaration(e)
			}
		}
		kept[e.Name], pending = e.Text, append(pending, e.Text)
	}
	for _, name := range slices.Concat(functions, []string{"!llvm.module.flags", "!llvm.dbg.cu"}) {
		add(m.byName[name], true)
	}
	for i := 0; i < len(pending); i++ {
		// An alias cannot point at a declaration.
		isAlias := strings.HasPrefix(pending[i], "@") && strings.Contains(pending[i], " alias ")
		for _, name := range Names(pending[i], "@%#!") {
			add(m.byName[name], isAlias)
		}
	}
	return m.Rewrite(func(e Entity) string {
		if e.Name == "" {
			return e.Text
		}
		return kept[e.Name]
	})
}

// external removes a linkage that lets a compiler drop an unused function.
func external(definition string) string {
	switch linkage, rest, _ := strings.Cut(definition[len("define "):], " "); linkage {
	case "internal", "private", "linkonce", "linkonce_odr", "weak", "weak_odr":
		return "define " + rest
	}
	return definition
}

func (m *Module) declaration(function Entity) string {
	header := function.Header()
	end := skip(header, strings.Index(header, function.Name)+len(function.Name))
	signature := strings.TrimPrefix(header[len("define "):end], "available_externally ")
	return strings.TrimSpace("declare " + signature + " " + m.AttributeGroup(function.Name))
}

// Rewrite returns a module in which each entity has the text that change gives it. An empty text drops the entity.
func (m *Module) Rewrite(change func(Entity) string) *Module {
	var entities []Entity
	for _, e := range m.entities {
		if e.Text = change(e); e.Text != "" {
			entities = append(entities, e)
		}
	}
	return New(entities)
}
