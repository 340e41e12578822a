package record

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

const first, second = "6.0_gfx90a", "6.0_gfx942"

var oldRow = results.Row{Name: "6.0", Image: "image@1", Fingerprint: "compiler 1"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// earlierRun has the cells first and second, built by oldRow to these outcomes.
func earlierRun(outcomes string) *results.Run {
	run := gridtest.Run("gfx90a gfx942\n6.0 " + outcomes)
	run.Rows = []results.Row{oldRow}
	for i := range run.Cells {
		run.Cells[i].Toolchain = toolchainOf(oldRow)
	}
	return run
}

// trial is a run in a folder that holds earlier results.
type trial struct {
	*Record
	t   *testing.T
	dir string
}

func start(t *testing.T, earlier *results.Run, o Options, ids ...string) trial {
	t.Helper()
	dir := t.TempDir()
	folder, err := output.Open(dir)
	must(t, err)
	t.Cleanup(folder.Close)
	for _, name := range output.FilesOf(earlier) {
		_, err := folder.Save(name, strings.NewReader("earlier"), 0o644)
		must(t, err)
	}
	folder.Previous = earlier
	run := &results.Run{Schema: results.Schema, Rows: []results.Row{{Name: oldRow.Name}}, Source: &results.Source{Commit: "new"}}
	for _, id := range ids {
		run.Cells = append(run.Cells, results.Cell{ID: id, ROCm: oldRow.Name, GFX: strings.TrimPrefix(id, "6.0_"), Status: results.Skipped})
	}
	o.Started = time.Now()
	record, err := Start(folder, run, o)
	must(t, err)
	return trial{record, t, dir}
}

func oneCell() Options    { return Options{Rerun: &Rerun{Partial: true}} }
func onlyFailed() Options { return Options{Rerun: &Rerun{OnlyFailed: true}} }

func (r trial) build(id, outcome string) trial {
	cell := r.Cell(id)
	gridtest.Settle(&cell, outcome)
	var err error
	cell.Log, err = r.folder.Save(cell.Log, strings.NewReader("new"), 0o644)
	must(r.t, err)
	r.SetCell(cell)
	return r
}

// finish returns the folder and its results.
func (r trial) finish() (fs.FS, *results.Run) {
	_, err := r.Finish(false)
	must(r.t, err)
	saved, err := output.Read(r.dir)
	must(r.t, err)
	return os.DirFS(r.dir), saved
}

func TestAPassIsKeptOnlyOnItsOwnToolchain(t *testing.T) {
	for name, c := range map[string]struct {
		row  results.Row
		kept bool
	}{
		"the same":         {oldRow, true},
		"another image":    {results.Row{Name: "6.0", Image: "image@2", Fingerprint: "compiler 1"}, false},
		"another compiler": {results.Row{Name: "6.0", Image: "image@1", Fingerprint: "compiler 2"}, false},
		"not prepared":     {results.Row{Name: "6.0"}, false},
	} {
		earlier := earlierRun("pass fail")
		earlier.Cells[0].Artifacts = []string{"artifacts/app"}
		r := start(t, earlier, onlyFailed(), first, second)
		if reopened := r.SetRow(c.row); slices.Contains(reopened, first) == c.kept {
			t.Errorf("%s: reopened %q", name, reopened)
		}
		folder, saved := r.finish()
		_, err := fs.Stat(folder, "artifacts/app")
		if cell := saved.Cells[0]; cell.Status.Passed() != c.kept || cell.Kept != c.kept || (err == nil) != c.kept {
			t.Errorf("%s: the cell is %s; its artifact: %v", name, cell.Status, err)
		}
	}
}

func TestOneCellOnANewCompilerPutsItsRowOutOfDate(t *testing.T) {
	newRow := results.Row{Name: "6.0", Image: "image@1", Fingerprint: "compiler 2"}
	r := start(t, earlierRun("pass fail"), oneCell(), second)
	r.SetRow(newRow)
	_, saved := r.build(second, "pass").finish()
	if !saved.Cells[0].Outdated || saved.Cells[1].Outdated || judge.Verdict(saved) != results.NoVerdict {
		t.Fatalf("got the verdict %s for %+v", judge.Verdict(saved), saved.Cells)
	}
	if reopened := start(t, saved, onlyFailed(), first, second).SetRow(newRow); !slices.Equal(reopened, []string{first}) {
		t.Errorf("the next rerun reopened %q", reopened)
	}
}

func TestReproducerStaysWhileACellHasItsCrash(t *testing.T) {
	for others, stays := range map[string]bool{"crash": true, "pass": false} {
		earlier := earlierRun("crash " + others)
		earlier.Reproducers = []results.Reproducer{{Signature: "compiler-crash", Cell: first, Folder: "crashes/a", Files: []string{"repro.sh"}}}
		folder, saved := start(t, earlier, oneCell(), first).build(first, "pass").finish()
		if _, err := fs.Stat(folder, "crashes/a/repro.sh"); (err == nil) != stays || (len(saved.Reproducers) == 1) != stays {
			t.Errorf("beside a %s: %v, and %+v", others, err, saved.Reproducers)
		}
	}
}

func TestEngineThatDiesLeavesTheEarlierResultsAndLogs(t *testing.T) {
	r := start(t, earlierRun("pass fail"), onlyFailed(), first, second)
	r.SetRow(results.Row{Name: "6.0"})
	folder, saved := r.build(first, "error").build(second, "error").finish()
	for i, want := range []results.Status{results.Pass, results.Fail} {
		cell := saved.Cells[i]
		if log, err := fs.ReadFile(folder, cell.Log); cell.Status != want || string(log) != "earlier" || cell.RebuildError == "" {
			t.Errorf("%s is %s, and its log %q (%v)", cell.ID, cell.Status, log, err)
		}
	}
}

func TestOneCellKeepsTheEarlierShardAndMissingShards(t *testing.T) {
	shard := earlierRun("pass fail")
	shard.Plan, shard.Shard, shard.ShardCells = "whole", &results.Shard{Index: 2, Count: 2}, 2
	shard.Cells[0].Index, shard.Cells[1].Index = 2, 3
	if _, saved := start(t, shard, oneCell(), second).build(second, "pass").finish(); saved.Plan != "whole" || *saved.Shard != *shard.Shard || saved.Cells[1].Index != 3 {
		t.Errorf("got %+v", saved)
	}

	merged := earlierRun("pass fail")
	merged.MissingShards = []int{2}
	if _, saved := start(t, merged, oneCell(), second).build(second, "pass").finish(); judge.Verdict(saved) != results.NoVerdict {
		t.Errorf("with a shard missing the verdict is %s", judge.Verdict(saved))
	}
}

func TestOnlyANewFailureSinceAnotherCommitOffersBisect(t *testing.T) {
	for commit, want := range map[string]string{"old": first + " old", "new": "", "": ""} {
		o := Options{Baseline: earlierRun("pass fail"), BisectCommand: func(cell results.Cell, good string) string { return cell.ID + " " + good }}
		o.Baseline.Source = &results.Source{Commit: commit}
		_, saved := start(t, &results.Run{}, o, first, second).build(first, "fail").build(second, "fail").finish()
		if saved.Cells[0].Bisect != want || saved.Cells[1].Bisect != "" {
			t.Errorf("baseline of %q: got %q and %q", commit, saved.Cells[0].Bisect, saved.Cells[1].Bisect)
		}
	}
}

func TestAFailureOfAFreshRunKeepsTheNextOneFresh(t *testing.T) {
	for name, c := range map[string]struct {
		outcomes, inputs string
		fresh, want      bool
	}{
		"failed":         {"pass fail", "", true, true},
		"passed":         {"pass pass", "", true, false},
		"edited since":   {"pass fail", "other", true, false},
		"an average run": {"pass fail", "", false, false},
	} {
		previous := earlierRun(c.outcomes)
		previous.Fresh = c.fresh
		if got := FailedFresh(previous, &results.Run{Cells: []results.Cell{{ID: second, Inputs: c.inputs}}}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
