package ir

import (
	"iter"
	"strconv"
	"strings"
)

// skip returns the index after the byte at i. A quoted string or a bracketed group counts as one byte.
func skip(s string, i int) int {
	depth := 0
	for ; i < len(s); i++ {
		switch s[i] {
		case '"':
			// LLVM writes a quote inside a string as \22, so the next one ends the string.
			length := strings.IndexByte(s[i+1:], '"')
			if length < 0 {
				return len(s)
			}
			i += length + 1
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return len(s)
}

// cut is strings.Cut for a separator outside all quotes and brackets.
func cut(s string, separator byte) (before, after string) {
	for i := 0; i < len(s); i = skip(s, i) {
		if s[i] == separator {
			return s[:i], strings.TrimLeft(s[i+1:], " \n")
		}
	}
	return s, ""
}

// split is strings.Split for a separator outside all quotes and brackets.
func split(s string, separator byte) []string {
	var parts []string
	for s = strings.TrimSpace(s); s != ""; {
		var part string
		part, s = cut(s, separator)
		parts = append(parts, part)
	}
	return parts
}

// inside returns the content of the bracketed group at the start of s.
func inside(s string) string {
	if end := skip(s, 0); end >= 2 {
		return strings.TrimSpace(s[1 : end-1])
	}
	return ""
}

// nameAt returns the name at the start of s, with its sigil, such as %3, @"a b" or !dbg.
func nameAt(s string) string {
	if len(s) > 1 && s[1] == '"' {
		return s[:skip(s, 1)]
	}
	end := min(1, len(s))
	for end < len(s) && isNameByte(s[end]) {
		end++
	}
	return s[:end]
}

func isNameByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == '_' || b == '.' || b == '$' || b == '-'
}

// Names yields each name in a text that starts with one of the sigils, and its position. It skips strings.
func Names(text, sigils string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var wanted [256]bool
		for _, sigil := range []byte(sigils) {
			wanted[sigil] = true
		}
		for i := 0; i < len(text); {
			switch {
			case text[i] == '"':
				i = skip(text, i)
			case wanted[text[i]]:
				name := nameAt(text[i:])
				if !yield(i, name) {
					return
				}
				i += len(name)
			default:
				i++
			}
		}
	}
}

// Unquote removes the quotes around a string or a name, and decodes its escapes.
func Unquote(s string) string {
	s = strings.Trim(s, `"`)
	var text strings.Builder
	for {
		before, after, escaped := strings.Cut(s, `\`)
		text.WriteString(before)
		if !escaped {
			return text.String()
		}
		if b, err := strconv.ParseUint(after[:min(2, len(after))], 16, 8); err == nil && len(after) >= 2 {
			text.WriteByte(byte(b))
			s = after[2:]
		} else {
			text.WriteByte('\\')
			s = strings.TrimPrefix(after, `\`)
		}
	}
}

// Symbol returns the linker's name for a global's name: without the @ and without quotes.
func Symbol(name string) string { return Unquote(strings.TrimPrefix(name, "@")) }

// cutType finds the first type in a text, and returns it with the text after it. It skips the keywords
// and attributes before the type.
func cutType(s string) (typ, rest string) {
	for s != "" {
		if typ, s = cut(s, ' '); !isType(typ) {
			continue
		}
		if strings.HasPrefix(s, "addrspace(") {
			space, after := cut(s, ' ')
			return typ + " " + space, after
		}
		return typ, s
	}
	return "", ""
}

func isType(word string) bool {
	switch word = strings.TrimRight(word, "*"); word {
	case "":
		return false
	case "ptr", "void", "label", "token", "metadata":
		return true
	}
	return strings.IndexByte("%<[{", word[0]) >= 0 || Bits(word) > 0 || floatBits(word) > 0
}

// Bits returns the width of an integer type, and 0 for any other type.
func Bits(typ string) int {
	if len(typ) < 2 || typ[0] != 'i' || typ[1] < '1' || typ[1] > '9' {
		return 0
	}
	bits, err := strconv.ParseUint(typ[1:], 10, 24)
	if err != nil {
		return 0
	}
	return int(bits)
}

func floatBits(typ string) int {
	switch typ {
	case "half", "bfloat":
		return 16
	case "float":
		return 32
	case "double":
		return 64
	case "x86_fp80":
		return 80
	case "fp128", "ppc_fp128":
		return 128
	}
	return 0
}
