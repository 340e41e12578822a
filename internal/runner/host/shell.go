package host

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

func (e *environment) Shell(ctx context.Context, request runner.Request, args []string) (int, error) {
	request.Job.Shell = true
	outcome, err := e.Run(ctx, request)
	if err != nil {
		return 0, err
	}
	shell := outcome.Report.Shell
	// Ignore cancellation: the terminal sends Ctrl-C to the command too, and a shell survives it.
	command := e.command(context.WithoutCancel(ctx), request, shell.Command(args)...)
	command.Env = slices.DeleteFunc(command.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(shell.Unset, name)
	})
	for name, value := range shell.Set {
		command.Env = append(command.Env, name+"="+value)
	}
	stdout, flushStdout := runner.ShellOutput(os.Stdout, request.Secrets)
	defer flushStdout()
	stderr, flushStderr := runner.ShellOutput(os.Stderr, request.Secrets)
	defer flushStderr()
	command.Dir, command.Stdin, command.Stdout, command.Stderr = shell.Dir, os.Stdin, stdout, stderr
	if err := command.Run(); command.ProcessState == nil {
		return 0, err
	}
	return shim.ExitOf(command.ProcessState).Code, nil
}

func (e *environment) ContainerID(context.Context, runner.Request) (string, error) {
	return "", runner.Unusable("a toolchain on this machine has no container: choose a cell of another row")
}
