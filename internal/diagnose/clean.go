package diagnose

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?`
	stamp = `(?:\d{4}[-/]\d\d[-/]\d\d[T ])?` + clock + `(?:Z| ?[+-]\d\d:?\d\d| UTC)?`
)

// ciPrefix is what CI systems and wrappers put before a tool's own line. Several may stack.
var ciPrefix = `\A(?:` + strings.Join([]string{
	`\x{FEFF}?` + stamp + `(?: \d\d[OE]\+?)?(?:[ \t]|$)`,
	`(?:\[` + stamp + `\]:?|[A-Z][a-z][a-z] [ \d]\d ` + clock + `|\[ *\d+(?:s|\.\d+s?)\])(?: |$)`,
	`(?:#\d+ )?\d+\.\d+(?:[ \t]|$)`,                                              // BuildKit
	`##\[[a-z]+\]|::error[^:]*::`,                                                // GitHub
	`\d+ *: [ ┆]*\[[\d.hms]+\] \|(?: |$)`,                                        // Dagger
	`\d{1,4}(?:: |>)`,                                                            // ctest -V, MSBuild
	`Step #\d+(?: - "[^"]*")?:(?: |$)`,                                           // Cloud Build
	` +>> \d+ {2,}| {7}> |[a-z][\w.+-]{0,40}> `,                                  // Spack, Nix
	`\[(?:build|cmake|ctest|(?:roc|hip)\w+|[\w-]+ (?:configure|build))\](?: |$)`, // VS Code, TheRock
	`\[(?:rank|default)\d+\]: ?`,                                                 // torchrun
	`npm (?:ERR!|error)(?: |$)|┃ |│ |(?:# )?\| `,
}, "|") + `)`

// withoutPrefixes keeps the line's own indentation.
func (m *matchers) withoutPrefixes(text []byte) []byte {
	// gh run view --log writes the job and the step before the time.
	if dated := len("2006-01-02T15:04:05"); len(text) > dated && bytes.IndexByte(text, '\t') > 0 {
		if fields := bytes.SplitN(text, []byte("\t"), 3); len(fields) == 3 && m.prefix.Prefix(fields[2]) > dated {
			text = fields[2]
		}
	}
	for range 4 {
		n := m.prefix.Prefix(text)
		if text = text[n:]; n == 0 {
			break
		}
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// printable makes bytes valid UTF-8 with no characters that could disturb a terminal or a page.
func printable(raw []byte) string {
	if !slices.ContainsFunc(raw, func(b byte) bool { return b >= 0x7f }) {
		return string(raw)
	}
	return strings.Map(func(r rune) rune {
		if r >= 0x7f && (unicode.In(r, unicode.Cc, unicode.Bidi_Control) || r == '\uFEFF') {
			return -1
		}
		return r
	}, strings.ToValidUTF8(string(raw), "\uFFFD"))
}

// shorten cuts text to about limit bytes, keeping what is around the offset focus.
func shorten(text string, focus, limit int) string {
	if len(text) <= limit {
		return text
	}
	start := 0
	if focus > limit*3/4 {
		start = min(focus-limit/2, len(text)-limit)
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
