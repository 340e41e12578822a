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
	title string
	// message is called only for the few annotations that GitHub has room for.
	message func() string
	// at is relative to the repository.
	at results.Location
}

// Annotations writes a workflow command of GitHub Actions for each finding and each warning, at its
// source line where it has one. GitHub shows ten of each level, so the tenth counts the rest.
//
//   - error: whatever keeps the run from being green
//   - warning: new warnings, then failures and warnings that the baseline had too, and stale known entries
//   - notice: known failures, and kernels that got worse if no check warns of them
func Annotations(w io.Writer, run *results.Run) error {
	var errs, warnings, notices []annotation
	if unexplained(run) {
		errs = append(errs, annotation{title: "gfxmatrix", message: fixed(verdict(run).Text)})
	}
	var oldWarnings []annotation
	for _, w := range listedWarnings(run) {
		a := annotation{title: prose(w.Summary), at: inRepository(run.Project, w.Location), message: func() string {
			return warningGroup{GridWarning: w}.facts(run, 0).String()
		}}
		switch {
		case w.InBaseline:
			oldWarnings = append(oldWarnings, a)
		case w.Blocking:
			errs = append(errs, a)
		default:
			warnings = append(warnings, a)
		}
	}
	for _, f := range findingsOf(run) {
		a := annotation{title: f.Summary, at: inRepository(run.Project, f.failure.Location), message: func() string {
			// An annotation is read alone, so it repeats the notes that other reports list once.
			list := f.facts()
			list.addSome("note", f.cell.Notes)
			return list.String()
		}}
		switch {
		case f.Known:
			notices = append(notices, a)
		case f.stillFailing:
			warnings = append(warnings, a)
		default:
			errs = append(errs, a)
		}
	}
	for _, entry := range run.Known {
		if entry.Stale {
			warnings = append(warnings, annotation{title: "Stale known entry", message: fixed(prose(staleNote(entry)))})
		}
	}
	for _, f := range unusedBudgets(run) {
		warnings = append(warnings, annotation{title: "Unused entry of budgets", message: fixed(f.Text)})
	}
	if kernels := kernelChanges(run); len(kernels) > 0 && kernels[0].worse {
		worse := annotation{title: kernels[0].headline(), message: kernelFacts(kernels[0]).String}
		if warnsOfRegressions(run) {
			worse.message = fixed(regressionNote + "\n" + worse.message())
			warnings = slices.Insert(warnings, 0, worse)
		} else {
			notices = slices.Insert(notices, 0, worse)
		}
	}

	out := bufio.NewWriter(w)
	annotate(out, "error", errs)
	annotate(out, "warning", append(warnings, oldWarnings...))
	annotate(out, "notice", notices)
	return out.Flush()
}

func fixed(text string) func() string { return func() string { return text } }

// inRepository makes a location relative to the repository. It returns the zero value for a place
// outside, which GitHub could not show.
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
			message: fixed("GitHub shows no more annotations; see the summary. The next are:\n" + strings.Join(titles, "\n")),
		}
		list = list[:maxAnnotations]
	}
	for _, a := range list {
		message := escapeMessage.Replace(clip(a.message(), maxMessage))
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
