package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// sizeLimit is the size at which GitHub refuses a text.
type sizeLimit struct {
	// bytes stays a little below the limit, to leave room for the heading and for a link.
	bytes int
	name  string
}

var (
	summaryLimit = sizeLimit{1_000_000, "1 MiB"}
	commentLimit = sizeLimit{62_000, "65,536 characters"}
)

// need says how much a piece of a document is needed. Those with a higher value are left out first.
type need int

const (
	needFrame need = iota
	needLeading
	needAttentionLine
	needLeadingExcerpt
	needLine
	needItem
	needExcerpt
)

// piece is a part of a document. Its text is made only if there may be room for it.
type piece struct {
	need need
	// noun is what the piece counts as when it is left out.
	noun string
	text func() string
}

// document is Markdown that can be shortened to fit a limit.
type document []piece

func (d *document) add(n need, noun string, text func() string) {
	*d = append(*d, piece{n, noun, text})
}

func (d *document) addFrame(text string) {
	d.add(needFrame, "heading", func() string { return text })
}

// fit takes the most needed pieces until one is too large, and returns them in the document's order.
func (d document) fit(limit sizeLimit) string {
	room := limit.bytes
	order := make([]int, len(d))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(d[a].need, d[b].need) })

	texts := make([]string, len(d))
	for taken, i := range order {
		text := d[i].text()
		if room -= len(text); room < 0 {
			return d.omissions(order[taken:], limit) + strings.Join(texts, "")
		}
		texts[i] = text
	}
	return strings.Join(texts, "")
}

// omissions says what a shortened document leaves out.
func (d document) omissions(leftOut []int, limit sizeLimit) string {
	var nouns []string
	counts := map[string]int{}
	for _, i := range leftOut {
		if counts[d[i].noun]++; counts[d[i].noun] == 1 {
			nouns = append(nouns, d[i].noun)
		}
	}
	for i, noun := range nouns {
		nouns[i] = words.Count(counts[noun], noun)
	}
	return "> This report is shortened to fit GitHub's limit of " + limit.name + ": it leaves out " + words.List(nouns, len(nouns)) +
		". The HTML report has them all.\n\n"
}
