package reports

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// GitHub's limits: annotations of each level in a step, and the bytes of a title and a message.
const (
	maxAnnotations = 10
	maxTitle       = 255
	maxMessage     = 4096
)

type annotation struct {
	title, message string
	// at is relative to the repository.
	at results.Location
}

// Annotations writes a workflow command of GitHub Actions for each finding, on its source line where
// it has one. What keeps the run from being green is an error, an old failure or a stale known entry
// a warning, and a known failure or a list of kernels that got worse a notice.
// The tenth of a level counts those that GitHub has no room for.
func Annotations(w io.Writer, run *results.Run) error {
	var errs, warnings, notices []annotation
	if unexplained(run) {
		errs = append(errs, annotation{title: "gfxmatrix", message: verdict(run).Text})
	}
	for _, f := range findingsOf(run) {
		// An annotation is read alone, so it repeats the notes that other reports list once.
		list := f.facts()
		list.addSome("note", f.example.Notes)
		a := annotation{title: f.Summary, message: list.String(), at: inRepository(run.Project, f.example.Location)}
		switch {
		case f.example.Status == results.Known:
			notices = append(notices, a)
		case f.stillFailing:
			warnings = append(warnings, a)
		default:
			errs = append(errs, a)
		}
	}
	for _, entry := range run.Known {
		if entry.Stale {
			warnings = append(warnings, annotation{title: "Stale known entry", message: prose(staleNote(entry))})
		}
	}
	if worse, count := worseKernels(run); count > 0 {
		notices = slices.Insert(notices, 0, annotation{title: words.Count(count, "kernel") + " got worse", message: worse.String()})
	}

	out := bufio.NewWriter(w)
	annotate(out, "error", errs)
	annotate(out, "warning", warnings)
	annotate(out, "notice", notices)
	return out.Flush()
}

// inRepository is empty for a place outside it, which GitHub could not show.
func inRepository(project string, at *results.Location) results.Location {
	if at == nil || at.File == "" || path.IsAbs(at.File) {
		return results.Location{}
	}
	file := path.Join(project, at.File)
	if !fs.ValidPath(file) || words.Line(file) != file {
		return results.Location{}
	}
	return results.Location{File: file, Line: at.Line, Column: at.Column}
}

func annotate(out *bufio.Writer, level string, list []annotation) {
	if len(list) > maxAnnotations {
		rest := list[maxAnnotations-1:]
		var titles []string
		for _, a := range rest[:min(len(rest), maxAnnotations)] {
			titles = append(titles, a.title)
		}
		rest[0] = annotation{
			title:   fmt.Sprintf("%d more of this level", len(rest)),
			message: "GitHub shows no more annotations; see the summary. The next are:\n" + strings.Join(titles, "\n"),
		}
		list = list[:maxAnnotations]
	}
	for _, a := range list {
		message := escapeMessage.Replace(clip(a.message, maxMessage))
		fmt.Fprintf(out, "::%s %s::%s\n", level, a.properties(), message)
	}
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (a annotation) properties() string {
	var list []string
	if a.at.File != "" {
		list = append(list, "file="+escapeProperty.Replace(a.at.File))
	}
	if a.at.Line > 0 {
		list = append(list, "line="+strconv.Itoa(a.at.Line))
	}
	if a.at.Line > 0 && a.at.Column > 0 {
		list = append(list, "col="+strconv.Itoa(a.at.Column))
	}
	list = append(list, "title="+escapeProperty.Replace(clip(a.title, maxTitle)))
	return strings.Join(list, ",")
}

// clip shortens text to at most size bytes.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size-len("…")], "") + "…"
}
