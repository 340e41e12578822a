// Package live shows progress while cells run: a grid that is repainted in place on a terminal, and
// in a pipe a line for each finished cell and for each long wait.
package live

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

const repaintEvery = 200 * time.Millisecond

// Options says what the view is written to.
type Options struct {
	Terminal, Color bool
	// Verbose prints the lines of the logs that the view follows.
	Verbose bool
	// Size is called before each repaint. If it is nil or returns 0, the screen is 80 by 24.
	Size func() (width, height int)
}

// View is the progress of one run. Its methods are safe for concurrent use. It ignores write
// errors, since a run must not fail because its output was closed.
type View struct {
	w       io.Writer
	options Options
	stop    func()

	// mu also guards w.
	mu sync.Mutex
	progress
	// unprinted holds the log lines that go above the next frame.
	unprinted strings.Builder
}

// Start shows a copy of the run. It takes the cells with the status skipped to be still waiting.
func Start(w io.Writer, run *results.Run, o Options) *View {
	v := &View{w: w, options: o, progress: newProgress(run, grid.NewPalette(o.Color))}
	show := v.printWaitsUntil
	if o.Terminal {
		show = v.paintUntil
	}
	quit, showing := make(chan struct{}), new(sync.WaitGroup)
	showing.Go(func() { show(quit) })
	v.stop = sync.OnceFunc(func() {
		close(quit)
		showing.Wait()
	})
	return v
}

// RowActivity says what is being done to prepare a row. An empty activity says that it has ended.
func (v *View) RowActivity(row, activity string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.rowWork.set(row, activity)
}

// RowReady shows a prepared row's release and compiler, and ends its activity.
func (v *View) RowReady(row results.Row) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.rowWork.set(row.Name, "")
	v.run.Rows = append(slices.DeleteFunc(v.run.Rows, func(r results.Row) bool { return r.Name == row.Name }), row)
	v.layout = nil
}

// Reopen shows that a row's cells are built after all, though they had a result when the view started.
func (v *View) Reopen(row results.Row, ids []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, id := range ids {
		i := v.index[id]
		v.run.Cells[i].Status, v.pending[i] = results.Skipped, true
	}
	// Without a fingerprint the row could not be prepared, and its cells will say why.
	if len(ids) == 0 || row.Fingerprint == "" {
		return
	}
	line := words.NoCommand(words.Line(fmt.Sprintf("The image or the compiler of row %s has changed, which puts %s out of date.", row.Name, words.Count(len(ids), "cell"))))
	if v.options.Terminal {
		v.unprinted.WriteString(line + "\n")
	} else {
		fmt.Fprintln(v.w, line)
	}
}

// CellActivity says what a cell is doing. An empty activity says that it waits.
func (v *View) CellActivity(id, activity string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i, ok := v.index[id]; ok && v.pending[i] {
		v.cellWork.set(id, activity)
	}
}

// CellProgress says how much of a cell's current activity is done.
func (v *View) CellProgress(id string, percent int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if work, running := v.cellWork[id]; running {
		work.percentage = fmt.Sprintf("%d%%", percent)
		v.cellWork[id] = work
	}
}

// CellDone shows a cell's outcome.
func (v *View) CellDone(cell results.Cell) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.cellWork.set(cell.ID, "")
	if i, ok := v.index[cell.ID]; ok {
		// Keep the view's own copy of the axes, since the caller may change its map while the view draws.
		cell.Axes = v.run.Cells[i].Axes
		v.run.Cells[i], v.pending[i] = cell, false
	}
	if !v.options.Terminal {
		fields := []string{cell.ID, string(cell.Status), string(cell.Cause)}
		if len(cell.Warnings) > 0 {
			fields = append(fields, words.Count(len(cell.Warnings), "warning"))
		}
		if cell.Seconds > 0 {
			fields = append(fields, words.Duration(cell.Seconds))
		}
		if cell.Cached {
			fields = append(fields, "cached")
		}
		fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
		fmt.Fprintln(v.w, words.NoCommand(words.Line(strings.Join(fields, "  "))))
	}
}

// Stop erases the grid and gives the cursor back. Calling it again does nothing.
func (v *View) Stop() { v.stop() }

func (v *View) paintUntil(quit <-chan struct{}) {
	ticker := time.NewTicker(repaintEvery)
	defer ticker.Stop()
	fmt.Fprint(v.w, ansi.HideCursor)
	defer v.erase()
	for {
		v.paint()
		select {
		case <-quit:
			return
		case <-ticker.C:
		}
	}
}

// paint leaves the cursor at the top of the frame. That place survives a resize, which can change
// how many lines the frame takes.
func (v *View) paint() {
	width, height := v.size()
	v.mu.Lock()
	defer v.mu.Unlock()
	// The last column and line stay free: writing to them makes some terminals wrap or scroll.
	lines := v.frame(max(1, width-1), max(1, height-1))
	text := "\r"
	if v.unprinted.Len() > 0 {
		text += ansi.EraseScreenBelow + v.takeUnprinted()
	}
	text += strings.Join(lines, ansi.EraseLineRight+"\r\n") + ansi.EraseScreenBelow + "\r"
	if len(lines) > 1 {
		text += ansi.CursorUp(len(lines) - 1)
	}
	fmt.Fprint(v.w, text)
}

func (v *View) erase() {
	v.mu.Lock()
	defer v.mu.Unlock()
	fmt.Fprint(v.w, "\r"+ansi.EraseScreenBelow+v.takeUnprinted()+ansi.ShowCursor)
}

func (v *View) size() (width, height int) {
	if v.options.Size != nil {
		width, height = v.options.Size()
	}
	if width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}
