package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Merge joins the output folders of shards in a new one. It returns the results also beside an
// error, if they could be joined.
func Merge(ctx context.Context, dirs []string, out string) (*results.Run, error) {
	parts, err := readParts(dirs, out)
	if err != nil {
		return nil, err
	}
	run, err := judge.Merge(parts)
	if err != nil {
		return nil, err
	}
	folder, err := output.Open(out)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	err = folder.Clear(nil)
	for _, part := range parts {
		if err == nil {
			err = copyPart(ctx, part, run, folder)
		}
	}
	judge.Conclude(run)
	if err := errors.Join(err, folder.SaveResults(run), saveReports(folder, run)); err != nil {
		return run, machineError{err}
	}
	return run, unknownTarget(run)
}

func readParts(dirs []string, out string) ([]judge.Part, error) {
	target, _ := os.Stat(out) // It need not exist yet.
	var parts []judge.Part
	for _, dir := range dirs {
		switch info, err := os.Stat(dir); {
		case err != nil:
			return nil, err
		case !info.IsDir():
			return nil, fmt.Errorf("%s is not a folder: give the shards' output folders", dir)
		case os.SameFile(info, target):
			return nil, fmt.Errorf("%s is both a shard and --out: merge into another folder", dir)
		}
		run, err := output.Read(dir)
		if err != nil {
			return nil, err
		}
		parts = append(parts, judge.Part{Name: dir, Run: run})
	}
	return parts, nil
}

// copyPart brings over the files of the part's cells, and gives run their new paths.
func copyPart(ctx context.Context, part judge.Part, run *results.Run, to *output.Folder) error {
	// A root, because the paths come from a file that may have been made anywhere.
	from, err := os.OpenRoot(part.Name)
	if err != nil {
		return err
	}
	defer from.Close()
	own := map[string]bool{}
	for _, cell := range part.Run.Cells {
		own[cell.ID] = true
	}
	copied := map[string]string{}
	for i := range run.Cells {
		if !own[run.Cells[i].ID] {
			continue
		}
		for _, name := range cellFiles(&run.Cells[i]) {
			if _, done := copied[*name]; !done {
				if copied[*name], err = copyFile(ctx, from, *name, to, to.Unused(*name)); err != nil {
					return err
				}
			}
			*name = copied[*name]
		}
	}
	for i, reproducer := range run.Reproducers {
		if !own[reproducer.Cell] {
			continue
		}
		run.Reproducers[i].Folder = to.Unused(path.Join("crashes", path.Base(reproducer.Folder)))
		for _, name := range reproducer.Files {
			if _, err := copyFile(ctx, from, path.Join(reproducer.Folder, name), to, path.Join(run.Reproducers[i].Folder, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyFile returns the new path. A file that was left out of the shard's folder keeps its own.
func copyFile(ctx context.Context, from *os.Root, name string, to *output.Folder, newName string) (string, error) {
	file, err := from.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return name, nil
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", from.Name(), err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err := errors.Join(err, ctx.Err()); err != nil {
		return "", err
	}
	mode := info.Mode().Perm() | 0o600
	if path.Ext(name) == ".sh" {
		mode |= 0o111 // GitHub's artifacts lose it.
	}
	return to.Save(newName, file, mode)
}
