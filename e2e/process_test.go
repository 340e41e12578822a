package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

// patience only keeps a broken test from waiting for ever.
const patience = 3 * time.Minute

// running is a gfxmatrix that has not been waited for.
type running struct {
	*project
	process *exec.Cmd
	printed string
}

// start gives the program a process group of its own, as a shell does.
func (p *project) start(args ...string) *running {
	p.t.Helper()
	r := &running{project: p, process: p.command("gfxmatrix", args...), printed: filepath.Join(p.t.TempDir(), "printed")}
	printed, err := os.Create(r.printed)
	must(p.t, err)
	defer printed.Close()
	r.process.Stdout, r.process.Stderr = printed, printed
	r.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(p.t, r.process.Start())
	p.t.Cleanup(func() { _ = r.process.Process.Kill() })
	return r
}

func (r *running) text() string {
	content, _ := os.ReadFile(r.printed)
	return string(content)
}

func (r *running) waitForText(text string) {
	r.t.Helper()
	eventually(r.t, text, func() bool { return strings.Contains(r.text(), text) })
}

func (r *running) finish(code int) outcome {
	r.t.Helper()
	defer time.AfterFunc(patience, func() { _ = r.process.Process.Kill() }).Stop()
	if err := r.process.Wait(); r.process.ProcessState.ExitCode() != code {
		r.t.Fatalf("want exit code %d, got %v\n%s\n%s", code, err, r.text(), r.logs())
	}
	o := r.results(output.DefaultFolder)
	o.printed = r.text()
	return o
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// isRunning looks for a process by its whole command line. It sees into a local engine's containers.
func isRunning(command string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if line, _ := os.ReadFile(name); strings.ReplaceAll(string(line), "\x00", " ") == command+" " {
			return true
		}
	}
	return false
}

// interrupt ends a run as Ctrl-C does.
func (r *running) interrupt() {
	must(r.t, r.process.Process.Signal(os.Interrupt))
	r.finish(130)
}
