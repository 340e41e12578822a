// Package docker runs this machine's container runtime: Docker, or Podman, which takes the same commands.
package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	// queryTimeout limits a command that only reads something.
	queryTimeout = 30 * time.Second
	// cleanUpTimeout limits a command that may have to delete many GB.
	cleanUpTimeout = 3 * time.Minute
)

// programs are the supported runtimes, in order of preference.
var programs = []string{"docker", "podman"}

// Runtime is a container runtime's command.
type Runtime struct{ Program string }

// Find returns the first of docker and podman that works.
func Find(ctx context.Context) (Runtime, error) {
	var problem error
	for _, program := range programs {
		r := Runtime{program}
		_, err := r.Query(ctx, "info")
		if err == nil {
			return r, nil
		} else if problem == nil && !errors.Is(err, exec.ErrNotFound) {
			problem = err
		}
	}
	return Runtime{}, cmp.Or(problem, errors.New("neither docker nor podman is on PATH"))
}

// Query runs a command that should answer quickly, and returns its output.
func (r Runtime) Query(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return r.Output(ctx, args...)
}

// CleanUp runs a command that deletes something. It takes no context, so it also runs after a cancellation.
func (r Runtime) CleanUp(args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
	defer cancel()
	_, err := r.Output(ctx, args...)
	return err
}

// Output runs the runtime with these arguments, and returns its standard output.
func (r Runtime) Output(ctx context.Context, args ...string) (string, error) {
	return r.Run(exec.CommandContext(ctx, r.Program, args...))
}

// Run is Output for a command that the caller has set up. If the command fails, the error holds the
// last lines of its standard error.
func (r Runtime) Run(command *exec.Cmd) (string, error) {
	var stdout, stderr strings.Builder
	if command.Stdout == nil {
		command.Stdout = &stdout
	}
	command.Stderr, command.WaitDelay = &stderr, time.Second
	err := command.Run()
	if err == nil {
		return stdout.String(), nil
	}
	if lines := strings.Split(strings.TrimSpace(stderr.String()), "\n"); lines[0] != "" {
		err = errors.New(strings.Join(lines[max(0, len(lines)-3):], " "))
	}
	return "", fmt.Errorf("%s %s: %w", r.Program, command.Args[1], err)
}
