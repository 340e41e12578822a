package crash

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Reproducer is a script, with its inputs, that runs a crashed command away from the project.
type Reproducer struct {
	// Files maps each name in the reproducer's folder to a file in the crash's.
	Files map[string]string
	// Doubt says why the script could not be confirmed. It is empty if the script crashed as the build did.
	Doubt string

	crash   *Crash
	command command
}

// Reproduce returns the first variant of the command that crashes in the row as the build did. If none does,
// it returns the likeliest, with Doubt set.
func (c *Crash) Reproduce(ctx context.Context, row Row, origin Origin) (*Reproducer, error) {
	candidates, err := c.candidates()
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, errors.New(cmp.Or(c.saved.Problem, "the command has no input"))
	}
	var likeliest *Reproducer
	for _, candidate := range candidates {
		r := &Reproducer{Files: maps.Clone(candidate.inputs), crash: c, command: candidate}
		if r.Files[Script], err = c.write(c.script(candidate, origin)); err != nil {
			return nil, err
		}
		if err := os.Chmod(r.Files[Script], 0o755); err != nil {
			return nil, err
		}
		if r.Doubt = r.confirm(ctx, row); r.Doubt == "" {
			return r, nil
		}
		likeliest = cmp.Or(likeliest, r)
		if ctx.Err() != nil {
			break
		}
	}
	if c.saved.Problem != "" {
		likeliest.Doubt += "; the command was not saved whole: " + c.saved.Problem
	}
	return likeliest, nil
}

// runScript runs repro.sh as on a machine where the user's own COMPILER and SOURCE are not set.
const runScript = "COMPILER= SOURCE= sh ./" + Script

// confirm runs the script, and returns what is wrong with it.
func (r *Reproducer) confirm(ctx context.Context, row Row) string {
	trials, err := r.crash.try(ctx, row, r.Files, runScript)
	if err != nil {
		return "repro.sh could not be tried: " + err.Error()
	}
	switch failure := diagnoseCommand(r.crash.asBuild(trials[0])); {
	case r.crash.same(trials[0]):
		return ""
	case trials[0].status == 0:
		return "repro.sh does not reproduce the crash: it compiles"
	case failure.Cause != results.CompilerCrash:
		return "repro.sh does not reproduce the crash: it fails with " + failure.Evidence
	default:
		return "repro.sh crashes the compiler, but with another signature: " + failure.Signature
	}
}
