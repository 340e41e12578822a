package engine

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"dagger.io/dagger/engineconn"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

const (
	addressVariable = "_EXPERIMENTAL_DAGGER_RUNNER_HOST"
	cliVariable     = "_EXPERIMENTAL_DAGGER_CLI_BIN"
	orUseHost       = ", or build on this machine's hipcc with --rocm host"

	dialTimeout = 10 * time.Second
)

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
