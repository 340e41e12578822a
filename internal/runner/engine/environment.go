package engine

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// Paths in a container. None is in /tmp, because a build may empty that.
const (
	sourcePath = "/src"
	agentPath  = "/gfxmatrix/agent"
	orderPath  = "/gfxmatrix/order.json"
	rowPath    = "/gfxmatrix/row"
	outPath    = "/gfxmatrix/out"
	cachePath  = "/gfxmatrix/cache"
	spoolPath  = "/gfxmatrix/spool"

	neverCachedVariable = "GFXMATRIX_NEVER_CACHED"

	droppedNote = "the connection to the Dagger engine dropped, so the job was started again"
)

// environment is one row's container.
type environment struct {
	runner    *Runner
	row, user string
	// planned is the row, with its image resolved to a digest. source is the project's folder.
	planned plan.Row
	source  string

	mu sync.Mutex
	// container is the row with the changes of all kept jobs. It is valid only in session.
	container *dagger.Container
	session   *session
	// kept holds the jobs that have changed the row, to repeat them after a reconnect.
	kept []runner.Request
	// built holds a builtCell for each Request.Dir whose gpu-test has yet to run.
	built sync.Map
}

func (e *environment) Image() string { return e.planned.Image }

func (e *environment) current() *dagger.Container {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.container
}

