package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// diagnostic is a compiler's error or warning, with the lines around it that belong to it.
type diagnostic struct {
	// place is where the compiler points. It is nil for a message from the backend or the driver.
	place   *results.Location
	message string
	// quoted is the line of source that the compiler shows.
	quoted string
	// notes holds the text of each note, and noteLines the first of them with their positions.
	notes, noteLines []string
	// callers are the template instantiations and calls that led to place, the innermost first.
	callers []results.Location
	// includers are the #include lines that led to place, the innermost first. A compiler prints them
	// only when they differ from those of its previous message.
	includers []results.Location
}

// These bound what a failure keeps of a diagnostic.
const (
	maxNotes         = 4
	maxCommandLength = 2000
)

var (
	positionedLine = regexp.MustCompile(`^(?:In file included from |from )?((?:[A-Za-z]:)?[^:]+):(\d+)(?::(\d+))?[:,] *(.*)`)
	callerNote     = regexp.MustCompile(`(?:requested|required|needed) (?:from )?here|^note: (?:in call to|called by|in expansion of|in instantiation of|while substituting)|^(?:recursively )?required (?:from|by)`)
	// libraryFile matches the headers of ROCm, of the compiler and of installed packages.
	libraryFile = regexp.MustCompile(`^/(?:usr|opt)/(?:.*/)?include/|/rocm(?:-[\d.]+)?/include/|/(?:site|dist)-packages/|/lib/clang/\d`)
)

// readDiagnostic reads the message on the window's line.
func readDiagnostic(w window) diagnostic {
	var d diagnostic
	d.place, d.message = parseDiagnostic(w.text(0))
	if d.place != nil && strings.HasPrefix(d.place.File, "<") {
		d.place = nil
	}
	d.readLeadIn(w)
	for i := 1; w.has(i) && (w.line(i).kind == 0 || w.is(i, underDiagnostic|caret|leadIn)); i++ {
		text := w.text(i)
		if i == 1 && (w.is(1, underDiagnostic) && !strings.Contains(text, ": note: ") || w.is(2, caret)) {
			d.quoted = strings.TrimLeft(text, "0123456789 |")
		}
		if !w.is(i, underDiagnostic) {
			continue
		}
		if at, note := splitPosition(text); at != nil && strings.HasPrefix(note, "note: ") {
			if len(d.noteLines) < maxNotes {
				d.noteLines = append(d.noteLines, shorten(text, 0, 2*excerptWidth))
			}
			if d.notes = append(d.notes, note); callerNote.MatchString(note) {
				d.callers = append(d.callers, *at)
			}
		}
	}
	return d
}

// readLeadIn reads the lines above a message: clang's and GCC's includes, and GCC's instantiations.
func (d *diagnostic) readLeadIn(w window) {
	first := 0
	for w.is(first-1, leadIn) || w.is(first-1, underDiagnostic) && w.quotesCaller(first-1) {
		first--
	}
	innermostFirst := false // GCC's order
	for i := first; i < 0; i++ {
		text := w.text(i)
		switch at, rest := splitPosition(text); {
		case at == nil:
		case hasAnyPrefix(text, "In file included from ", "from "):
			d.includers = append(d.includers, *at)
			innermostFirst = innermostFirst || strings.HasPrefix(text, "from ")
		case callerNote.MatchString(rest):
			d.callers = append(d.callers, *at)
		}
	}
	if !innermostFirst {
		slices.Reverse(d.includers)
	}
}

// quotesCaller reports whether a line is the source that GCC 14 shows under "required from here".
func (w window) quotesCaller(distance int) bool {
	return strings.HasSuffix(w.text(distance-1), "required from here") || strings.HasSuffix(w.text(distance-2), "required from here")
}

// splitPosition splits a line such as "a.hip:3:1: note: here". The position is nil if it has none.
func splitPosition(text string) (*results.Location, string) {
	m := positionedLine.FindStringSubmatch(text)
	if m == nil {
		return nil, text
	}
	return newLocation(m[1], m[2], m[3]), m[4]
}

// detail is the text below the message that a hint may depend on.
func (d *diagnostic) detail() string {
	return shorten(d.quoted, 0, excerptWidth) + "\n" + strings.Join(d.noteLines, "\n")
}

// commandAbove returns the compiler's command if the log shows it right above the window's message.
func commandAbove(w window) string {
	above := -1
	for w.is(above, leadIn) {
		above--
	}
	if text := w.text(above); isCompilerCommand(text) {
		return shorten(text, len(text), maxCommandLength)
	}
	return ""
}

func (d *diagnostic) inLibrary() bool { return d.place != nil && libraryFile.MatchString(d.place.File) }

// trail lists the places that led to the message, the nearest first.
func (d *diagnostic) trail() []results.Location { return slices.Concat(d.callers, d.includers) }

// usersLine is the nearest place that led to the message and is in no library, or nil.
func (d *diagnostic) usersLine() *results.Location {
	if !d.inLibrary() {
		return d.place
	}
	for _, at := range d.trail() {
		if !libraryFile.MatchString(at.File) {
			return &at
		}
	}
	return nil
}
