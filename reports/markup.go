package reports

import (
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

var (
	// token is a word, or something that a hint has put in backquotes.
	token = regexp.MustCompile("`[^`']+`\\S*|\\S+")
	// plainWord has nothing that Markdown or GitHub acts on.
	plainWord  = regexp.MustCompile(`^\(?[\pL\pN][\pL\pN.,'/+-]*[?…]?\)?[.,;:]?$|^\d\d:\d\d$`)
	linked     = regexp.MustCompile(`(?i)www\.|gh-\d`)
	quoted     = regexp.MustCompile("^`[^`]+`$")
	backquotes = regexp.MustCompile("`+")
)

// mdText is Markdown that shows a line as it is, anywhere but at the start of a block. Doubtful words
// go into code spans: GitHub makes links of addresses, @names and #numbers even when they are escaped.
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

// mdCode is a line in a code span.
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

// mdBlock is lines in a code block.
func mdBlock(language string, lines []string) string {
	text := quote(lines)
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// fenceFor is more backquotes than the text has in a row.
func fenceFor(text string, least int) string {
	for _, run := range backquotes.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// mdFolded is a code block that opens on a click. The title is ours, never a user's.
func mdFolded(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "<details><summary>" + title + "</summary>\n\n" + mdBlock("text", lines) + "\n</details>\n\n"
}

// mdRow is a line of a table. A bar ends a cell even inside a code span.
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

// mdFact is an item of a list.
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
