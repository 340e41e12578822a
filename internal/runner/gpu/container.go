package gpu

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
)

// ErrNoDeviceFile says that a GPU is listed but cannot be given to a container, as under WSL.
var ErrNoDeviceFile = errors.New("this machine has no /dev/kfd to give a container")

// deviceFiles are what a container needs to use a GPU.
var deviceFiles = []string{"/dev/kfd", "/dev/dri"}

// Container is one command that is run with the machine's GPUs.
type Container struct {
	Image string
	// Files is a folder whose content is copied over the image's root. A mount would leave files owned by
	// root on this machine, and need a label under SELinux.
	Files   string
	Command []string
	// Input is written to the command, whose input then stays open for as long as this process lives.
	Input  []byte
	Output io.Writer
	// Env may hold secrets, so its values are never put on a command line.
	Env map[string]string
	// Result is a file that the command leaves in the container.
	Result string
}

// Run runs the command and returns the content of Result. It removes the container, even if ctx ends.
func (c Container) Run(ctx context.Context, r docker.Runtime) ([]byte, error) {
	name := "gfxmatrix-" + strings.ToLower(rand.Text())
	// AMD's instructions lift the seccomp filter too, for the runtime's NUMA calls. Collective
	// libraries need more shared memory than the default 64 MB.
	args := []string{"create", "--name", name, "--interactive", "--user", "0:0", "--stop-timeout", "1", "--shm-size", "8g",
		"--security-opt", "seccomp=unconfined", "--entrypoint", c.Command[0]}
	for _, device := range deviceFiles {
		args = append(args, "--device", device)
	}
	if r.Program == "podman" && os.Getuid() != 0 {
		// Without root, access to the devices comes from the caller's groups.
		args = append(args, "--group-add", "keep-groups")
	}
	env := os.Environ()
	for _, key := range slices.Sorted(maps.Keys(c.Env)) {
		args, env = append(args, "--env", key), append(env, key+"="+c.Env[key])
	}
	create := exec.CommandContext(ctx, r.Program, slices.Concat(args, []string{c.Image}, c.Command[1:])...)
	create.Env = env
	// Ignore an error in removing it, which would hide the test's own result.
	defer func() { _ = r.CleanUp("rm", "--force", "--volumes", name) }()
	_, err := r.Run(create)
	if err == nil {
		_, err = r.Output(ctx, "cp", c.Files+"/.", name+":/")
	}
	if err == nil {
		err = c.start(ctx, r, name)
	}
	if err != nil {
		if _, missing := os.Stat(deviceFiles[0]); missing != nil && strings.Contains(err.Error(), deviceFiles[0]) {
			return nil, ErrNoDeviceFile
		}
		return nil, err
	}
	// Read it as an archive, so that a link in its place cannot lead to a file on this machine.
	archive, err := r.Output(ctx, "cp", name+":"+c.Result, "-")
	if err != nil {
		return nil, err
	}
	result := tar.NewReader(strings.NewReader(archive))
	if _, err := result.Next(); err != nil {
		return nil, fmt.Errorf("%s cp: %w", r.Program, err)
	}
	return io.ReadAll(result)
}

func (c Container) start(ctx context.Context, r docker.Runtime, name string) error {
	start := exec.CommandContext(ctx, r.Program, "start", "--attach", "--interactive", name)
	start.Stdout = c.Output
	input, err := start.StdinPipe()
	if err != nil {
		return err
	}
	// A command that does not read it ends with an error of its own.
	go func() { _, _ = input.Write(c.Input) }()
	_, err = r.Run(start)
	return err
}
