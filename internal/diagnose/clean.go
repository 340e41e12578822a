package diagnose

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
	stamp = `(?:\d{4}[-/]\d\d[-/]\d\d[T ])?` + clock + `(?:Z| ?[+-]\d\d:?\d\d| UTC)?`
)

// ciPrefixes are what CI systems and wrappers put before a tool's own line. They stack.
// Each is tried only on a line that starts with one of its bytes and holds its text.
var ciPrefixes = []struct {
	first, holds string
	pattern      *regexp.Regexp
}{
	{digits, ":", regexp.MustCompile(`^` + stamp + `(?: \d\d[OE]\+?)?(?:[ \t]|$)`)},
	{"[", ":", regexp.MustCompile(`^\[` + stamp + `\]:?(?: |$)`)},
	{"[", ".", regexp.MustCompile(`^\[ *\d+(?:\.\d+)?s\](?: |$)|^\[ *\d+\.\d+\](?: |$)`)},
	{"JFMASOND", ":", regexp.MustCompile(`^[A-Z][a-z][a-z] [ \d]\d ` + clock + `(?: |$)`)},
	{"", "Z ", regexp.MustCompile(`^[^\t]{1,100}\t[^\t]{1,100}\t\x{FEFF}?` + stamp + ` `)}, // gh run view --log
	{"#", "", regexp.MustCompile(`^#\d+ \d+\.\d+(?: |$)|^##\[[a-z]+\]`)},                   // BuildKit, GitHub
	{digits, ".", regexp.MustCompile(`^\d+\.\d+(?:[ \t]|$)`)},                              // BuildKit's summary
	{digits, "|", regexp.MustCompile(`^\d+ *: [ ┆]*\[[\d.hms]+\] \|(?: |$)`)},              // Dagger
	{digits, "", regexp.MustCompile(`^\d{1,4}(?:: |>)`)},                                   // ctest -V, MSBuild
	{":", "", regexp.MustCompile(`^::error[^:]*::`)},
	{"S", "#", regexp.MustCompile(`^Step #\d+(?: - "[^"]*")?:(?: |$)`)},                                           // Cloud Build
	{" ", "> ", regexp.MustCompile(`^ +>> \d+ {2,}|^ {7}> `)},                                                     // Spack, the end of a Nix log
	{"", "> ", regexp.MustCompile(`^[a-z][\w.+-]{0,60}> `)},                                                       // Nix
	{"[", "]", regexp.MustCompile(`^\[(?:build|cmake|ctest|(?:roc|hip)\w+|[\w-]+ (?:configure|build))\](?: |$)`)}, // VS Code, TheRock
	{"n", "", regexp.MustCompile(`^npm (?:ERR!|error)(?: |$)`)},
	{"\xe2|", "", regexp.MustCompile(`^[┃│|] `)}, // Dagger, BitBake
}

const digits = "0123456789"

// clean makes a line printable UTF-8 and takes off the prefixes. It keeps the indentation.
func clean(raw []byte) string {
	text := string(raw)
	for _, b := range raw {
		if b >= 0x7f {
			text = strings.Map(printable, strings.ToValidUTF8(text, "\uFFFD"))
			break
		}
	}
	for range 4 {
		n := prefixLength(text)
		if n == 0 {
			break
		}
		text = text[n:]
	}
	return strings.TrimRight(text, " \t")
}

func printable(r rune) rune {
	if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) || r == '\uFEFF' {
		return -1
	}
	return r
}

func prefixLength(text string) int {
	if text == "" {
		return 0
	}
	head := text[:min(len(text), 256)]
	for _, p := range ciPrefixes {
		if p.first != "" && strings.IndexByte(p.first, head[0]) < 0 || !strings.Contains(head, p.holds) {
			continue
		}
		if m := p.pattern.FindStringIndex(head); m != nil {
			return m[1]
		}
	}
	return 0
}

// shorten cuts text to about limit bytes, keeping what starts at the offset focus.
func shorten(text string, focus, limit int) string {
	if len(text) <= limit {
		return text
	}
	start := 0
	if focus > limit/2 {
		start = min(focus-limit/4, len(text)-limit)
	}
	end := start + limit
	for start < end && !utf8.RuneStart(text[start]) {
		start++
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	short := text[start:end]
	if start > 0 {
		short = "…" + short
	}
	if end < len(text) {
		short += "…"
	}
	return short
}

func indentation(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
