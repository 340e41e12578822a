package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/collect"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
)

// jobRun is the state of the job that the agent is running.
type jobRun struct {
	job.Order
	// output is where the job's files are gathered.
	output string
	masker *secrets.Masker
	log    *stepLog
	report job.Report
	// artifacts are still in the build tree, and are copied out when the job ends.
	artifacts []collect.Artifact
	// spentTree is the build tree, if no later job needs what the steps made in it.
	spentTree *collect.Tree
}

func runOrder(input io.Reader) error {
	var order job.Order
	if err := json.NewDecoder(input).Decode(&order); err != nil {
		return fmt.Errorf("read the job: %w", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	// If gfxmatrix has exited, writing to it must not kill the agent, which still has to end the job's processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if order.Container != nil {
		return runInContainer(ctx, order)
	}
	// The input closes when gfxmatrix exits or is killed, and that cancels the job.
	go func() {
		_, _ = io.Copy(io.Discard, input)
		stop()
	}()
	defer killStrays(order.Places.Scratch)
	r := newJobRun(order, order.Places.Output)
	err := r.do(ctx, filepath.Join(r.output, job.LogFile))
	for i := 0; err == nil && i < len(r.artifacts); i++ {
		err = r.artifacts[i].CopyTo(filepath.Join(r.output, job.ArtifactsFolder))
	}
	return err
}

func newJobRun(order job.Order, output string) *jobRun {
	values := map[string]string{}
	for _, name := range order.Job.Secrets {
		values[name] = os.Getenv(name)
	}
	return &jobRun{Order: order, output: output, masker: secrets.NewMasker(values), report: job.Report{Attempt: order.Attempt.Name}}
}

// do runs the job, and writes its report and other files to the output folder. The caller copies the
// artifacts. A step that fails is recorded in the report, and is not an error.
func (r *jobRun) do(ctx context.Context, logFile string) (err error) {
	for _, dir := range []string{r.output, r.Places.Source, r.Places.Scratch, r.Places.Row} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	if r.log, err = openLog(logFile, r.Container == nil); err != nil {
		return err
	}
	defer r.log.close()

	switch _, noBash := exec.LookPath("bash"); {
	case noBash != nil:
		r.report.Unusable = "there is no bash on PATH: install it, since every step runs in bash"
		if r.Container != nil {
			r.report.Unusable = job.NoBash
		}
	case r.Job.Install != nil:
		err = r.install(ctx)
	case r.Job.Probe != nil:
		err = r.probe(ctx)
	case r.Job.Shell:
		err = r.describeShell()
	default:
		err = r.runSteps(ctx)
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	return writeJSON(filepath.Join(r.output, job.ReportFile), r.report)
}

func (r *jobRun) failed() bool { return r.report.Unusable != "" || r.report.Failed() != nil }

func (r *jobRun) note(text string) { r.report.Notes = append(r.report.Notes, r.masker.Mask(text)) }

func writeJSON[T any](name string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644)
}
