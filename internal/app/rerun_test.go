package app

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rebuild leaves earlier results in a folder, runs one of their cells to an outcome, and returns the
// folder and its results.
func rebuild(t *testing.T, earlier *results.Run, id, outcome string) (fs.FS, *results.Run) {
	t.Helper()
	dir := t.TempDir()
	folder, err := output.Open(dir)
	must(t, err)
	defer folder.Close()
	for _, name := range filesOf(earlier) {
		_, err := folder.Save(name, strings.NewReader("earlier"), 0o644)
		must(t, err)
	}

	cell := earlier.Cells[places(earlier.Cells)[id]]
	p := &plan.Plan{Grid: plan.Grid{Rows: []plan.Row{{Name: cell.ROCm}}, Cells: []plan.Cell{{ID: id, ROCm: cell.ROCm, GFX: cell.GFX}}}}
	r := Request{Copied: &Original{}}
	r.Cells = []string{id}
	record := newRecord(folder, r.newRun(p), time.Now())
	record.rerun = r.newRerun(record.run, earlier, p, inputs{})
	must(t, record.start())

	built := record.cell(id)
	gridtest.Settle(built, outcome)
	built.Log, err = folder.Save(built.Log, strings.NewReader("new"), 0o644)
	must(t, err)
	record.rerun.fallBack(folder, built)
	must(t, record.finish(t.Context()))
	saved, err := output.Read(dir)
	must(t, err)
	return os.DirFS(dir), saved
}

func TestReproducerStaysWhileACellHasItsCrash(t *testing.T) {
	for others, stays := range map[string]bool{"crash": true, "pass": false} {
		earlier := gridtest.Run("gfx90a gfx942\n6.0 crash " + others)
		earlier.Reproducers = []results.Reproducer{{Signature: "compiler-crash", Cell: "6.0_gfx90a", Folder: "crashes/a", Files: []string{"repro.sh"}}}
		folder, saved := rebuild(t, earlier, "6.0_gfx90a", "pass")
		if _, err := fs.Stat(folder, "crashes/a/repro.sh"); (err == nil) != stays || (len(saved.Reproducers) == 1) != stays {
			t.Errorf("beside a %s: %v, and %+v", others, err, saved.Reproducers)
		}
	}
}

func TestEngineThatDiesMidBuildLeavesTheEarlierLog(t *testing.T) {
	folder, saved := rebuild(t, gridtest.Run("gfx90a gfx942\n6.0 pass fail"), "6.0_gfx942", "error")
	log, err := fs.ReadFile(folder, saved.Cells[1].Log)
	if saved.Cells[1].Status != results.Fail || string(log) != "earlier" {
		t.Errorf("the cell is %s, and its log %q (%v)", saved.Cells[1].Status, log, err)
	}
}

func TestOneCellLeavesAShardAShardAndAGapAGap(t *testing.T) {
	shard := gridtest.Run("gfx90a gfx942\n6.0 pass fail")
	shard.Plan, shard.Shard, shard.ShardCells = "whole", &results.Shard{Index: 2, Count: 2}, 2
	shard.Cells[0].Index, shard.Cells[1].Index = 2, 3
	if _, saved := rebuild(t, shard, "6.0_gfx942", "pass"); saved.Plan != "whole" || *saved.Shard != *shard.Shard || saved.Cells[1].Index != 3 {
		t.Errorf("got %+v", saved)
	}

	merged := gridtest.Run("gfx90a\n6.0 fail")
	merged.MissingShards = []int{2}
	if _, saved := rebuild(t, merged, "6.0_gfx90a", "pass"); judge.Verdict(saved) != results.NoVerdict {
		t.Errorf("with a shard missing the verdict is %s", judge.Verdict(saved))
	}
}
