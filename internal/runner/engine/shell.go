package engine

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"dagger.io/dagger"
	"golang.org/x/term"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// beforeStep returns the container in the state in which the request's first step would start.
func (e *environment) beforeStep(ctx context.Context, request runner.Request) (*dagger.Container, *job.Shell, error) {
	request.Job.Shell, request.Keep, request.Fresh = true, true, true
	outcome, err := e.Run(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	request.Fresh = false
	container, _, err := e.withInputs(ctx, e.current(), request)
	if err != nil {
		return nil, nil, err
	}
	shell := outcome.Report.Shell
	for _, name := range shell.Unset {
		container = container.WithoutEnvVariable(name)
	}
	for _, name := range slices.Sorted(maps.Keys(shell.Set)) {
		container = container.WithEnvVariable(name, shell.Set[name])
	}
	container = container.WithoutMount(spoolPath).WithoutMount(outPath).WithoutMount(orderPath)
	return container.WithWorkdir(shell.Dir).WithDefaultTerminalCmd(shell.Command(nil)), shell, nil
}

func (e *environment) ContainerID(ctx context.Context, request runner.Request) (string, error) {
	container, _, err := e.beforeStep(ctx, request)
	if err != nil {
		return "", err
	}
	// Evaluate it now, because its source folders are deleted before the caller uses it.
	if container, err = container.Sync(ctx); err != nil {
		return "", err
	}
	id, err := container.ID(ctx)
	return string(id), err
}

func (e *environment) Shell(ctx context.Context, request runner.Request, args []string) (int, error) {
	container, shell, err := e.beforeStep(ctx, request)
	if err != nil {
		return 0, err
	}
	socket := filepath.Join(e.runner.Scratch, "shell.sock")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return 0, err
	}
	ended := make(chan error, 1)
	go func() {
		defer listener.Close()
		ended <- e.runner.connection.do(ctx, request.Title+": shell", func(ctx context.Context) error {
			_, err := neverCached(container).WithUnixSocket(socketPath, e.runner.connection.Host().UnixSocket(socket)).
				WithExec(append([]string{agentPath, job.CommandAttach, socketPath}, shell.Command(args)...)).Sync(ctx)
			return err
		})
	}()
	conn, err := listener.Accept()
	if err != nil {
		return 0, <-ended
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	stdout, flushStdout := runner.ShellOutput(os.Stdout, request.Secrets)
	defer flushStdout()
	stderr, flushStderr := runner.ShellOutput(os.Stderr, request.Secrets)
	defer flushStderr()
	status, err := relayStreams(conn, stdout, stderr)
	if err != nil {
		return 0, errors.Join(<-ended, err)
	}
	return status, nil
}

// relayStreams connects this process's standard streams to a command in a container, and returns its exit
// status.
func relayStreams(conn net.Conn, stdout, stderr io.Writer) (int, error) {
	frames := make(chan job.Frame, 1)
	go func() {
		encoder := json.NewEncoder(conn)
		for frame := range frames {
			if encoder.Encode(frame) != nil {
				return
			}
		}
	}()
	if stdin := int(os.Stdin.Fd()); term.IsTerminal(stdin) && term.IsTerminal(int(os.Stdout.Fd())) {
		before, err := term.MakeRaw(stdin)
		if err != nil {
			return 0, err
		}
		defer func() { _ = term.Restore(stdin, before) }() // The terminal may be gone.
		frames <- windowFrame()
		resized := make(chan os.Signal, 1)
		signal.Notify(resized, syscall.SIGWINCH)
		go func() {
			for range resized {
				frames <- windowFrame()
			}
		}()
	} else {
		frames <- job.Frame{}
	}
	go func() {
		for closed := false; !closed; {
			typed := make([]byte, 32<<10)
			n, err := os.Stdin.Read(typed)
			closed = err != nil
			frames <- job.Frame{Stdin: typed[:n], StdinClosed: closed}
		}
	}()

	for decoder := json.NewDecoder(conn); ; {
		var frame job.Frame
		if err := decoder.Decode(&frame); err != nil {
			return 0, errors.New("the connection to the cell's container ended")
		}
		if frame.Exit != nil {
			return frame.Exit.Code, nil
		}
		// Ignore write errors: a closed pipe, as after `| head`, must not change the command's status.
		_, _ = stdout.Write(frame.Stdout)
		_, _ = stderr.Write(frame.Stderr)
	}
}

func windowFrame() job.Frame {
	columns, rows, _ := term.GetSize(int(os.Stdout.Fd())) // Zero stands for an unknown size.
	return job.Frame{Window: &job.Window{Rows: uint16(rows), Columns: uint16(columns), Term: os.Getenv("TERM")}}
}
