package makefile

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// indexOutside finds a character that is not within parentheses or braces.
func indexOutside(text string, wanted byte) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == wanted && depth == 0:
			return i
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		}
	}
	return -1
}

func splitArguments(text string) []string {
	var args []string
	for i := indexOutside(text, ','); i >= 0; i = indexOutside(text, ',') {
		args, text = append(args, text[:i]), text[i+1:]
	}
	return append(args, text)
}

func (r *reader) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if !r.enter() {
		return Unknown
	}
	defer r.leave()
	var out strings.Builder
	for out.Len() <= maxValue && !r.exhausted() {
		before, rest, _ := strings.Cut(text, "$")
		if out.WriteString(before); rest == "" {
			r.steps += out.Len() / bytesPerStep
			return out.String()
		}
		inner := rest[:1]
		if text = rest[1:]; inner == "$" {
			out.WriteString("$")
			continue
		}
		if closer := strings.Index("({", inner); closer >= 0 {
			end := indexOutside(text, ")}"[closer])
			if end < 0 {
				break
			}
			inner, text = text[:end], text[end+1:]
		}
		out.WriteString(r.reference(inner))
	}
	return Unknown
}

func (r *reader) reference(inner string) string {
	if i := strings.IndexAny(inner, " \t"); i > 0 && !strings.ContainsAny(inner[:i], "$:") {
		return r.function(inner[:i], splitArguments(strings.TrimSpace(inner[i:])))
	}
	name, substitution, _ := strings.Cut(r.expand(inner), ":")
	value := r.value(name)
	old, replacement, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return value
	}
	if !strings.Contains(old, "%") {
		old, replacement = "%"+old, "%"+replacement
	}
	return substitute(old, replacement, value)
}

func (r *reader) value(name string) string {
	v, defined := r.variables[name]
	switch {
	case strings.Contains(name, Unknown):
		return Unknown
	case !defined:
		r.variable(name)
	case !v.simple:
		// A variable that refers to itself is empty there.
		r.variables[name] = variable{simple: true}
		defer func() { r.variables[name] = v }()
		return r.expand(v.text)
	}
	return v.text
}

// with gives variables a value for as long as do runs.
func (r *reader) with(values map[string]string, do func() string) string {
	for name, value := range values {
		defer r.restore(name)()
		r.variables[name] = variable{text: value, simple: true}
	}
	return do()
}

// restore returns a function that gives a variable the value that it has now.
func (r *reader) restore(name string) func() {
	old, defined := r.variables[name]
	return func() {
		if r.variables[name] = old; !defined {
			delete(r.variables, name)
		}
	}
}

// function runs one of make's functions. Those that expand only some of their arguments are here, and
// the rest in textFunction.
func (r *reader) function(name string, args []string) string {
	arg := func(i int) string {
		if i >= len(args) {
			return ""
		}
		return r.expand(args[i])
	}
	switch name {
	case "if":
		for _, m := range reference.FindAllStringSubmatch(args[0], -1) {
			r.noteTest(m[1])
		}
		switch test := strings.TrimSpace(arg(0)); {
		case strings.Contains(test, Unknown):
			r.doubt++
			defer func() { r.doubt-- }()
			return arg(1) + Unknown + " " + arg(2) + Unknown
		case test != "":
			return arg(1)
		}
		return arg(2)
	case "or", "and":
		last := ""
		for i := range args {
			if last = strings.TrimSpace(arg(i)); (last == "") == (name == "and") {
				break
			}
		}
		return last
	case "foreach":
		each := strings.TrimSpace(arg(0))
		return mapWords(arg(1), func(word string) string {
			return r.with(map[string]string{each: word}, func() string { return arg(2) })
		})
	case "call":
		values := map[string]string{}
		for i := range args {
			values[strconv.Itoa(i)] = arg(i)
		}
		return r.with(values, func() string { return r.expand(r.variables[strings.TrimSpace(values["0"])].text) })
	case "eval":
		at := r.at
		lines := logicalLines(at.File, r.expand(strings.Join(args, ",")))
		for i := range lines {
			lines[i].at = at
		}
		r.read(lines)
		return ""
	case "shell":
		return shellOutput(r.expand(strings.Join(args, ",")))
	case "error":
		if r.doubt == 0 {
			r.trace.Errors = append(r.trace.Errors, r.at)
		}
		return ""
	case "info", "warning":
		return ""
	}
	return r.textFunction(name, arg(0), arg(1), arg(2))
}

