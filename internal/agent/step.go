package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// daemonGrace is how long a step's output is still read after it has ended, in case a daemon holds the pipe open.
const daemonGrace = 2 * time.Second

// bash returns the command that runs shell code as a step. Without the final exit, bash would replace
// itself with the last command, and could not report the signal that kills it.
func bash(script string, args ...string) *exec.Cmd {
	return exec.Command("bash", append([]string{"-e", "-o", "pipefail", "-c", script + "\n\nexit", "bash"}, args...)...)
}

// step runs a command in a process group of its own, and adds its record to the report. Processes that
// the command leaves in the group are killed.
func (r *jobRun) step(ctx context.Context, name string, command *exec.Cmd) error {
	record := job.StepRecord{Name: name, LogOffset: r.log.size, SharedKillCount: r.Container == nil || !hasOwnKillCount()}
	// The step writes to a pipe and not to the log file, which a redirection to /dev/stderr would truncate.
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	command.Stdout, command.Stderr = input, input
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shortages := watchShortages(r.Places.Source, r.Places.Scratch, os.TempDir())
	err = command.Start()
	input.Close()
	if err != nil {
		shortages.stop()
		return err
	}
	logged := make(chan struct{})
	go func() {
		masked := r.masker.Writer(r.log)
		_, _ = io.Copy(masked, output) // It ends at the pipe's end or at the deadline.
		masked.Close()
		close(logged)
	}()

	record.TimedOut = wait(ctx, command, r.Job.Timeout)
	_ = output.SetReadDeadline(time.Now().Add(daemonGrace))
	<-logged
	record.Exit = shim.ExitOf(command.ProcessState)
	record.OutOfMemory, record.DiskFull = shortages.stop()
	if record.TimedOut {
		r.log.say(fmt.Sprintf("%s was stopped after %g seconds", name, r.Job.Timeout.Seconds()))
	}
	if errors.Is(r.log.err, syscall.ENOSPC) {
		record.DiskFull, record.Exit.Code = true, max(1, record.Exit.Code)
	} else if r.log.err != nil {
		return r.log.err
	}
	r.report.Steps = append(r.report.Steps, record)
	return ctx.Err()
}

// wait waits until the command ends or times out, and then kills its whole process group.
func wait(ctx context.Context, command *exec.Cmd, timeout time.Duration) (timedOut bool) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	killGroup := func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) } // The group may be empty.
	cancelKill := context.AfterFunc(ctx, killGroup)
	failed := command.Wait() != nil
	killed := !cancelKill()
	killGroup()
	return failed && killed && errors.Is(ctx.Err(), context.DeadlineExceeded)
}

// killStrays kills the daemons that a job started on this machine. They have left its process group, so
// they are found by the job's variable in their environment.
func killStrays(scratch string) {
	mark := []byte(shim.JobVariable + "=" + scratch + "\x00")
	for found, round := true, 0; found && round < 5; round++ {
		found = false
		environments, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, name := range environments {
			environment, _ := os.ReadFile(name) // The process may be gone, or another user's.
			if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(name))); err == nil && bytes.Contains(environment, mark) {
				found = syscall.Kill(pid, syscall.SIGKILL) == nil || found
			}
		}
	}
}
