package analysis

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// suspect is an instruction that assumes the other wave size, with the threads in which it goes wrong.
type suspect struct {
	facts.Assumption
	at      *ir.Instruction
	threads threadSet
}

// waveSearch finds the assumptions of a module, and the kernels that they are in.
type waveSearch struct {
	module      *ir.Module
	waveSize    int
	simulations map[string]*simulation
	byKernel    map[string][]facts.Assumption
}

func findAssumptions(module *ir.Module, waveSize int) (map[string][]facts.Assumption, error) {
	w := &waveSearch{module, waveSize, map[string]*simulation{}, map[string][]facts.Assumption{}}
	for _, name := range waveSensitive(module, waveSize) {
		s, err := w.simulate(name)
		if err != nil {
			return nil, err
		}
		suspects := s.farShuffles
		if waveSize == 64 {
			suspects = func() []suspect { return append(s.halfBallots(), s.narrowShifts()...) }
		}
		for _, found := range suspects() {
			if err := w.attribute(s, found, nil, map[string]bool{}); err != nil {
				return nil, err
			}
		}
	}
	return w.byKernel, nil
}

// waveSensitive names the functions whose text may hold an assumption, so that the others need no parsing.
// It leaves out ROCm's device libraries, which serve both wave sizes.
func waveSensitive(module *ir.Module, waveSize int) []string {
	return slices.DeleteFunc(module.Functions(), func(name string) bool {
		text := module.Entity(name).Text
		mentions := func(intrinsic string) bool { return strings.Contains(text, intrinsic) }
		switch {
		case strings.HasPrefix(name, "@__ockl_") || strings.HasPrefix(name, "@__ocml_"):
			return true
		case waveSize == 32:
			return !slices.ContainsFunc(shuffles, mentions)
		}
		return !slices.ContainsFunc(ballots, mentions) && !hasVariableShift(text)
	})
}

func (w *waveSearch) simulate(name string) (*simulation, error) {
	if w.simulations[name] == nil {
		function, err := w.module.Body(name)
		if err != nil {
			return nil, err
		}
		w.simulations[name] = newSimulation(function, w.waveSize, maxThreads(w.module, name))
	}
	return w.simulations[name], nil
}

// attribute adds a suspect to the kernel that it is in. From any other function it follows the calls
// that the suspect's threads can make, up to the kernels. frames are those of the callees so far.
func (w *waveSearch) attribute(s *simulation, found suspect, frames []ir.Frame, seen map[string]bool) error {
	name, block := s.function.Name, found.at.Block
	if found.threads = found.threads.and(s.runs(block)); found.threads.empty() || seen[name] {
		return nil
	}
	seen[name] = true
	found.Optional = found.Optional || s.effects().optional[block]
	found.AlongX = found.AlongX || s.effects().inRow[block]
	frames = slices.Concat(frames, w.module.Frames(found.at.Text))
	if isKernel(w.module, name) {
		if found.Position = locate(frames); found.Kind != facts.FarShuffle {
			found.MinThreads = found.threads.first() + 1
		}
		if !slices.Contains(w.byKernel[name], found.Assumption) {
			w.byKernel[name] = append(w.byKernel[name], found.Assumption)
		}
		return nil
	}
	for _, user := range w.module.FunctionsUsing(name) {
		caller, err := w.simulate(user)
		if err != nil {
			return err
		}
		for call := range caller.function.Instructions() {
			if call.Callee() != name {
				continue
			}
			found.at = call
			if err := w.attribute(caller, found, frames, seen); err != nil {
				return err
			}
		}
	}
	return nil
}
