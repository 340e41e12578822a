package crash

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// ReducedFile is the name of the reduced IR in a reproducer's folder.
const ReducedFile = "reduced.ll"

// Investigation is what was found out about a crash. Any of it may be missing.
type Investigation struct {
	Location *results.Location
	// Reduced is IR that crashes with the same signature, under ReducedCommand, as ReducedFile.
	Reduced, ReducedCommand string
	// Workarounds are those of the changes tried that build, the least invasive first.
	Workarounds []results.Workaround
	Tried       int
	// Unfinished says why the investigation ended early.
	Unfinished string
}

// Investigate looks for the source line, reduced IR and workarounds of a confirmed reproducer. When
// the time is up it returns what it has.
func (r *Reproducer) Investigate(ctx context.Context, row Row, project Project, limit time.Duration) Investigation {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var found Investigation
	var reduceErr, workaroundsErr error
	var both sync.WaitGroup
	both.Go(func() { found.Workarounds, found.Tried, workaroundsErr = r.workarounds(limited, row) })
	both.Go(func() {
		if found.Location = r.crash.Position(project); found.Location != nil && found.Location.Line > 0 || !r.crash.isClang() {
			return
		}
		reduction := reduction{Reproducer: r, row: row}
		reduceErr = reduction.run(limited)
		found.Reduced, found.ReducedCommand = reduction.text, reduction.shownCommand
		if location := r.locate(project, reduction.frames); location != nil {
			found.Location = location
		}
	})
	both.Wait()

	var tasks []string
	if reduceErr != nil {
		tasks = append(tasks, "reducing the crash")
	}
	if workaroundsErr != nil {
		tasks = append(tasks, "trying workarounds")
	}
	during := " while " + strings.Join(tasks, " and ")
	switch {
	case len(tasks) == 0:
	case ctx.Err() != nil:
		found.Unfinished = "the investigation was interrupted" + during
	case limited.Err() != nil || errors.Is(reduceErr, context.DeadlineExceeded):
		found.Unfinished = fmt.Sprintf("the investigation ran out of its %s%s; raise investigate to give it longer", duration(limit), during)
	default:
		found.Unfinished = "the investigation failed" + during + ": " + strings.ReplaceAll(errors.Join(reduceErr, workaroundsErr).Error(), "\n", "; ")
	}
	return found
}

// duration writes 2m, not 2m0s.
func duration(d time.Duration) string {
	if d%time.Minute == 0 {
		return strings.TrimSuffix(d.String(), "0s")
	}
	return d.String()
}
