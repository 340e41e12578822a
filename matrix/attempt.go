package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/output/logfile"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/scratch"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// attempt is one try at a job, with the files that it left.
type attempt struct {
	runner.Outcome
	dir     string
	step    string
	started time.Time
	// broken is the runner's own error: the job did not get to say how it went.
	broken error
	// failure is nil while nothing is known to be wrong.
	failure *failure
	// offset is that of the evidence in the log.
	offset int64
}

// failure is a diagnosis whose paths are relative to the project.
type failure struct {
	diagnose.Diagnosis
	step string
}

func (r *run) newAttempt(step string) *attempt {
	a := &attempt{step: step, started: time.Now()}
	a.dir, a.broken = os.MkdirTemp(r.Scratch, "job-")
	return a
}

func (a *attempt) run(ctx context.Context, env runner.Environment, spec runner.Spec) {
	if a.broken != nil {
		return
	}
	spec.Dir = a.dir
	a.Outcome, a.broken = env.Run(ctx, spec)
	a.step = cmp.Or(a.read("step"), a.step)
}

func (a *attempt) discard() {
	if a.dir != "" {
		scratch.Remove(a.dir)
	}
}

func (a *attempt) path(name ...string) string {
	return filepath.Join(append([]string{a.dir, "out"}, name...)...)
}

// read returns a small file that the job left; empty if it left none.
func (a *attempt) read(name ...string) string {
	content, _ := os.ReadFile(a.path(name...))
	return strings.TrimSpace(string(content))
}

func (a *attempt) has(name ...string) bool {
	_, err := os.Stat(a.path(name...))
	return err == nil
}

func (a *attempt) passed() bool { return a.broken == nil && a.failure == nil && !a.has("status") }

// diagnose masks the secrets in the log and, if the job failed, finds out why.
func (r *run) diagnose(a *attempt, step diagnose.Step) {
	if a.broken == nil {
		a.broken = r.masker.MaskFile(a.path("log"))
	}
	if a.broken == nil && a.has("status") {
		a.broken = r.diagnoseLog(a, step)
	}
	if a.broken != nil {
		a.failure = r.infrastructureFailure(a.step, a.broken)
	}
}

func (r *run) diagnoseLog(a *attempt, step diagnose.Step) error {
	log, err := os.Open(a.path("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	status := a.read("status")
	options := diagnose.Options{Step: step, TimedOut: status == "timeout"}
	options.ExitCode, _ = strconv.Atoi(status)
	for _, rule := range r.plan.Rules {
		options.Rules = append(options.Rules, diagnose.Rule(rule))
	}
	d, err := diagnose.Log(log, options)
	if err != nil {
		return err
	}
	// Without the place of the private copy, both runners tell a failure in the same words.
	texts := []*string{&d.Evidence, &d.Excerpt, &d.Signature}
	for i := range d.Others {
		texts = append(texts, &d.Others[i].Evidence, &d.Others[i].Signature)
	}
	for _, text := range texts {
		*text = strings.ReplaceAll(*text, a.Root+"/", "")
	}
	d.Location = r.locateEvidence(d, a.Root)
	a.failure, a.offset = &failure{Diagnosis: d, step: a.step}, d.Offset
	return nil
}

// infrastructureFailure explains an error that is not the build's: the engine's, or this machine's.
func (r *run) infrastructureFailure(step string, err error) *failure {
	if unusable, is := errors.AsType[runner.Unusable](err); is {
		return ownFailure(step, results.Toolchain, r.masker.Mask(string(unusable)), "")
	}
	return &failure{Diagnosis: diagnose.Text(r.masker.Mask(err.Error()), diagnose.Options{Step: diagnose.Toolchain}), step: step}
}

// ownFailure is one that gfxmatrix found by itself, not in a log.
func ownFailure(step string, cause results.Cause, evidence, hint string) *failure {
	f := &failure{step: step}
	f.Cause, f.Evidence, f.Signature, f.Hint = cause, evidence, evidence, hint
	return f
}

// record saves the attempt's log under a name. If it cannot, that becomes the attempt's failure,
// unless it has one: a pass that lost its log is no complete result.
func (r *run) record(a *attempt, name string) results.Attempt {
	record := results.Attempt{Step: a.step, Seconds: time.Since(a.started).Round(time.Millisecond).Seconds()}
	var err error
	if record.Log, err = r.saveLog(a, "logs/"+name+".log"); err != nil && a.failure == nil {
		a.failure = r.infrastructureFailure(a.step, err)
	}
	if a.failure != nil {
		record.Cause, record.Evidence = a.failure.Cause, a.failure.Evidence
	}
	return record
}

func (r *run) saveLog(a *attempt, name string) (string, error) {
	if a.broken != nil {
		return r.Recorder.Save(name, strings.NewReader(r.masker.Mask(a.broken.Error())+"\n"), 0o644)
	}
	log, err := os.Open(a.path("log"))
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
	verdict := ""
	if a.failure != nil {
		verdict = fmt.Sprintf("%s: %s", a.failure.Cause, a.failure.Evidence)
	}
	return r.Recorder.Save(name, logfile.Shorten(log, info.Size(), a.offset, verdict), 0o644)
}

// logName keeps the plain name for the first attempt.
func logName(base string, number int) string {
	if number == 1 {
		return base
	}
	return fmt.Sprintf("%s.attempt-%d", base, number)
}
