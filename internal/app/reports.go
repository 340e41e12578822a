package app

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/output/record"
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

// Formats lists the reports that `gfxmatrix report --format` can write.
var Formats = []Format{
	{"markdown", "report.md", reports.Markdown},
	{"annotations", "", reports.Annotations},
	{"junit", "junit.xml", reports.JUnit},
	{"html", "report.html", reports.HTML},
	{"support", "", reports.Support},
	{"badge", "", reports.Badge},
}

// saveReports writes the folder's reports. It goes on after an error.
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

// markOutdated is for a command that ended before it wrote results. It marks those of an earlier run in
// out as old, so that a green report of that run cannot be taken for this one's.
func markOutdated(out, command string) error {
	if _, err := os.Stat(filepath.Join(out, output.ResultsName)); err != nil {
		return nil
	}
	folder, err := output.Open(out)
	if err != nil {
		return nil // Another run is using the folder, or the results are another program's.
	}
	defer folder.Close()
	note := fmt.Sprintf("a later `gfxmatrix %s` stopped with an error before it had results, so these are out of date", command)
	if err := errors.Join(record.MarkOutdated(folder, note), saveReports(folder, folder.Previous)); err != nil {
		return fmt.Errorf("the earlier results in %s are out of date, but could not be marked so: %w", out, err)
	}
	return nil
}

// TellActions writes annotations to w, and the step summary to its file. Outside GitHub Actions it does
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
