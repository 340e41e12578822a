package matrix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/text/logfile"
)

// attempt is one try at a job, with the files that it left.
type attempt struct {
	runner.Outcome
	dir string
	// workdir is the folder of the source in which the job's steps start.
	workdir string
	// step is the last step that was started.
	step    string
	started time.Time
	// broken is an error of the runner itself. The job then has no report.
	broken error
	// failures lists what went wrong so far. Paths are relative to the project, and offsets count from the
	// start of the whole log.
	failures []diagnose.Failure
}

func (r *runState) newAttempt(step string) *attempt {
	a := &attempt{step: step, started: time.Now()}
	a.dir, a.broken = os.MkdirTemp(r.Scratch, "job-")
	return a
}

// complete adds the row's toolchain and the names of the secrets to a request.
func (row *row) complete(request runner.Request) runner.Request {
	request.Job.Toolchain, request.Job.Secrets = row.toolchain, slices.Sorted(maps.Keys(request.Secrets))
	return request
}

// runJob runs a job in the row, and finds out why it failed if it did.
func (r *runState) runJob(ctx context.Context, row *row, a *attempt, request runner.Request) {
	if a.broken == nil {
		request.Dir, a.workdir = a.dir, request.Job.Workdir
		a.Outcome, a.broken = row.env.Run(ctx, row.complete(request))
	}
	if steps := a.Report.Steps; len(steps) > 0 {
		a.step = steps[len(steps)-1].Name
	}
	if a.broken == nil && a.Report.Unusable != "" {
		a.broken = runner.Unusable(a.Report.Unusable)
	}
	if record := a.Report.Failed(); a.broken == nil && record != nil {
		a.broken = r.diagnoseStep(a, *record, kindOfStep(record.Name, request.Job))
	}
	if a.broken != nil {
		r.failOnError(a, a.broken)
	}
}

// kindOfStep tells package diagnose how to read a step's log. Installing the configuration's packages counts
// as the project's own work, since the user chose them.
func kindOfStep(name string, j job.Job) diagnose.Step {
	switch {
	case name == job.StepTest || name == job.StepGPUTest:
		return diagnose.Test
	case name == job.StepProbe, name == job.StepInstall && (j.Install.Repository != nil || len(j.Install.Packages) == 0):
		return diagnose.Toolchain
	default:
		return diagnose.Build
	}
}

func (a *attempt) discard() {
	if a.dir != "" {
		scratch.Remove(a.dir)
	}
}

func (a *attempt) path(name ...string) string {
	return filepath.Join(runner.OutputIn(a.dir), filepath.Join(name...))
}

func (a *attempt) passed() bool { return len(a.failures) == 0 }

// reported returns the failures as the results hold them.
func (a *attempt) reported() []results.Failure {
	var failures []results.Failure
	for _, failure := range a.failures {
		failures = append(failures, failure.Failure)
	}
	return failures
}

func (r *runState) diagnoseStep(a *attempt, record job.StepRecord, kind diagnose.Step) error {
	log, err := os.Open(a.path(job.LogFile))
	if err != nil {
		return err
	}
	defer log.Close()
	if _, err := log.Seek(record.LogOffset, io.SeekStart); err != nil {
		return err
	}
	failures, err := diagnose.Record(record, log, kind, r.policy.Rules)
	for _, failure := range failures {
		failure.Offset += record.LogOffset
		a.failures = append(a.failures, r.inProjectTerms(failure, record.Name, a))
	}
	return err
}

// inProjectTerms gives a failure its step, and makes its paths relative to the project. Both runners
// then tell a failure in the same words, though they keep the source in different places.
func (r *runState) inProjectTerms(failure diagnose.Failure, step string, a *attempt) diagnose.Failure {
	failure.Step = step
	for _, text := range []*string{&failure.Evidence, &failure.Excerpt, &failure.Signature, &failure.Hint} {
		*text = r.masker.Mask(withoutRoot(*text, a.Root))
	}
	failure.Location = r.locateFailure(failure, a.Root, a.workdir)
	r.blameMissingHeader(&failure)
	if failure.Command != nil {
		if source, inProject := strings.CutPrefix(failure.Command.Source, a.Root+"/"); inProject {
			failure.Source = source
		}
	}
	return failure
}

// failOnError gives the attempt a failure that is not the build's: the engine's, or this machine's.
func (r *runState) failOnError(a *attempt, err error) {
	text := r.masker.Mask(err.Error())
	if _, is := errors.AsType[runner.Unusable](err); is {
		a.fail(results.Failure{Cause: results.Toolchain, Evidence: text, Signature: text})
		return
	}
	failure := diagnose.Message(text, diagnose.Toolchain)
	if hinted, is := errors.AsType[runner.HintedError](err); is {
		failure.Hint = hinted.Hint
	}
	a.fail(failure)
}

// fail adds a failure that no step's log shows.
func (a *attempt) fail(f results.Failure) {
	if f.Step == "" {
		f.Step = a.step
	}
	a.failures = append(a.failures, diagnose.Failure{Failure: f})
}

// record saves the attempt's log under a name, and returns the attempt as the results list it. A passing
// attempt whose log cannot be saved becomes a failure.
func (r *runState) record(a *attempt, name string, deciding results.Failure) results.Attempt {
	record := results.Attempt{Step: a.step, Seconds: time.Since(a.started).Round(time.Millisecond).Seconds()}
	var err error
	if record.Log, err = r.saveLog(a, name); err != nil && a.passed() {
		r.failOnError(a, err)
		deciding = a.failures[0].Failure
	}
	record.Cause, record.Evidence = deciding.Cause, deciding.Evidence
	return record
}

func (r *runState) saveLog(a *attempt, name string) (string, error) {
	if a.broken != nil {
		return r.Recorder.Save(name, strings.NewReader(r.masker.Mask(a.broken.Error())+"\n"), 0o644)
	}
	log, err := os.Open(a.path(job.LogFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r.Recorder.Save(name, strings.NewReader(""), 0o644)
	}
	if err != nil {
		return "", err
	}
	defer log.Close()
	info, err := log.Stat()
	if err != nil {
		return "", err
	}
	verdict, offset := "", int64(0)
	if !a.passed() {
		verdict, offset = fmt.Sprintf("%s: %s", a.failures[0].Cause, a.failures[0].Evidence), a.failures[0].Offset
	}
	return r.Recorder.Save(name, logfile.Shorten(log, info.Size(), offset, verdict), 0o644)
}

// logName returns the name of an attempt's log. The first attempt's has no number.
func logName(base string, number int) string {
	if number == 1 {
		return "logs/" + base + ".log"
	}
	return fmt.Sprintf("logs/%s.attempt-%d.log", base, number)
}

// input makes a folder to serve as the job's source, and calls fill to write its files.
func (a *attempt) input(fill func(dir string) error) string {
	dir := filepath.Join(a.dir, "input")
	if a.broken == nil {
		a.broken = os.Mkdir(dir, 0o755)
	}
	if a.broken == nil {
		a.broken = fill(dir)
	}
	return dir
}
