package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"dagger.io/dagger/engineconn"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
)

const (
	addressVariable = "_EXPERIMENTAL_DAGGER_RUNNER_HOST"
	cliVariable     = "_EXPERIMENTAL_DAGGER_CLI_BIN"
	orUseHost       = ", or build on this machine's hipcc with --rocm host"

	engineImage = "registry.dagger.io/engine:v" + engineconn.CLIVersion
	// containerName is the engine's container. It must not start with "dagger-engine-", because the
	// user's own Dagger removes such containers, with their caches. It holds the version because Dagger
	// reuses a container by its name, whatever its image.
	containerName = "gfxmatrix-engine-v" + engineconn.CLIVersion

	dialTimeout = 10 * time.Second
)

// containerRuntime is a program in which Dagger can start an engine.
type containerRuntime struct {
	program string
	// driver is Dagger's name for it.
	driver string
	// status is a command that fails unless the runtime is running.
	status []string
}

// containerRuntimes are in Dagger's own order of preference.
var containerRuntimes = []containerRuntime{
	{"docker", "docker", []string{"version"}},
	{"container", "apple", []string{"system", "status"}},
	{"podman", "podman", []string{"version"}},
	{"finch", "finch", []string{"version"}},
	{"nerdctl", "nerdctl", []string{"version"}},
}

// findEngine returns the SDK's settings for the engine to use. It reports at once the problems that
// the SDK would retry for five minutes.
func findEngine(ctx context.Context) (*engineconn.Config, error) {
	config := &engineconn.Config{ExtraEnv: []string{
		// Without this variable, starting an engine removes the user's other Dagger engines.
		"DAGGER_LEAVE_OLD_ENGINE=1",
		// Nobody sees the session's progress, and the default kind is drawn anew twenty times a second.
		"DAGGER_PROGRESS=logs",
	}}
	address := os.Getenv(addressVariable)
	network, place, _ := strings.Cut(address, "://")
	switch {
	case os.Getenv("DAGGER_SESSION_PORT") != "":
		return config, nil
	case network == "unix" || network == "tcp":
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, place)
		if err != nil {
			return nil, runner.Unusable(fmt.Sprintf("no Dagger engine answers at %s: start it, or correct %s", address, addressVariable))
		}
		conn.Close()
	case address == "":
		driver, err := chooseDriver(ctx)
		if err != nil {
			return nil, err
		}
		config.RunnerHost = fmt.Sprintf("image+%s://%s?container=%s", driver, engineImage, containerName)
	}
	return config, useInstalledCLI(ctx)
}

// chooseDriver picks the first container runtime that can run an engine. Dagger's own search stops at
// a docker command that has no daemon, even where Podman works.
func chooseDriver(ctx context.Context) (string, error) {
	var problems []string
	for _, candidate := range containerRuntimes {
		runtime := docker.Runtime{Program: candidate.program}
		_, err := runtime.Query(ctx, candidate.status...)
		switch {
		case errors.Is(err, exec.ErrNotFound):
		case err != nil:
			problems = append(problems, fmt.Sprintf("%s does not answer (%v)", candidate.program, err))
		case isRootless(ctx, runtime):
			problems = append(problems, candidate.program+" is rootless, and Dagger's engine needs root")
		default:
			return candidate.driver, nil
		}
	}
	if len(problems) == 0 {
		return "", runner.Unusable("there is no Dagger engine: install Docker or Podman, set " + addressVariable + orUseHost)
	}
	return "", runner.Unusable(fmt.Sprintf("there is no Dagger engine, because %s: start Docker or a rootful Podman, set %s%s",
		strings.Join(problems, ", and "), addressVariable, orUseHost))
}

// isRootless reads both Docker's and Podman's form of the answer, since docker may be an alias of podman.
func isRootless(ctx context.Context, runtime docker.Runtime) bool {
	var info struct {
		SecurityOptions []string
		Host            struct{ Security struct{ Rootless bool } }
	}
	printed, err := runtime.Query(ctx, "info", "--format", "{{json .}}")
	return err == nil && json.Unmarshal([]byte(printed), &info) == nil &&
		(info.Host.Security.Rootless || slices.Contains(info.SecurityOptions, "name=rootless"))
}

// useInstalledCLI points the SDK at the dagger on PATH if that is the right version. Otherwise the SDK
// would download another copy.
func useInstalledCLI(ctx context.Context) error {
	if os.Getenv(cliVariable) != "" {
		return nil
	}
	if version, _ := exec.CommandContext(ctx, "dagger", "version").Output(); strings.Contains(string(version), " v"+engineconn.CLIVersion+" ") {
		return os.Setenv(cliVariable, "dagger")
	}
	return nil
}

// explainConnectError turns the SDK's error into one sentence. The root cause is on the error's last line.
func explainConnectError(err error) error {
	text := strings.TrimSpace(err.Error())
	cause := strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:])
	if strings.Contains(text, "download") {
		return runner.Unusable(fmt.Sprintf("there is no Dagger engine, as its CLI could not be downloaded (%s): install Dagger v%s%s",
			strings.TrimSpace(cause[strings.LastIndex(cause, ":")+1:]), engineconn.CLIVersion, orUseHost))
	}
	return runner.Unusable(fmt.Sprintf("the Dagger engine could not be started (%s): start Docker or Podman, set %s%s", cause, addressVariable, orUseHost))
}
