package engine

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/gpu"
)

// withHome runs "$2" "$3" with HOME set to that of the user $1. On the engine, the agent does this itself.
const withHome = `home=$(getent passwd "${1%%:*}" | cut -d: -f6); HOME=${home:-$HOME} exec "$2" "$3"`

// builtCell is a container before and after a cell was built in it.
type builtCell struct{ before, after *dagger.Container }

func (e *environment) rememberBuilt(request runner.Request, before, after *dagger.Container) {
	if cell := request.Job.Cell; cell != nil && cell.KeepTree {
		e.built.Store(request.Dir, builtCell{before, after})
	}
}

// runOnGPU runs a job in this machine's Docker or Podman. It copies the row's image there once, and for
// each cell only the files that its build changed.
func (e *environment) runOnGPU(ctx context.Context, request runner.Request) (runner.Outcome, error) {
	runtime, outcome := *request.GPURuntime, runner.Outcome{Root: sourcePath}
	remembered, _ := e.built.LoadAndDelete(request.Dir)
	built, found := remembered.(builtCell)
	if !found {
		return outcome, errors.New("the cell's build tree was not kept")
	}
	image, err := e.runner.gpuImages.load(ctx, e, runtime, built.before)
	if err != nil {
		return outcome, err
	}
	files := filepath.Join(request.Dir, "built")
	err = e.runner.connection.do(ctx, request.Title+": built files", func(ctx context.Context) error {
		changed := built.before.Rootfs().Diff(built.after.Rootfs())
		_, err := changed.WithDirectory(sourcePath, built.after.Directory(sourcePath)).Export(ctx, files)
		return err
	})
	if err != nil {
		return outcome, err
	}
	outcome.Report, err = runAgent(ctx, runtime, gpu.Container{
		Image: image, Files: files, Env: request.Secrets, Result: path.Join(outPath, job.ReportFile),
		Command: []string{"bash", "-c", withHome, "bash", e.user, agentPath, job.CommandRun},
	}, request)
	return outcome, err
}

// runAgent runs the agent in a container with GPUs, and appends what it prints to the build's log. As on
// an installed toolchain, the agent stops when its input closes, so it does not outlive this process.
func runAgent(ctx context.Context, runtime docker.Runtime, container gpu.Container, request runner.Request) (report job.Report, err error) {
	log, err := os.OpenFile(filepath.Join(runner.OutputIn(request.Dir), job.LogFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return report, err
	}
	if container.Output = log; request.Log != nil {
		container.Output = io.MultiWriter(log, ignoringErrors{request.Log})
	}
	container.Input, err = json.Marshal(job.Order{
		Job:     request.Job,
		Places:  job.Places{Source: sourcePath, Output: outPath, Scratch: job.ContainerScratch, Row: rowPath, Cache: cachePath},
		Attempt: job.Attempt{Jobs: max(1, request.Jobs), KeepGoing: request.KeepGoing},
	})
	if err != nil {
		return report, err
	}
	result, err := container.Run(ctx, runtime)
	if err != nil {
		return report, err
	}
	err = json.Unmarshal(result, &report)
	for i := range report.Steps {
		report.Steps[i].LogOffset += logStart
	}
	return report, err
}

type ignoringErrors struct{ io.Writer }

func (w ignoringErrors) Write(text []byte) (int, error) {
	_, _ = w.Writer.Write(text)
	return len(text), nil
}

// gpuImages are the rows' images that this run has put into the machine's Docker or Podman.
type gpuImages struct {
	mu      sync.Mutex
	runtime docker.Runtime
	names   map[*dagger.Container]string
}

// load copies a row's image to the runtime, and returns its name there. It copies one image at a time,
// because each passes through a file of several GB.
func (g *gpuImages) load(ctx context.Context, e *environment, runtime docker.Runtime, row *dagger.Container) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if name, loaded := g.names[row]; loaded {
		return name, nil
	}
	archive := filepath.Join(e.runner.Scratch, "gpu-image.tar")
	defer os.Remove(archive)
	err := e.runner.connection.do(ctx, e.row+": image for "+runtime.Program, func(ctx context.Context) error {
		// The label gives the image an id of its own, so that removing it cannot affect another run.
		_, err := row.WithLabel("gfxmatrix.run", rand.Text()).Export(ctx, archive, dagger.ContainerExportOpts{
			MediaTypes: dagger.ImageMediaTypesDocker, ForcedCompression: dagger.ImageLayerCompressionUncompressed,
		})
		return err
	})
	if err != nil {
		return "", err
	}
	name, err := runtime.Load(ctx, archive)
	if err != nil {
		return "", err
	}
	if g.names == nil {
		g.names = map[*dagger.Container]string{}
	}
	g.runtime, g.names[row] = runtime, name
	return name, nil
}

func (g *gpuImages) remove() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, name := range g.names {
		_ = g.runtime.Remove(name) // The image has no tag, so if it stays, `image prune` removes it.
	}
}
