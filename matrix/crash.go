package matrix

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/gfxmatrix/gfxmatrix/internal/crash"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// keepCrash names the file that crashed the compiler and, for the first cell with this signature,
// keeps a reproducer.
func (r *run) keepCrash(ctx context.Context, row *row, a *attempt, cell *results.Cell) {
	var suspects []crash.Suspect
	for a.has("crash", strconv.Itoa(len(suspects))) {
		suspect, err := crash.Read(a.path("crash", strconv.Itoa(len(suspects))))
		if err != nil {
			break
		}
		suspects = append(suspects, suspect)
	}
	if cell.Location == nil && len(suspects) == 1 {
		cell.Location = r.locate(results.Location{File: suspects[0].Original}, a.Root)
	}
	if _, taken := r.reproduced.LoadOrStore(cell.Signature, true); taken {
		return
	}
	r.Recorder.CellActivity(cell.ID, "repro")
	reproducer := results.Reproducer{Signature: cell.Signature, Cell: cell.ID, Folder: r.Recorder.Unused("crashes/" + crash.Name(cell.Signature))}
	if err := r.reproduce(ctx, row, suspects, &reproducer); err != nil {
		reproducer.Confirmed, reproducer.Note = false, "the reproducer could not be saved: "+err.Error()
	}
	r.Recorder.Reproducer(reproducer)
}

// reproduce keeps the suspect whose script crashes as the build did, or else the likeliest.
func (r *run) reproduce(ctx context.Context, row *row, suspects []crash.Suspect, reproducer *results.Reproducer) error {
	if len(suspects) == 0 {
		reproducer.Note = "the command that crashed could not be captured, as happens in a link, with -save-temps, or in a step that cannot run twice"
		return nil
	}
	var kept string
	for _, suspect := range suspects {
		dir, err := suspect.Write(r.masker)
		if err != nil {
			return err
		}
		note := r.confirm(ctx, row, dir, reproducer.Signature)
		if kept == "" || note == "" {
			kept, reproducer.Note, reproducer.Confirmed = dir, note, note == ""
		}
		if reproducer.Confirmed {
			break
		}
	}
	files, err := os.ReadDir(kept)
	if err != nil {
		return err
	}
	for _, file := range files {
		saved, err := r.saveFile(path.Join(reproducer.Folder, file.Name()), filepath.Join(kept, file.Name()))
		if err != nil {
			return err
		}
		reproducer.Files = append(reproducer.Files, path.Base(saved))
	}
	return nil
}

// confirm runs a reproducer in the row, away from the project. It returns what is wrong with it.
func (r *run) confirm(ctx context.Context, row *row, dir, signature string) string {
	spec := runner.Spec{Title: row.Name + ": reproducer", Script: "command.sh", Env: r.rowVariables(row), Source: dir, Fresh: true}
	spec.Env["GFXMATRIX_STEP"], spec.Env["GFXMATRIX_COMMAND"] = "repro", "./"+crash.Script
	a := r.newAttempt("repro")
	defer a.discard()
	a.run(ctx, row.env, spec)
	r.diagnose(a, diagnose.Build)
	switch {
	case a.broken != nil:
		return "repro.sh could not be tried: " + a.failure.Evidence
	case a.failure == nil:
		return "repro.sh does not reproduce the crash: it compiles"
	case a.failure.Cause != results.CompilerCrash:
		return "repro.sh does not reproduce the crash: it fails with " + a.failure.Evidence
	case a.failure.Signature != signature:
		return "repro.sh crashes the compiler, but with another signature: " + a.failure.Signature
	default:
		return ""
	}
}