// Run runs a job, and restarts it if the connection drops.
func (e *environment) Run(ctx context.Context, request runner.Request) (outcome runner.Outcome, err error) {
	if request.GPURuntime != nil {
		return e.runOnGPU(ctx, request)
	}
	tries := 0
	err = e.runner.connection.withReconnect(ctx, func(s *session) (err error) {
		if tries++; tries > 1 && request.Log != nil {
			fmt.Fprintf(request.Log, "\ngfxmatrix: %s\n", droppedNote)
		}
		row, err := e.restore(ctx, s)
		if err != nil {
			return err
		}
		var changed *dagger.Container
		if outcome, changed, err = e.runIn(ctx, row, request); err != nil || changed == nil {
			return err
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		// If a newer session has restored the row meanwhile, recording s makes the next job restore it again.
		e.container, e.session = changed, s
		return e.remember(ctx, request)
	})
	if tries > 1 {
		outcome.Report.Notes = append(outcome.Report.Notes, droppedNote)
	}
	return outcome, err
}

// runIn runs a job in the given container. If the job has Keep set and passes, it also returns the changed
// container.
func (e *environment) runIn(ctx context.Context, row *dagger.Container, request runner.Request) (outcome runner.Outcome, changed *dagger.Container, err error) {
	err = e.runner.connection.do(ctx, request.Title, func(ctx context.Context) (err error) {
		if outcome, changed, err = e.attempt(ctx, row, request); exitStatus(err) == job.ExitNotSpooled {
			// The engine merged this job with an identical one of another run, and that run took the archive.
			request.Fresh = true
			outcome, changed, err = e.attempt(ctx, row, request)
		}
		return err
	})
	return outcome, changed, err
}

// attempt runs the agent once, so that the engine caches a pass but never a failure. The attempt's name is
// in a volatile variable, which is not part of the cache key. A failed job exits non-zero, which the
// engine does not cache, and leaves its archive in the spool volume for a second exec to fetch.
func (e *environment) attempt(ctx context.Context, row *dagger.Container, request runner.Request) (outcome runner.Outcome, changed *dagger.Container, err error) {
	outcome.Root = sourcePath
	attempt := job.Attempt{Name: e.runner.logs.newName(), Jobs: max(1, request.Jobs), KeepGoing: request.KeepGoing}
	container, variable, err := e.withInputs(ctx, row, request)
	if err != nil {
		return outcome, nil, err
	}
	value, err := json.Marshal(attempt)
	if err != nil {
		return outcome, nil, err
	}
	container = container.WithVolatileVariable(variable, string(value)).
		WithExec([]string{agentPath, job.CommandRun}, dagger.ContainerWithExecOpts{RedirectStdin: orderPath})

	live := e.runner.logs.follow(e.runner, e.withSpool(row), attempt.Name, request.Log)
	defer live.finish(filepath.Join(runner.OutputIn(request.Dir), job.LogFile))
	err = download(ctx, container, request.Dir)
	switch {
	case exitStatus(err) == job.ExitSpooled:
		fetch := []string{agentPath, job.CommandFetch, spoolPath + "/" + attempt.Name, outPath + "/" + job.ArchiveFile}
		err = download(ctx, e.withSpool(row).WithExec(fetch), request.Dir)
	case err == nil && request.Keep:
		changed = withoutInputs(container, request).WithoutVolatileVariable(variable)
	}
	if err != nil {
		return outcome, nil, err
	}
	e.rememberBuilt(request, row, container)
	outcome.Report, err = runner.ReadReport(request.Dir)
	outcome.Cached = outcome.Report.Attempt != attempt.Name
	return outcome, changed, err
}

func (e *environment) withSpool(container *dagger.Container) *dagger.Container {
	c := e.runner.connection
	return container.WithMountedDirectory(outPath, c.Directory()).WithMountedCache(spoolPath, c.CacheVolume("gfxmatrix-spool"))
}

// withInputs adds a job's order, source, caches and secrets to a container. It also returns the name of
// the variable in which the agent expects the attempt.
func (e *environment) withInputs(ctx context.Context, container *dagger.Container, request runner.Request) (*dagger.Container, string, error) {
	c := e.runner.connection
	orderFile, variable, err := e.writeOrder(request)
	if err != nil {
		return nil, "", err
	}
	source, err := e.runner.directory(ctx, request.Source)
	if err != nil {
		return nil, "", err
	}
	// The order is passed as a file because the engine logs arguments, and apt-mirror may hold a password.
	container = e.withSpool(container).WithMountedDirectory(sourcePath, source).WithMountedFile(orderPath, c.Host().File(orderFile))
	if request.Job.Cell != nil {
		container = container.WithMountedCache(cachePath, e.runner.cacheVolume())
	}
	if request.Fresh {
		container = neverCached(container)
	}
	for _, name := range slices.Sorted(maps.Keys(request.Secrets)) {
		// The engine's cache key holds a secret's name but not its value, so the name includes a hash of
		// the value. Names appear in traces, so the hash is slow and too short to confirm a guess.
		hash, err := pbkdf2.Key(sha256.New, request.Secrets[name], []byte(name), 10_000, 4)
		if err != nil {
			return nil, "", err
		}
		container = container.WithSecretVariable(name, c.SetSecret(fmt.Sprintf("%s-%x", name, hash), request.Secrets[name]))
	}
	return container, variable, nil
}

func (e *environment) writeOrder(request runner.Request) (file, variable string, err error) {
	described, err := json.Marshal(request.Job)
	if err != nil {
		return "", "", err
	}
	// A volatile variable has one value in a whole session, so each job needs one of its own.
	variable = fmt.Sprintf("GFXMATRIX_%.8X", sha256.Sum256(fmt.Appendf(described, "%q %q", e.row, request.Title)))
	content, err := json.Marshal(job.Order{
		Job:       request.Job,
		Places:    job.Places{Source: sourcePath, Output: outPath, Scratch: job.ContainerScratch, Row: rowPath, Cache: cachePath},
		Container: &job.Container{AttemptVariable: variable, Spool: spoolPath, User: e.user},
	})
	if err != nil {
		return "", "", err
	}
	// The engine reads each host path only once in a session, so every order needs a new path.
	dir, err := os.MkdirTemp(request.Dir, "order-")
	if err != nil {
		return "", "", err
	}
	file = filepath.Join(dir, "order.json")
	return file, variable, os.WriteFile(file, content, 0o644)
}

// neverCached gives a container a cache key that no other has.
func neverCached(container *dagger.Container) *dagger.Container {
	return container.WithEnvVariable(neverCachedVariable, rand.Text())
}

// withoutInputs undoes withInputs, so that later jobs do not inherit them.
func withoutInputs(container *dagger.Container, request runner.Request) *dagger.Container {
	for _, name := range slices.Sorted(maps.Keys(request.Secrets)) {
		container = container.WithoutSecretVariable(name)
	}
	if request.Fresh {
		container = container.WithoutEnvVariable(neverCachedVariable)
	}
	return container.WithoutMount(sourcePath).WithoutMount(outPath).WithoutMount(orderPath).WithoutMount(spoolPath)
}

// exitStatus returns the exit status of a command that failed in a container, and 0 for any other error.
func exitStatus(err error) int {
	if failed, is := errors.AsType[*dagger.ExecError](err); is {
		return failed.ExitCode
	}
	return 0
}
