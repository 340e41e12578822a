package matrix

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

// additions are the packages that a row got because its builds asked for them.
type additions struct {
	mu sync.Mutex
	// installs holds the packages of each install that added something, in order.
	installs [][]string
	// tried holds the outcome of each install, by its packages.
	tried map[string]addition
}

type addition struct {
	// number is the install's position in installs, counted from 1. It is 0 if it added nothing.
	number   int
	failures []results.Failure
	ended    time.Time
}

// count returns the number of installs so far. It waits for one that is under way, so that no build
// starts without it.
func (a *additions) count() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.installs)
}

// installMissing installs the ROCm libraries and build tools that an attempt's failures ask for. It reports
// whether the row has gained any of them since the attempt began, in which case the build is worth repeating.
// additionsBefore is the number of installs at that time.
func (r *runState) installMissing(ctx context.Context, row *row, a *attempt, additionsBefore int) (added bool) {
	if row.Installed || !r.recipe.InstallMissing {
		return false
	}
	row.additions.mu.Lock()
	defer row.additions.mu.Unlock()
	for i := range a.failures {
		failure := &a.failures[i]
		provider, found := libraries.Find(failure.Missing)
		packages := row.packagesOf(provider)
		if !found || provider.Kind == libraries.Other || len(packages) == 0 {
			continue
		}
		tried := r.add(ctx, row, packages, a.started)
		added = added || tried.number > additionsBefore
		switch {
		case len(tried.failures) == 0:
		case tried.failures[0].Cause.Status() == results.Error:
			// With the network down, nothing is known about the project.
			*failure = diagnose.Failure{Failure: tried.failures[0]}
			failure.Hint = strings.TrimSpace("The build needs " + provider.Name + ", which could not be fetched. " + failure.Hint +
				" Or use an image that has it, or install it in setup.")
		default:
			// It is our own install that failed, so nothing is known about the project either.
			failure.Cause = results.Toolchain
			failure.Hint = "The build needs " + provider.Name + ", but " + strings.Join(packages, ", ") + " could not be installed (" +
				tried.failures[0].Evidence + "). Use an image that has it, or install it in setup."
		}
	}
	return added
}

// packagesOf returns the packages to install for a provider. A ROCm in /usr was built by Debian or Ubuntu, and
// needs their packages in place of AMD's.
func (row *row) packagesOf(provider libraries.Provider) []string {
	if len(provider.AMD) > 0 && row.toolchain.Root != "/usr" {
		return provider.AMD
	}
	return provider.Debian
}

// add installs packages, unless that has been tried. An install that failed for the network is tried again
// for a build that began after it, as a cell's next attempt does. The row's additions must be locked.
func (r *runState) add(ctx context.Context, row *row, packages []string, buildBegan time.Time) addition {
	name := strings.Join(packages, " ")
	if tried, found := row.additions.tried[name]; found {
		if len(tried.failures) == 0 || tried.failures[0].Cause != results.Network || tried.ended.After(buildBegan) {
			return tried
		}
	}
	var tried addition
	installed := false
	_, tried.failures = r.runStage(ctx, row, stage{
		name: packages[0], step: job.StepInstall, activity: "installing " + strings.Join(packages, ", "),
		run: func(ctx context.Context, a *attempt, log *liveLog) {
			r.install(ctx, row, a, log, packages[0], job.Install{Packages: packages})
			// Nothing is printed where the row had the packages all along.
			info, err := os.Stat(a.path(job.LogFile))
			installed = a.passed() && err == nil && info.Size() > 0
		},
	})
	r.Recorder.RowActivity(row.Name, "")
	if installed {
		row.additions.installs = append(row.additions.installs, packages)
		tried.number = len(row.additions.installs)
		r.remember(row)
		info := row.info
		info.Packages = slices.Concat(row.additions.installs...)
		info.Notes = append(slices.Clone(info.Notes), "installed what the build asked for; to spare a new machine one failed build, add: packages: ["+
			strings.Join(slices.Concat(r.recipe.Packages, info.Packages), ", ")+"]")
		r.Recorder.RowReady(info)
	}
	if row.additions.tried == nil {
		row.additions.tried = map[string]addition{}
	}
	tried.ended = time.Now()
	row.additions.tried[name] = tried
	return tried
}

// blameMissingTools keeps the project from being blamed for a tool that this machine lacks, and that
// a container would have been given.
func blameMissingTools(row *row, a *attempt) {
	for i, failure := range a.failures {
		if tool := failure.Missing.Program; slices.Contains(row.missingTools, tool) {
			a.failures[i].Cause, a.failures[i].Hint = results.Toolchain, "Install "+tool+" on this machine."
		}
		if row.Installed && failure.Missing.CMakeVersion != "" {
			if provider, exists := libraries.Find(failure.Missing); exists {
				a.failures[i].Cause, a.failures[i].Hint = results.Toolchain, "This machine's CMake is too old. Install "+provider.Name+"."
			}
		}
	}
}
