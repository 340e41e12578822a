package agent

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// describeShell prepares the environment of the job's first step, and reports it so that a shell can be started in it.
func (r *jobRun) describeShell() error {
	env, unexported, err := r.enterStep(r.Job.Steps[0].Name, r.shimSettings())
	if err != nil {
		return err
	}
	shell := &job.Shell{Dir: filepath.Join(r.Places.Source, r.Job.Workdir), StartupFile: filepath.Join(r.Places.Scratch, "bashrc")}
	before := inherited()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, kept := env[name]; !kept {
			shell.Unset = append(shell.Unset, name)
		}
	}
	// Only changed variables are reported. That keeps the secrets out, since they are inherited.
	maps.DeleteFunc(env, func(name, value string) bool {
		old, found := before[name]
		return found && old == value && name != "HOME"
	})
	shell.Set, r.report.Shell = env, shell

	startup := []string{unexported.shellCode(), `PS1='$GFX \w\$ '`, "HISTFILE="}
	for _, step := range slices.Backward(r.Job.Steps) {
		startup = append(startup, "history -s -- "+shim.Quote(step.Script))
	}
	startup = append(startup, `echo 'The up arrow gives the steps. Changes here do not reach your project.'`)
	return errors.Join(os.MkdirAll(shell.Dir, 0o755), os.WriteFile(shell.StartupFile, []byte(strings.Join(append(startup, showSteps(r.Job.Steps)), "\n")), 0o644))
}

// showSteps is shell code that prints the steps.
func showSteps(steps []job.Step) string {
	var text strings.Builder
	for _, step := range steps {
		text.WriteString(step.Name + ":\n")
		for line := range strings.Lines(strings.TrimRight(step.Script, "\n") + "\n") {
			text.WriteString("  " + line)
		}
	}
	return "printf %s " + shim.Quote(text.String()) + "\n"
}
