package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// withoutResult drops the "void " with which the demangled name of a template starts.
func withoutResult(name string) string { return strings.TrimPrefix(name, "void ") }

// longName is a kernel's name as its author would write it, with its parameters.
func longName(name string) string { return results.StableName(withoutResult(name)) }

// shortName is longName without the parameters.
func shortName(name string) string {
	name = longName(name)
	depth := 0
	for i := len(name) - 1; i > 0 && strings.HasSuffix(name, ")"); i-- {
		switch name[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return name[:i]
			}
		}
	}
	return name
}

// spellings returns the forms of a kernel's name that a pattern may match.
func spellings(name string) []string {
	return slices.Compact([]string{name, withoutResult(name), longName(name), shortName(name)})
}

// globMatches is path.Match, except that a star also matches a slash. A name also matches itself, so that
// it can be pasted with its brackets.
func globMatches(pattern, name string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")) // The plan has checked the pattern.
	return matches || pattern == name
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// patternsOf returns a function that gives the pattern for one of the kernels. It has the kernel's
// parameters only where overloads make them necessary.
func patternsOf(kernels map[string]results.KernelCost) func(name string) string {
	overloads := map[string]int{}
	for name := range kernels {
		overloads[shortName(name)]++
	}
	return func(name string) string {
		if overloads[shortName(name)] > 1 {
			return escapeGlob.Replace(longName(name))
		}
		return escapeGlob.Replace(shortName(name))
	}
}
