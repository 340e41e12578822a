package app

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
)

const bugReportName = "bug-report.md"

// Format is a report besides the terminal's.
type Format struct {
	Name string
	// file is its name in the output folder; empty if it is not kept there.
	file  string
	Write func(io.Writer, *results.Run) error
}

// Formats lists those reports.
var Formats = []Format{
	{"markdown", "report.md", reports.Markdown},
	{"annotations", "", reports.Annotations},
	{"junit", "junit.xml", reports.JUnit},
	{"html", "report.html", reports.HTML},
	{"support", "", reports.Support},
	{"badge", "", reports.Badge},
}

// saveReports writes as many as it can.
func saveReports(folder *output.Folder, run *results.Run) error {
	var failed error
	save := func(name string, write func(io.Writer) error) {
		failed = errors.Join(failed, saveReport(folder, name, write))
	}
	for _, format := range Formats {
		if format.file != "" {
			save(format.file, func(w io.Writer) error { return format.Write(w, run) })
		}
	}
	for _, reproducer := range run.Reproducers {
		save(path.Join(reproducer.Folder, bugReportName), func(w io.Writer) error { return reports.BugReport(w, run, reproducer) })
	}
	return failed
}

// saveReport streams a report into the folder, since that of a large run has tens of megabytes.
func saveReport(folder *output.Folder, name string, write func(io.Writer) error) error {
	r, w := io.Pipe()
	var writing sync.WaitGroup
	writing.Go(func() { w.CloseWithError(write(w)) })
	_, err := folder.Save(name, r, 0o644)
	r.Close()
	writing.Wait()
	return err
}

// filesOf names the logs, artifacts and reproducers that results refer to.
func filesOf(run *results.Run) []string {
	var names []string
	for i := range run.Cells {
		for _, name := range cellFiles(&run.Cells[i]) {
			names = append(names, *name)
		}
	}
	for _, reproducer := range run.Reproducers {
		for _, name := range reproducer.Files {
			names = append(names, path.Join(reproducer.Folder, name))
		}
	}
	return names
}

// cellFiles points at each path in a cell.
func cellFiles(cell *results.Cell) []*string {
	names := []*string{&cell.Log}
	for i := range cell.Attempts {
		names = append(names, &cell.Attempts[i].Log)
	}
	for i := range cell.Artifacts {
		names = append(names, &cell.Artifacts[i])
	}
	return slices.DeleteFunc(names, func(name *string) bool { return *name == "" })
}

// TellActions gives GitHub Actions the annotations, on w, and the step summary. Elsewhere it does
// nothing.
func TellActions(w io.Writer, run *results.Run) error {
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		if err := reports.Annotations(w, run); err != nil {
			return err
		}
	}
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	summary, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		err = errors.Join(reports.Markdown(summary, run), summary.Close())
	}
	if err != nil {
		return fmt.Errorf("write the step summary: %w", err)
	}
	return nil
}
