package record

import (
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// sortReproducers leaves an earlier reproducer in place if its cell is not built again and its crash is
// still in the results. It sets the others aside.
func (e *earlierResults) sortReproducers(run *results.Run, rebuilt map[string]bool) {
	earlier := e.folder.Previous.Reproducers
	needed := missingFrom(e.combinedWith(run), earlier)
	for _, reproducer := range earlier {
		if !rebuilt[reproducer.Cell] && slices.ContainsFunc(needed, func(r results.Reproducer) bool { return r.Folder == reproducer.Folder }) {
			e.reproducers = append(e.reproducers, reproducer)
		} else {
			e.setAside = append(e.setAside, reproducer)
		}
	}
}

// setAsideReproducersOf takes the reproducers of a cell that turns out to need a new build out of the
// results, and returns them.
func (e *earlierResults) setAsideReproducersOf(run *results.Run, id string) []results.Reproducer {
	ofCell := func(reproducer results.Reproducer) bool { return reproducer.Cell == id }
	moved := slices.DeleteFunc(slices.Clone(e.reproducers), func(reproducer results.Reproducer) bool { return !ofCell(reproducer) })
	e.reproducers, run.Reproducers = slices.DeleteFunc(e.reproducers, ofCell), slices.DeleteFunc(run.Reproducers, ofCell)
	e.setAside = append(e.setAside, moved...)
	return moved
}

// restoreReproducers brings back those that were set aside, if their crash is still in the results
// and this run made no new reproducer for it.
func (e *earlierResults) restoreReproducers(run *results.Run) {
	for _, reproducer := range missingFrom(e.combinedWith(run), e.setAside) {
		for _, name := range reproducer.Files {
			e.folder.Restore(path.Join(reproducer.Folder, name))
		}
		e.reproducers = append(e.reproducers, reproducer)
	}
	e.setAside = nil
}

// missingFrom returns the candidates for those of a run's crashes that have no reproducer.
func missingFrom(run *results.Run, candidates []results.Reproducer) []results.Reproducer {
	if len(candidates) == 0 {
		return nil
	}
	signatures, index := map[string]bool{}, indexByID(run.Cells)
	for i := range run.Cells {
		for _, failure := range run.Cells[i].Failures {
			signatures[failure.Signature] = true
		}
	}
	for _, reproducer := range run.Reproducers {
		delete(signatures, reproducer.Signature)
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(reproducer results.Reproducer) bool {
		_, hasCell := index[reproducer.Cell]
		return !hasCell || !signatures[reproducer.Signature]
	})
}
