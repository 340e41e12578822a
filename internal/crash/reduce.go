package crash

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
	"github.com/gfxmatrix/gfxmatrix/internal/crash/reducer"
)

// reduction makes the IR of a crash smaller. Each step keeps its result only if that still crashes with the
// build's signature, so the reduction can stop after any step.
type reduction struct {
	*Reproducer
	row Row
	// compile is the command for IR, less its input and output.
	compile []string
	// optimized says that the IR has been through the optimizer, so the crash is the backend's.
	optimized bool
	// module is the smallest crashing IR so far. text is its published form, empty until it has been reduced at
	// all, and shownCommand compiles text.
	module             *ir.Module
	text, shownCommand string
	// frames says where in the source the crash is, as far as that is known.
	frames []ir.Frame
}

func (r *reduction) run(ctx context.Context) error {
	if err := r.emit(ctx); err != nil || r.module == nil {
		return err
	}
	whole := r.module
	functions, err := r.narrow(ctx, whole, whole.Functions())
	if len(functions) == 1 {
		r.frames = reducer.Frames(whole, functions[0], "")
	}
	if err != nil {
		return err
	}
	if len(functions) == 1 {
		isolated, origins := reducer.Isolate(r.module, functions[0])
		found, err := r.narrow(ctx, isolated, isolated.Functions())
		if err != nil {
			return err
		}
		if len(found) == 1 {
			r.frames = reducer.Frames(whole, functions[0], origins[found[0]])
			return r.tidy(ctx)
		}
	}

	// The crash takes more than one instruction.
	if err := r.publishTidyCopy(ctx); err != nil {
		return err
	}
	finished, err := r.llvmReduce(ctx, whole)
	if err != nil {
		return err
	}
	if err := r.tidy(ctx); err != nil || finished {
		return err
	}
	return context.DeadlineExceeded
}

// trials compiles each module, in one job.
func (r *reduction) trials(ctx context.Context, modules ...*ir.Module) ([]trial, error) {
	inputs := files{}
	var commands []string
	for i, module := range modules {
		name := fmt.Sprintf("%d.ll", i)
		var err error
		if inputs[name], err = r.crash.write(module.String()); err != nil {
			return nil, err
		}
		commands = append(commands, shellescape.QuoteCommand(r.compile)+" "+name+" -o output")
	}
	return r.crash.try(ctx, r.row, inputs, commands...)
}

// accept keeps the first of the modules that crashes as the build did, and reports whether there was one.
func (r *reduction) accept(ctx context.Context, modules ...*ir.Module) (bool, error) {
	trials, err := r.trials(ctx, modules...)
	i := slices.IndexFunc(trials, r.crash.same)
	if i >= 0 {
		r.module = modules[i]
	}
	return i >= 0, err
}

// publish makes the smallest module so far the result.
func (r *reduction) publish() {
	r.text = r.module.String()
	r.shownCommand = shellescape.QuoteCommand(slices.Concat(r.compile, []string{ReducedFile, "-o", "reduced.o"}))
}

// narrow bisects the functions of a module, and returns the smallest group that crashes by itself. It returns
// none if the crash needs them all.
func (r *reduction) narrow(ctx context.Context, module *ir.Module, functions []string) ([]string, error) {
	const parts, maxJobs = 6, 24
	var found []string
	pending := [][]string{functions}
	for jobs := 0; len(pending) > 0 && len(found) != 1 && jobs < maxJobs && len(functions) > 0; jobs++ {
		groups := slices.Collect(slices.Chunk(pending[0], (len(pending[0])+parts-1)/parts))
		pending = pending[1:]
		var modules []*ir.Module
		for _, group := range groups {
			if !r.optimized {
				group = module.WithCallees(group) // The crash may come only once they are inlined.
			}
			modules = append(modules, module.Keep(group))
		}
		trials, err := r.trials(ctx, modules...)
		if err != nil {
			return found, err
		}
		if i := slices.IndexFunc(trials, r.crash.same); i >= 0 {
			found, pending, r.module = groups[i], [][]string{groups[i]}, modules[i]
			r.publish()
			continue
		}
		// A compiler stops at its first failure, which may hide the one that is sought.
		for i, t := range trials {
			if t.status != 0 && len(groups[i]) > 1 {
				pending = append(pending, groups[i])
			}
		}
	}
	return found, nil
}

// tidy removes debug information and unused attributes if the crash stays without them, and publishes the
// result.
func (r *reduction) tidy(ctx context.Context) error {
	_, err := r.accept(ctx, reducer.Bare(r.module), reducer.WithoutDebugInfo(r.module))
	if r.text != "" {
		r.publish()
	}
	return err
}

// publishTidyCopy publishes a tidied copy, and keeps working on the module that still has its line tables.
func (r *reduction) publishTidyCopy(ctx context.Context) error {
	module := r.module
	err := r.tidy(ctx)
	r.module = module
	return err
}

// LacksReducer reports whether the investigation could use llvm-reduce, and the row has none.
func (r *Reproducer) LacksReducer(ctx context.Context, row Row) bool {
	if !r.crash.isClang() {
		return false
	}
	trials, err := r.crash.try(ctx, row, nil, `command -v "$(`+shellescape.Quote(r.crash.saved.Program)+` -print-prog-name=llvm-reduce)"`)
	return err == nil && trials[0].status != 0
}

//go:embed scripts/llvm-reduce.sh
var llvmReduceScript string

// llvmReduce runs the row's llvm-reduce, if it has one, for nearly all the time that is left.
func (r *reduction) llvmReduce(ctx context.Context, whole *ir.Module) (finished bool, err error) {
	// Leave time to fetch the result and check its signature.
	const reserve = 10 * time.Second
	deadline, _ := ctx.Deadline()
	left := time.Until(deadline)
	input, err := r.crash.write(r.module.String())
	if err != nil {
		return false, err
	}
	seconds := max(1, int(max(left-reserve, left/2).Seconds()))
	script := r.crash.testWriter() + fmt.Sprintf("compile=(%s)\nseconds=%d\n", shellescape.QuoteCommand(r.compile), seconds) + llvmReduceScript
	out, err := r.crash.run(ctx, r.row, script, files{"input.ll": input})
	finished = strings.TrimSpace(out["status"]) != fmt.Sprint(statusTimedOut)
	if err != nil || out[ReducedFile] == "" {
		return finished, err
	}
	accepted, err := r.accept(ctx, ir.Parse(out[ReducedFile]))
	if accepted {
		r.publish()
		// The reduced module has lost the callers, which the whole one still knows.
		if function, instruction := reducer.Culprit(r.module); instruction != "" {
			r.frames = slices.Concat(reducer.Frames(r.module, function, instruction), reducer.Frames(whole, function, "")[1:])
		} else if function != "" {
			r.frames = reducer.Frames(whole, function, "")
		}
	}
	return finished, err
}
