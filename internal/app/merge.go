package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Merge joins the output folders of shards in a new one. If the shards could be joined it returns the
// results, even with an error.
func Merge(ctx context.Context, dirs []string, out string) (*results.Run, error) {
	target, _ := os.Stat(out) // It need not exist yet.
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, target) {
			return nil, fmt.Errorf("%s is both a shard and --out: merge into another folder", dir)
		}
	}
	shards, run, err := joinShards(ctx, dirs)
	if err != nil {
		return nil, errors.Join(err, markOutdated(out, "merge"))
	}
	folder, err := output.Open(out)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	err = folder.Clear(nil)
	for _, shard := range shards {
		if err == nil {
			err = folder.CopyShard(ctx, shard.Name, shard.Run, run)
		}
	}
	judge.Conclude(run)
	if err := errors.Join(err, folder.SaveResults(run), saveReports(folder, run), ctx.Err()); err != nil {
		return run, machineError{err}
	}
	return run, unknownTarget(run)
}

// joinShards reads and merges the shards. That can take seconds and writes nothing, so it is abandoned as
// soon as ctx ends.
func joinShards(ctx context.Context, dirs []string) ([]judge.Part, *results.Run, error) {
	var shards []judge.Part
	var run *results.Run
	done := make(chan error, 1)
	go func() {
		var err error
		if shards, err = readShards(dirs); err == nil {
			run, err = judge.Merge(shards)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return shards, run, err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func readShards(dirs []string) ([]judge.Part, error) {
	var shards []judge.Part
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is not a folder: give the shards' output folders", dir)
		}
		run, err := output.Read(dir)
		if err != nil {
			return nil, err
		}
		shards = append(shards, judge.Part{Name: dir, Run: run})
	}
	return shards, nil
}
