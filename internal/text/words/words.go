// Package words puts numbers, lists and untrusted text into a form that people can read.
package words

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Count is "1 cell" or "3 cells", for a noun whose plural takes an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List is "a, b and c". It names at most limit items, and counts the rest.
func List(items []string, limit int) string {
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n <= limit:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	default:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), n-limit)
	}
}

// Duration is "0.4s", "41s" or "2m5s".
func Duration(seconds float64) string {
	if seconds < 9.95 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// Text drops colours and other terminal sequences, and replaces whatever else could move the cursor,
// reorder the text around it, break an XML file or command a CI runner from the middle of a line.
// It keeps tabs and line breaks.
func Text(s string) string {
	s = strings.ToValidUTF8(s, string(unicode.ReplacementChar))
	lines := strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
	for i, line := range lines {
		// Line by line, so that a sequence that never ends cannot swallow the rest of a log.
		if strings.ContainsRune(line, ansi.ESC) {
			lines[i] = ansi.Strip(line)
		}
	}
	return inlineCommands.Replace(strings.Map(harmless, strings.Join(lines, "\n")))
}

// inlineCommands are those that the runners of GitHub and Azure obey anywhere in a line.
var inlineCommands = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

func harmless(r rune) rune {
	switch {
	case r == '\n' || r == '\t' || ' ' <= r && r <= '~':
		return r
	case r == '\r' || r == '\u2028' || r == '\u2029':
		return '\n'
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
		return unicode.ReplacementChar
	case unicode.Is(unicode.Cf, r):
		return -1 // invisible, so it could only disguise what stands around it
	default:
		return r
	}
}

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// Line is Text on one line.
func Line(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '#' }) {
		return strings.TrimSpace(s) // A fast path: nearly every text is plain, and a large report has a million.
	}
	return strings.TrimSpace(oneLine.Replace(Text(s)))
}

// Cut shortens s to width columns, ending it with an ellipsis.
func Cut(s string, width int) string {
	if len(s) <= width {
		return s
	}
	return ansi.Truncate(s, width, "…")
}

// CutName shortens s to width columns in its middle, since long names tend to differ at their end.
func CutName(s string, width int) string {
	full := ansi.StringWidth(s)
	if full <= width {
		return s
	}
	tail := ansi.TruncateLeft(s, full-width/2+1, "")
	return Cut(s, width-ansi.StringWidth(tail)) + tail
}

// word is a run of text without spaces. A command in backquotes counts as one.
var word = regexp.MustCompile("(?:`[^`']{1,60}`|\\S)+")

// Wrap breaks a line at spaces. It breaks a word only when that is wider than a whole line.
func Wrap(s string, width int) []string {
	if ansi.StringWidth(s) <= width {
		return []string{s}
	}
	var lines []string
	used := width
	for _, w := range word.FindAllString(s, -1) {
		size := ansi.StringWidth(w)
		if used+1+size <= width {
			lines[len(lines)-1] += " " + w
			used += 1 + size
			continue
		}
		lines = append(lines, strings.Split(ansi.Hardwrap(w, width, true), "\n")...)
		used = ansi.StringWidth(lines[len(lines)-1])
	}
	return lines
}

// NoCommand keeps a line of Text from starting with "::", which GitHub takes for a workflow command.
func NoCommand(line string) string {
	if strings.Contains(line, ":") && strings.HasPrefix(strings.TrimSpace(ansi.Strip(line)), "::") {
		return strings.Replace(line, ":", `\:`, 1)
	}
	return line
}
