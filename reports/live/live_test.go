package live_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// screen keeps each write, which on a terminal is one frame.
type screen struct {
	mu     sync.Mutex
	writes []string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes = append(s.writes, string(p))
	return len(p), nil
}

// after lets a synctest bubble's time pass, and returns the last write.
func (s *screen) after(d time.Duration) string {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[len(s.writes)-1]
}

func lines(frame string) []string {
	return strings.Split(strings.Trim(ansi.Strip(frame), "\r"), "\r\n")
}

func waiting() *results.Run {
	return gridtest.Run("gfx90a gfx1100\n6.0.0 skipped skipped\n6.2 skipped pass")
}

func settled(cell results.Cell, outcome string) results.Cell {
	gridtest.Settle(&cell, outcome)
	cell.Seconds = 12
	return cell
}

func TestPipeGetsALineForEachFinishedCell(t *testing.T) {
	var out strings.Builder
	run := waiting()
	view := live.Start(&out, run, live.Options{})
	view.RowActivity("6.2", "pull")
	view.CellActivity(run.Cells[0].ID, "build")
	view.CellDone(settled(run.Cells[0], "crash"))
	run.Cells[1].Cached = true
	view.CellDone(settled(run.Cells[1], "pass"))
	view.Stop()
	if diff := cmp.Diff("6.0.0_gfx90a  crash  compiler-crash  12s\n6.0.0_gfx1100  pass  12s  cached\n", out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestTerminalShowsTheGridAsItFills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		run := waiting()
		view := live.Start(&s, run, live.Options{Terminal: true})
		view.RowActivity("6.0.0", "pull")
		view.RowReady(results.Row{Name: "6.0.0", Clang: "17.0.6"})
		view.RowActivity("6.2", "pull 1.2 of 4.0 GB")
		view.CellActivity(run.Cells[0].ID, "build")
		view.CellActivity(run.Cells[1].ID, "build")
		view.CellDone(settled(run.Cells[1], "crash"))

		frame := s.after(66 * time.Second)
		want := []string{
			" ROCm   compiler    gfx90a        gfx1100",
			" 6.0.0  clang 17.0  ⠋ build 1:06  ✖ crash",
			" 6.2                · waiting     ✔ pass",
			" ",
			" ⠋ 6.2  pull 1.2 of 4.0 GB  1:06",
			" 1:06 · 2 of 4 done · 1 running · 1 passed · 1 crashed",
		}
		if diff := cmp.Diff(want, lines(frame)); diff != "" {
			t.Error(diff)
		}
		if !strings.HasSuffix(frame, ansi.CursorUp(len(want)-1)) {
			t.Errorf("the next frame would not cover this one: %q", frame)
		}

		view.Stop()
		view.Stop()
		if last := s.after(time.Second); last != "\r"+ansi.EraseScreenBelow+ansi.ShowCursor {
			t.Errorf("the terminal is left with %q", last)
		}
	})
}

func TestFrameFitsAnyScreen(t *testing.T) {
	for _, run := range []*results.Run{waiting(), gridtest.Large(2, 1)} {
		for _, size := range [][2]int{{80, 24}, {200, 60}, {40, 6}, {20, 3}, {2, 2}} {
			synctest.Test(t, func(t *testing.T) {
				var s screen
				for i := range run.Cells {
					run.Cells[i].Status = results.Skipped
				}
				view := live.Start(&s, run, live.Options{Terminal: true, Color: true, Size: func() (int, int) { return size[0], size[1] }})
				defer view.Stop()
				var workers sync.WaitGroup
				for _, cell := range run.Cells {
					workers.Go(func() {
						view.RowActivity(cell.ROCm, strings.Repeat("pull ", 50))
						view.CellActivity(cell.ID, "build")
					})
				}
				workers.Wait()

				frame := lines(s.after(time.Second))
				for _, line := range frame {
					if len(frame) >= size[1] || ansi.StringWidth(line) >= size[0] {
						t.Fatalf("this does not fit %v: %q", size, frame)
					}
				}
				if size[0] >= 40 && !strings.Contains(strings.Join(frame, ""), " done") {
					t.Errorf("the count is missing on %v: %q", size, frame)
				}
			})
		}
	}
}

func TestMarkupStaysText(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var s screen
			run := gridtest.Hostile(gridtest.Markup)
			view := live.Start(&s, run, live.Options{Terminal: terminal, Size: func() (int, int) { return 600, 40 }})
			defer view.Stop()
			view.RowActivity(gridtest.Markup, gridtest.Markup)
			for _, cell := range run.Cells {
				view.CellActivity(cell.ID, gridtest.Markup)
			}
			view.CellDone(run.Cells[0])

			written := s.after(time.Second)
			own := strings.NewReplacer(ansi.EraseLineRight+"\r\n", "\n", ansi.EraseScreenBelow+"\r"+ansi.CursorUp(strings.Count(written, "\n")), "")
			text := own.Replace(strings.TrimPrefix(written, "\r"))
			if !strings.Contains(text, "<b class=planted>") {
				t.Errorf("the text is gone: %q", text)
			}
			for line := range strings.SplitSeq(text, "\n") {
				if strings.ContainsFunc(line, unicode.IsControl) || strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
					t.Errorf("this is more than text: %q", line)
				}
			}
		})
	}
}
