package reports_test

import (
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	mdhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// rendered is Markdown as a reader of GitHub's flavour makes it, with raw HTML let through.
func rendered(t failer, markdown string) string {
	var out strings.Builder
	md := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(mdhtml.WithUnsafe()))
	if err := md.Convert([]byte(markdown), &out); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

// outline lists a page's elements, but for those that only mark up a text.
func outline(t failer, page string, inline ...string) (elements []string, text string) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatalf("%v", err)
	}
	var texts strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			texts.WriteString(node.Data)
		} else if !slices.Contains(inline, node.Data) {
			elements = append(elements, node.Data)
		}
	}
	return elements, texts.String()
}

var ownCommand = regexp.MustCompile(`^::(error|warning|notice) (file=[^:,]+,line=1,)?title=[^:,]+::`)

// checkText holds the reports of a run full of the text against those of one full of a plain word.
func checkText(t failer, text string) {
	run, plain := gridtest.Hostile(text), gridtest.Hostile("word")
	for name, r := range formats {
		got := draw(t, r, run)
		checkLines(t, name, got)
		switch want := draw(t, r, plain); name {
		case "summary.md", "bug-report.md":
			sameOutline(t, name, rendered(t, want), rendered(t, got), "code")
		case "report.html":
			sameOutline(t, name, want, got, "a")
		case "annotations.txt":
			if strings.Count(got, "\n") != strings.Count(want, "\n") {
				t.Fatalf("the number of annotations changed:\n%s", got)
			}
		case "junit.xml":
			var suites junitSuites
			if err := xml.Unmarshal([]byte(got), &suites); err != nil || len(suites.cases()) != len(run.Cells) {
				t.Fatalf("the XML is broken: %v\n%s", err, got)
			}
		}
	}
}

func checkLines(t failer, name, report string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(report, "\n"), "\n") {
		control := strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
		switch {
		case control || !utf8.ValidString(line):
			t.Fatalf("%s has a control character or bad UTF-8: %q", name, line)
		case strings.Contains(line, "##["):
			t.Fatalf("%s has a command inside a line: %q", name, line)
		case name == "annotations.txt" && !ownCommand.MatchString(line):
			t.Fatalf("this is not an annotation of ours: %q", line)
		case name != "annotations.txt" && strings.HasPrefix(strings.TrimSpace(line), "::"):
			t.Fatalf("%s has a workflow command: %q", name, line)
		}
	}
}

func sameOutline(t failer, name, want, got string, inline ...string) {
	wanted, _ := outline(t, want, inline...)
	elements, _ := outline(t, got, inline...)
	if !slices.Equal(wanted, elements) {
		t.Fatalf("the text changed the elements of %s from\n%q to\n%q", name, wanted, elements)
	}
}

func TestMarkupStaysText(t *testing.T) {
	checkText(t, gridtest.Markup)

	const sample = "<b class=planted>x</b> | [planted](https://planted.example)"
	run := gridtest.Hostile(gridtest.Markup)
	_, summary := outline(t, rendered(t, draw(t, reports.Markdown, run)))
	_, page := outline(t, draw(t, reports.HTML, run))
	for _, shown := range []string{summary, page, draw(t, terminal, run), draw(t, reports.Annotations, run)} {
		wantAll(t, shown, sample)
	}
}

func TestAnyMixOfMarkupStaysText(t *testing.T) {
	pieces := []string{
		" ", " ", "\n", "\r", "`", "``", "```", "\\", "|", "*", "_", "~~", "(", ")", "[", "](x)", "<b>", "<!--", "-->", "&", "'", "\"",
		"#", "##", ":", "::", ".", ",", "%0A", "a", "1", "www.", "x.org", "http://", "@", "\x1b", "\x1b[0m", "\u200b", "\xff", "</script>",
	}
	rapid.Check(t, func(t *rapid.T) {
		mix := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12).Draw(t, "pieces"), "")
		// A letter keeps the text from being empty, which reports leave out.
		checkText(t, rapid.SampledFrom([]string{"z " + mix, mix + "\nz"}).Draw(t, "text"))
	})
}

func TestOnlyOurColoursReachATerminal(t *testing.T) {
	coloured := draw(t, func(w io.Writer, run *results.Run) error {
		return reports.Terminal(w, run, reports.TerminalOptions{Color: true, Folder: gridtest.Markup})
	}, gridtest.Hostile(gridtest.Markup))
	checkLines(t, "terminal.txt", regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""))
}

func TestPageLinksStayInTheOutputFolder(t *testing.T) {
	for log, want := range map[string]string{
		"logs/a b#1?.log":     `href="./logs/a%20b%231%3F.log"`,
		"javascript:alert(1)": `href="./javascript:alert%281%29"`,
		"https://x.example/":  "",
		"../secret":           "",
		"/etc/passwd":         "",
	} {
		run := gridtest.Run("gfx90a\n6.2 fail")
		run.Cells[0].Log = log
		if got := regexp.MustCompile(`href="[^"]*"`).FindString(draw(t, reports.HTML, run)); got != want {
			t.Errorf("the link to %q is %q, want %q", log, got, want)
		}
	}
}