func (r *reader) textFunction(name, a, b, c string) string {
	switch name {
	case "subst":
		if len(b)*len(c) > 16*maxValue {
			return Unknown
		} else if a == "" {
			return c + b
		}
		return strings.ReplaceAll(c, a, b)
	case "patsubst":
		return substitute(strings.TrimSpace(a), strings.TrimSpace(b), c)
	case "sort":
		return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(a))), " ")
	case "strip":
		return strings.Join(strings.Fields(a), " ")
	case "findstring":
		if strings.Contains(b, a) {
			return a
		}
		return unknownIn(a + b)
	case "filter", "filter-out":
		patterns := strings.Fields(a)
		r.steps += len(patterns) * len(b) / (16 * bytesPerStep)
		if r.exhausted() {
			return Unknown
		}
		return mapWords(b, func(word string) string {
			if slices.ContainsFunc(patterns, func(p string) bool { _, ok := match(p, word); return ok }) == (name == "filter") {
				return word
			}
			return unknownIn(a + word)
		})
	case "firstword", "lastword":
		words := strings.Fields(a)
		if name == "lastword" {
			slices.Reverse(words)
		}
		return append(words, "")[0]
	case "addprefix":
		return mapWords(b, func(word string) string { return strings.TrimSpace(a) + word })
	case "addsuffix":
		return mapWords(b, func(word string) string { return word + strings.TrimSpace(a) })
	case "dir":
		return mapWords(a, func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return mapWords(a, path.Base)
	case "basename":
		return mapWords(a, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "abspath", "realpath":
		return mapWords(a, r.absolute)
	case "wildcard":
		return mapWords(a, r.wildcard)
	case "origin":
		if v, defined := r.variables[a]; !defined {
			return "undefined"
		} else if v.fixed {
			return "command line"
		}
	}
	return Unknown
}

func unknownIn(text string) string {
	if strings.Contains(text, Unknown) {
		return Unknown
	}
	return ""
}

func (r *reader) wildcard(pattern string) string {
	switch _, inside := r.inProject(pattern); {
	case strings.HasPrefix(pattern, ROCmRoot), strings.HasPrefix(pattern, "/opt/rocm"):
		return pattern
	case strings.Contains(pattern, "cuda") && !inside:
		return ""
	case !inside || strings.Contains(pattern, Unknown):
		return pattern + Unknown
	}
	return strings.Join(r.glob(pattern), " ")
}

func mapWords(text string, change func(string) string) string {
	var out []string
	size := 0
	for word := range strings.FieldsSeq(text) {
		if word = change(word); word != "" {
			out = append(out, word)
		}
		if size += len(word); size > maxValue {
			return Unknown
		}
	}
	return strings.Join(out, " ")
}

// match returns what the % of a pattern stands for.
func match(pattern, word string) (stem string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == word
	}
	stem, hasPrefix := strings.CutPrefix(word, prefix)
	stem, hasSuffix := strings.CutSuffix(stem, suffix)
	return stem, hasPrefix && hasSuffix
}

func substitute(pattern, replacement, text string) string {
	return mapWords(text, func(word string) string {
		if stem, ok := match(pattern, word); ok {
			return strings.Replace(replacement, "%", stem, 1)
		}
		return word
	})
}

// shellOutput answers the questions by which Makefiles find out which GPU toolchain is there.
func shellOutput(command string) string {
	command, _, _ = strings.Cut(command, "2>")
	switch strings.Join(strings.Fields(strings.Replace(command, "command -v", "which", 1)), " ") {
	case "which hipcc":
		return ROCmRoot + "/bin/hipcc"
	case "which nvcc", "which nvidia-smi":
		return ""
	case "uname", "uname -s":
		return "Linux"
	case "pwd":
		return "."
	}
	return Unknown
}
