package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// FilesOf lists the logs, artifacts and reproducers that results refer to.
func FilesOf(run *results.Run) []string {
	var names []string
	for i := range run.Cells {
		for _, name := range CellFiles(&run.Cells[i]) {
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

// CellFiles returns a pointer to each path in a cell, so that a caller that moves a file can update it.
func CellFiles(cell *results.Cell) []*string {
	names := []*string{&cell.Log}
	for i := range cell.Attempts {
		names = append(names, &cell.Attempts[i].Log)
	}
	for i := range cell.Artifacts {
		names = append(names, &cell.Artifacts[i])
	}
	return slices.DeleteFunc(names, func(name *string) bool { return *name == "" })
}

// CopyShard copies the files of a shard's cells from its folder, dir, and gives merged their new paths.
func (f *Folder) CopyShard(ctx context.Context, dir string, shard, merged *results.Run) error {
	// The shard's results may come from anywhere, so their paths must not lead out of its folder.
	from, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer from.Close()
	inShard := map[string]bool{}
	for _, cell := range shard.Cells {
		inShard[cell.ID] = true
	}
	copied := map[string]string{}
	for i := range merged.Cells {
		if !inShard[merged.Cells[i].ID] {
			continue
		}
		for _, name := range CellFiles(&merged.Cells[i]) {
			if _, done := copied[*name]; !done {
				if copied[*name], err = f.copyFile(ctx, from, *name, f.Unused(*name)); err != nil {
					return err
				}
			}
			*name = copied[*name]
		}
	}
	for i, reproducer := range merged.Reproducers {
		if !inShard[reproducer.Cell] {
			continue
		}
		merged.Reproducers[i].Folder = f.Unused(path.Join("crashes", path.Base(reproducer.Folder)))
		for _, name := range reproducer.Files {
			if _, err := f.copyFile(ctx, from, path.Join(reproducer.Folder, name), path.Join(merged.Reproducers[i].Folder, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyFile returns the new path. If the shard's folder lacks the file, it returns the old one.
func (f *Folder) copyFile(ctx context.Context, from *os.Root, name, newName string) (string, error) {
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
		mode |= 0o111 // GitHub's artifacts lose the executable bit.
	}
	return f.Save(newName, file, mode)
}
