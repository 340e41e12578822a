package live

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// In a pipe, an activity gets a line once it has lasted longWait. It gets another after repeatIfChanged
// if its text has changed, and after repeatAnyway if not, since some CI systems end a silent job.
const (
	longWait        = 10 * time.Second
	repeatIfChanged = 30 * time.Second
	repeatAnyway    = 2 * time.Minute
)

const (
	// maxLine is the size at which a line of a log is printed even though it has not ended.
	maxLine = 64 << 10
	// maxUnprinted is the size at which log lines stop waiting for the next frame.
	maxUnprinted = 64 << 10
)

func (v *View) printWaitsUntil(quit <-chan struct{}) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-quit:
			return
		case <-ticker.C:
			v.mu.Lock()
			v.printWaits(v.rowWork)
			v.printWaits(v.cellWork)
			v.mu.Unlock()
		}
	}
}

func (v *View) printWaits(work activities) {
	for _, name := range slices.Sorted(maps.Keys(work)) {
		a := work[name]
		silence := time.Since(a.printedAt)
		if time.Since(a.since) < longWait || silence < repeatIfChanged || silence < repeatAnyway && a.text == a.printedText {
			continue
		}
		a.printedText, a.printedAt = a.text, time.Now()
		work[name] = a
		// The dots keep a script from taking the line for that of a finished cell.
		fmt.Fprintln(v.w, words.Line("... "+name+": "+a.text+" ("+clock(a.since)+")"))
	}
}

// Follow returns a writer for the log of the cell or row with this id. A verbose view prints its
// lines as they come, and on Close a last line that has no end. Writes never fail.
func (v *View) Follow(id string) io.WriteCloser {
	return &follower{view: v, prefix: v.palette.Paint(grid.Faint, words.NoCommand(words.Line(id))+" |") + " "}
}

type follower struct {
	view   *View
	prefix string
	// unfinished is the start of a line.
	unfinished []byte
}

func (f *follower) Write(p []byte) (int, error) {
	if !f.view.options.Verbose {
		return len(p), nil
	}
	f.unfinished = append(f.unfinished, p...)
	end := bytes.LastIndexByte(f.unfinished, '\n') + 1
	if len(f.unfinished)-end >= maxLine {
		end = len(f.unfinished)
	}
	f.print(end)
	return len(p), nil
}

func (f *follower) Close() error {
	f.print(len(f.unfinished))
	return nil
}

// print shows the first size bytes of what has come, and forgets them.
func (f *follower) print(size int) {
	if size == 0 {
		return
	}
	var text strings.Builder
	for line := range strings.Lines(words.Text(string(f.unfinished[:size]))) {
		text.WriteString(f.prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	f.unfinished = slices.Delete(f.unfinished, 0, size)
	f.view.printLines(text.String())
}

// printLines writes whole lines. On a terminal they wait for the next frame, which goes below them.
func (v *View) printLines(text string) {
	v.mu.Lock()
	if !v.options.Terminal {
		defer v.mu.Unlock()
		fmt.Fprint(v.w, text)
		return
	}
	v.unprinted.WriteString(text)
	full := v.unprinted.Len() >= maxUnprinted
	v.mu.Unlock()
	if full {
		v.paint()
	}
}

func (v *View) takeUnprinted() string {
	defer v.unprinted.Reset()
	return strings.ReplaceAll(v.unprinted.String(), "\n", "\r\n")
}
