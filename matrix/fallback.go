package matrix

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// fallbackTrials holds a *fallbackTrial for each group of cells that differ only in their target.
type fallbackTrials struct{ byGroup sync.Map }

// fallbackTrial is what the real build has shown about a default build's fallbacks. It is locked while
// they are tried, so that the other cells wait for the answer and do not repeat the work.
type fallbackTrial struct {
	sync.Mutex
	// adopted is the fallback that works, or nil.
	adopted *recipe.Fallback
	// hopeless holds the sets of failures that no fallback cured.
	hopeless map[string]bool
}

func (t *fallbackTrials) of(b build) *fallbackTrial {
	trial, _ := t.byGroup.LoadOrStore([2]string{b.row.Name, axesKey(b.cells[0].Axes)}, &fallbackTrial{hopeless: map[string]bool{}})
	return trial.(*fallbackTrial)
}

// attemptWithFallbacks is attemptCell for a build that gfxmatrix may have guessed wrong. If the build
// fails, it tries the other readings of the project, and the row's cells then use the one that works.
func (r *runState) attemptWithFallbacks(ctx context.Context, b build, base results.Cell, jobs int, logName string) (*attempt, results.Cell) {
	planned, trial := r.plannedBuild(b), r.fallbacks.of(b)
	attemptWith := func(fallback *recipe.Fallback) (*attempt, results.Cell) {
		b.fallback = fallback
		return r.attemptCell(ctx, b, base, jobs, logName)
	}
	trial.Lock()
	adopted := trial.adopted
	trial.Unlock()
	first, result := attemptWith(adopted)
	if adopted != nil {
		return first, withFallbackNote(result, adopted)
	}
	candidates := slices.DeleteFunc(slices.Clone(planned.Fallbacks), func(f recipe.Fallback) bool { return !first.mayBeCuredBy(f) })
	if len(candidates) == 0 || ctx.Err() != nil {
		return first, withChoicesNote(result, first, planned.Choices, nil)
	}

	trial.Lock()
	if adopted = trial.adopted; adopted != nil {
		trial.Unlock()
		first.discard()
		a, result := attemptWith(adopted)
		return a, withFallbackNote(result, adopted)
	}
	defer trial.Unlock()
	failures := first.signatures()
	for i := 0; i < len(candidates) && !trial.hopeless[failures]; i++ {
		other, otherResult := attemptWith(&candidates[i])
		if other.improvesOn(first) {
			first.discard()
			trial.adopted = &candidates[i]
			return other, withFallbackNote(otherResult, trial.adopted)
		}
		// A trial that the infrastructure broke has shown nothing, so the cell is tried again.
		if ctx.Err() != nil || r.willRetry(other) {
			first.discard()
			return other, otherResult
		}
		other.discard()
	}
	trial.hopeless[failures] = true
	return first, withChoicesNote(result, first, planned.Choices, candidates)
}

func (r *runState) willRetry(a *attempt) bool {
	return slices.ContainsFunc(a.reported(), func(f results.Failure) bool {
		_, again := newRetrier(r.limits).next(f.Cause)
		return again
	})
}

func (a *attempt) failedInBuild(is func(results.Cause) bool) bool {
	return slices.ContainsFunc(a.reported(), func(f results.Failure) bool { return f.Step == job.StepBuild && f.Check == "" && is(f.Cause) })
}

// compiled reports whether the build compiled, or tried to compile, a source that is wanted.
func (a *attempt) compiled(wanted func(job.Source) bool) bool {
	step := a.Report.Step(job.StepBuild)
	return step != nil && slices.ContainsFunc(step.Commands, func(c job.Command) bool { return !c.Trial && slices.ContainsFunc(c.Sources, wanted) })
}

func (a *attempt) failedToConfigure() bool {
	nothingCompiled := a.broken == nil && a.Report.Failed() != nil && !a.compiled(func(job.Source) bool { return true })
	return a.failedInBuild(func(cause results.Cause) bool {
		return cause == results.ConfigureError || nothingCompiled && (cause.Status() == results.Fail || cause == results.Toolchain)
	})
}

func (a *attempt) mayBeCuredBy(f recipe.Fallback) bool {
	return a.failedToConfigure() || f.AfterCompiling && a.failedInBuild(func(cause results.Cause) bool { return cause.Status() == results.Fail })
}

// improvesOn reports whether a fallback's attempt shows that the first one failed because of a wrong
// guess. It must have compiled HIP for the cell's target, so that it cannot win by building less.
func (a *attempt) improvesOn(first *attempt) bool {
	if !a.compiled(func(s job.Source) bool { return s.Device }) || a.failedInBuild(func(cause results.Cause) bool { return cause == results.WrongTarget }) {
		return false
	}
	return !a.failedInBuild(func(results.Cause) bool { return true }) || first.failedToConfigure() && !a.failedToConfigure()
}

// signatures is equal for attempts with the same failures, in any order.
func (a *attempt) signatures() string {
	var all []string
	for _, f := range a.reported() {
		all = append(all, f.Signature)
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\n")
}

func withFallbackNote(cell results.Cell, f *recipe.Fallback) results.Cell {
	note := fmt.Sprintf("built %s, since the build that gfxmatrix chose first failed on this row", f.Change)
	if f.Setting != "" {
		note += "; to start this way, set " + f.Setting
	}
	cell.Notes = append(slices.Clip(cell.Notes), note)
	return cell
}

// withChoicesNote says which parts of a failed build were gfxmatrix's, and what else was tried. That is
// the hint of a failure to configure that has no better one, and otherwise a note on the cell.
func withChoicesNote(cell results.Cell, a *attempt, choices []string, tried []recipe.Fallback) results.Cell {
	if len(choices) == 0 || len(tried) == 0 && !a.failedToConfigure() {
		return cell
	}
	note := "gfxmatrix chose " + strings.Join(choices, " ") + " for this build. If that is wrong, set cmake-args or build"
	var changes []string
	for _, f := range tried {
		changes = append(changes, f.Change)
	}
	if len(changes) > 0 {
		note += ". It also failed " + strings.Join(changes, ", and ")
	}
	if first := &a.failures[0]; first.Hint == "" && a.failedToConfigure() {
		first.Hint = note + "."
	} else {
		cell.Notes = append(slices.Clip(cell.Notes), note)
	}
	return cell
}
