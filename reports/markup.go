package reports

import (
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

var (
	// token matches a word, or a text that a hint has put in backquotes.
	token = regexp.MustCompile("`[^`']+`\\S*|\\S+")
	// plainWord matches a word with nothing that Markdown or GitHub acts on.
	plainWord  = regexp.MustCompile(`^\(?[\pL\pN][\pL\pN.,'/+-]*[?…]?\)?[.,;:]?$|^\d\d:\d\d$`)
	linked     = regexp.MustCompile(`(?i)www\.|gh-\d`)
	quoted     = regexp.MustCompile("^`[^`]+`$")
	backquotes = regexp.MustCompile("`+")
)

// mdText escapes a line for use anywhere but at the start of a block. It puts each word that could be markup
// into a code span, because GitHub makes links of addresses, @names and #numbers even after a backslash.
func mdText(line string) string {
	return token.ReplaceAllStringFunc(words.Line(line), func(word string) string {
		if plainWord.MatchString(word) && !linked.MatchString(word) {
			return word
		}
		body := strings.TrimRight(strings.TrimPrefix(word, "("), ").,;:")
		before, after, _ := strings.Cut(word, body)
		switch {
		case quoted.MatchString(body):
			return before + body + after
		case body == "" || strings.Contains(body, "("):
			return mdCode(word)
		default:
			return before + mdCode(body) + after
		}
	})
}

// mdCode puts a line in a code span.
func mdCode(line string) string {
	line = words.Line(line)
	if line == "" {
		return ""
	}
	fence := fenceFor(line, 1)
	if len(fence) > 1 {
		line = " " + line + " "
	}
	return fence + line + fence
}

// mdBlock puts lines in a code block.
func mdBlock(language string, lines []string) string {
	text := quote(lines)
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// fenceFor returns a row of backquotes that is longer than any in the text.
func fenceFor(text string, minimum int) string {
	for _, run := range backquotes.FindAllString(text, -1) {
		minimum = max(minimum, len(run)+1)
	}
	return strings.Repeat("`", minimum)
}

// mdFolded returns a code block that opens on a click. It does not escape the title.
func mdFolded(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "<details><summary>" + title + "</summary>\n\n" + mdBlock("text", lines) + "\n</details>\n\n"
}

// mdRow returns a line of a table. It escapes bars, which end a cell even inside a code span.
func mdRow(cells []string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

// mdHeader begins a table.
func mdHeader(titles []string) string {
	return mdRow(mdTexts(titles)) + strings.Repeat("|---", len(titles)) + "|\n"
}

func mdTexts(lines []string) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = mdText(prose(line))
	}
	return texts
}

// mdFact returns a fact as an item of a list.
func mdFact(f fact) string {
	text := mdCode(f.Text)
	if f.Kind == sentence {
		text = mdText(f.Text)
	}
	return "- **" + strings.ReplaceAll(f.Label, "*", `\*`) + ":** " + text + "\n"
}

func mdFacts(list facts) string {
	var text strings.Builder
	for _, f := range list {
		text.WriteString(mdFact(f))
	}
	return text.String() + "\n"
}
