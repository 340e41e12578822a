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

// Places in a container. None of ours is in /tmp, which a build may empty.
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

type environment struct {
	runner    *Runner
	row, user string
	// planned is the row, with its image resolved to a digest. source is the project's folder.
	planned plan.Row
	source  string

	mu sync.Mutex
	// container is the row as it is now, and is of use only in session.
	container *dagger.Container
	session   *session
	// kept holds the jobs that have changed the row.
	kept []runner.Request
	// built holds a builtCell for each Request.Dir that gpu-test will go on from.
	built sync.Map
}

func (e *environment) Image() string { return e.planned.Image }

func (e *environment) current() *dagger.Container {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.container
}

// Run starts the job again if the connection drops.
func (e *environment) Run(ctx context.Context, request runner.Request) (outcome runner.Outcome, err error) {
	if request.GPURuntime != nil {
		return e.runOnGPU(ctx, request)
	}
	tries := 0
	err = e.runner.connection.persist(ctx, func(s *session) (err error) {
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
		// If the row was restored in a later session meanwhile, this has it restored once more.
		e.container, e.session = changed, s
		return e.remember(ctx, request)
	})
	if tries > 1 {
		outcome.Report.Notes = append(outcome.Report.Notes, droppedNote)
	}
	return outcome, err
}

// runIn also returns the container that a passing job with Keep has left.
func (e *environment) runIn(ctx context.Context, row *dagger.Container, request runner.Request) (outcome runner.Outcome, changed *dagger.Container, err error) {
	err = e.runner.connection.do(ctx, request.Title, func(ctx context.Context) (err error) {
		if outcome, changed, err = e.attempt(ctx, row, request); exitStatus(err) == job.ExitNotSpooled {
			// The engine joined this job with the same one of another run, which took the archive.
			request.Fresh = true
			outcome, changed, err = e.attempt(ctx, row, request)
		}
		return err
	})
	return outcome, changed, err
}

// attempt has the engine cache a job that passes, and never one that fails: the attempt stays out of
// the cache's key, and a failed job is a failed exec, whose archive comes by way of the spool.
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

// withInputs also returns the name of the variable in which the agent expects the attempt.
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
	// The order is a file because the engine shows arguments, and apt-mirror may hold a password.
	container = e.withSpool(container).WithMountedDirectory(sourcePath, source).WithMountedFile(orderPath, c.Host().File(orderFile))
	if request.Job.Cell != nil {
		container = container.WithMountedCache(cachePath, e.runner.cacheVolume())
	}
	if request.Fresh {
		container = neverCached(container)
	}
	for _, name := range slices.Sorted(maps.Keys(request.Secrets)) {
		// The engine knows a secret by its name alone, so a new value needs a new name to be built
		// anew. The name shows in traces: it is slow to compute, and too short to settle a guess.
		mark, err := pbkdf2.Key(sha256.New, request.Secrets[name], []byte(name), 10_000, 4)
		if err != nil {
			return nil, "", err
		}
		container = container.WithSecretVariable(name, c.SetSecret(fmt.Sprintf("%s-%x", name, mark), request.Secrets[name]))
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
	// The engine reads a path once in a session, so each order has a folder of its own.
	dir, err := os.MkdirTemp(request.Dir, "order-")
	if err != nil {
		return "", "", err
	}
	file = filepath.Join(dir, "order.json")
	return file, variable, os.WriteFile(file, content, 0o644)
}

func neverCached(container *dagger.Container) *dagger.Container {
	return container.WithEnvVariable(neverCachedVariable, rand.Text())
}

func withoutInputs(container *dagger.Container, request runner.Request) *dagger.Container {
	for _, name := range slices.Sorted(maps.Keys(request.Secrets)) {
		container = container.WithoutSecretVariable(name)
	}
	if request.Fresh {
		container = container.WithoutEnvVariable(neverCachedVariable)
	}
	return container.WithoutMount(sourcePath).WithoutMount(outPath).WithoutMount(orderPath).WithoutMount(spoolPath)
}

// exitStatus is 0 for an error that is not a command's.
func exitStatus(err error) int {
	if failed, is := errors.AsType[*dagger.ExecError](err); is {
		return failed.ExitCode
	}
	return 0
}
