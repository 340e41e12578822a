package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"dagger.io/dagger"
	"dagger.io/dagger/engineconn"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

const (
	addressVariable = "_EXPERIMENTAL_DAGGER_RUNNER_HOST"
	cliVariable     = "_EXPERIMENTAL_DAGGER_CLI_BIN"
	orUseHost       = ", or build on this machine's hipcc with --rocm host"

	dialTimeout = 10 * time.Second
	// An engine under full load answers slowly, so only a long silence means that it is gone.
	pingEvery, pingTimeout = 2 * time.Second, 2 * time.Minute
	closeTimeout           = 3 * time.Second
)

var tracer = otel.Tracer("gfxmatrix")

var errGone = runner.Unusable("the Dagger engine went away: start it again, then go on with --rerun-failed")

// connection is a session with an engine.
type connection struct {
	*dagger.Client
	// alive ends when the engine is found to be gone, or the connection is closed.
	alive context.Context
	end   context.CancelCauseFunc
}

// Check connects to the engine that a run would use, and returns its version.
func Check(ctx context.Context) (string, error) {
	c, err := connect(ctx)
	if err != nil {
		return "", err
	}
	defer c.close()
	return c.Version(ctx)
}

func connect(ctx context.Context) (*connection, error) {
	if err := findEngine(ctx); err != nil {
		return nil, err
	}
	c := &connection{}
	c.alive, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	// The SDK does not return while its CLI is still starting an engine, whatever the context says.
	connected := make(chan error, 1)
	go func() {
		var err error
		c.Client, err = dagger.Connect(c.alive)
		connected <- err
	}()
	select {
	case <-ctx.Done():
		c.end(nil)
		killSession()
		return nil, ctx.Err()
	case err := <-connected:
		if err != nil {
			c.end(nil)
			return nil, unreachable(err)
		}
	}
	go c.watch()
	return c, nil
}

// findEngine says at once what the SDK would take minutes to give up on.
func findEngine(ctx context.Context) error {
	address := os.Getenv(addressVariable)
	network, place, _ := strings.Cut(address, "://")
	switch {
	case os.Getenv("DAGGER_SESSION_PORT") != "":
		return nil
	case network == "unix" || network == "tcp":
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, place)
		if err != nil {
			return runner.Unusable(fmt.Sprintf("no Dagger engine answers at %s: start it, or correct %s", address, addressVariable))
		}
		conn.Close()
	case address == "" && !slices.ContainsFunc([]string{"docker", "podman", "nerdctl", "finch", "container"}, installed):
		return runner.Unusable("there is no Dagger engine: install Docker or Podman, set " + addressVariable + orUseHost)
	}
	// Left alone, the SDK downloads its CLI even where the same one is installed.
	if os.Getenv(cliVariable) == "" {
		if version, _ := exec.CommandContext(ctx, "dagger", "version").Output(); strings.Contains(string(version), " v"+engineconn.CLIVersion+" ") {
			return os.Setenv(cliVariable, "dagger")
		}
	}
	return nil
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// unreachable keeps the innermost cause of the SDK's error, which comes last.
func unreachable(err error) error {
	text := strings.TrimSpace(err.Error())
	cause := strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:])
	if strings.Contains(text, "download") {
		return runner.Unusable(fmt.Sprintf("there is no Dagger engine, as its CLI could not be downloaded (%s): install Dagger v%s%s",
			strings.TrimSpace(cause[strings.LastIndex(cause, ":")+1:]), engineconn.CLIVersion, orUseHost))
	}
	return runner.Unusable(fmt.Sprintf("the Dagger engine could not be started (%s): start Docker or Podman, set %s%s", cause, addressVariable, orUseHost))
}

// watch notices an engine that is gone, for which a request could wait for ever.
func (c *connection) watch() {
	for c.answers() {
		time.Sleep(pingEvery)
	}
}

func (c *connection) answers() bool {
	ctx, cancel := context.WithTimeout(c.alive, pingTimeout)
	defer cancel()
	if _, err := c.Version(ctx); err != nil {
		c.end(errGone)
	}
	return c.alive.Err() == nil
}

// do makes requests of the engine, and puts their failure in words that a diagnosis can read. Under
// `dagger call` they show as one line with this title.
func (c *connection) do(ctx context.Context, title string, requests func(context.Context) error) error {
	bounded, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.alive, cancel)()
	bounded, span := tracer.Start(bounded, title, trace.WithAttributes(attribute.Bool("dagger.io/ui.encapsulate", true)))
	defer span.End()
	err := requests(bounded)
	if failed, is := errors.AsType[*dagger.ExecError](err); is {
		// Its own message is the whole command line, which only misleads.
		return fmt.Errorf("a command in the container exited with %d\n%s\n%s", failed.ExitCode, failed.Stdout, failed.Stderr)
	}
	if err != nil && ctx.Err() == nil && !c.answers() {
		return errGone
	}
	return err
}

func (c *connection) close() {
	closed := make(chan error, 1)
	go func() { closed <- c.Close() }()
	select {
	case <-closed: // The results are in, so a complaint about leaving is of no use.
	case <-time.After(closeTimeout):
		killSession()
	}
	c.end(nil)
}

// killSession ends the CLI that the SDK started for us, which outlives an engine by minutes. The SDK
// does not give its process id.
func killSession() {
	_ = exec.Command("pkill", "-KILL", "-P", strconv.Itoa(os.Getpid()), "-f", " session --label ").Run() // It may be gone already.
}
