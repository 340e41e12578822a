package capture

import (
	"bufio"
	"io"
	"strings"
	"unicode"
)

// expandPragmas copies the output of clang -E -dD without its macro definitions, and expands macros in loop
// pragmas such as "#pragma unroll TILE". clang expands those when it compiles, but not when it only
// preprocesses.
func expandPragmas(w io.Writer, r io.Reader) error {
	macros := map[string]string{}
	in, out := bufio.NewReader(r), bufio.NewWriter(w)
	// A removed definition leaves an empty line, which keeps the line numbers. Built-in definitions leave none.
	emptied := "\n"
	for {
		line, err := in.ReadString('\n')
		if strings.HasPrefix(line, "# ") {
			if emptied = "\n"; strings.Contains(line, ` "<`) {
				emptied = ""
			}
		} else if definition, found := strings.CutPrefix(line, "#define "); found {
			name, body, _ := strings.Cut(strings.TrimSpace(definition), " ")
			macros[name], line = body, emptied
		} else if name, found := strings.CutPrefix(line, "#undef "); found {
			delete(macros, strings.TrimSpace(name))
			line = emptied
		} else if hasPrefix(line, "#pragma unroll", "#pragma clang loop") {
			line = expand(line, macros, 0)
		}
		_, _ = out.WriteString(line) // Flush returns the error.
		if err == io.EOF {
			return out.Flush()
		} else if err != nil {
			return err
		}
	}
}

// expand replaces the macros in a text that take no arguments.
func expand(text string, macros map[string]string, depth int) string {
	const maxDepth = 8 // A macro may name itself.
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	var expanded strings.Builder
	for text != "" {
		length := max(1, len(text)-len(strings.TrimLeftFunc(text, inName)))
		word := text[:length]
		if body, isMacro := macros[word]; isMacro && depth < maxDepth {
			word = expand(body, macros, depth+1)
		}
		expanded.WriteString(word)
		text = text[length:]
	}
	return expanded.String()
}
