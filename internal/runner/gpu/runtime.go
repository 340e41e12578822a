package gpu

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The bounds of a command that only asks something, and of one that deletes what may be many GB.
const questionTimeout, cleanUpTimeout = 30 * time.Second, 3 * time.Minute

// ErrNoDeviceFile is the error where a GPU is listed but cannot be given to a container, as under WSL.
var ErrNoDeviceFile = errors.New("this machine has no /dev/kfd to give a container")

// deviceFiles are what a container needs to use a GPU.
var deviceFiles = []string{"/dev/kfd", "/dev/dri"}

// Runtime is this machine's Docker or Podman, which take the same commands.
type Runtime struct{ Program string }

// FindRuntime returns the first of docker and podman that works.
func FindRuntime(ctx context.Context) (Runtime, error) {
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	var problem error
	for _, program := range []string{"docker", "podman"} {
		r := Runtime{program}
		_, err := r.output(ctx, "info")
		if err == nil {
			return r, nil
		} else if problem == nil && !errors.Is(err, exec.ErrNotFound) {
			problem = err
		}
	}
	return Runtime{}, cmp.Or(problem, errors.New("neither docker nor podman is on PATH"))
}

// Docker prints "Loaded image ID: sha256:...", and Podman "Loaded image: sha256:...".
var loadedImage = regexp.MustCompile(`(?m)^Loaded image[^:]*: (\S+)`)

// Load reads an image from an archive, and returns its name.
func (r Runtime) Load(ctx context.Context, archive string) (string, error) {
	printed, err := r.output(ctx, "load", "--input", archive)
	if err != nil {
		return "", err
	}
	found := loadedImage.FindStringSubmatch(printed)
	if found == nil {
		return "", fmt.Errorf("%s load named no image: %.200q", r.Program, printed)
	}
	return found[1], nil
}

// Remove deletes an image that Load made, unless a container uses it.
func (r Runtime) Remove(image string) error { return r.cleanUp("rmi", image) }

// Container is one command that is run with the machine's GPUs.
type Container struct {
	Image string
	// Files is a folder whose content is laid over the image's root. Copying, unlike a mount, leaves
	// no file of root's on this machine, and needs no label under SELinux.
	Files   string
	Command []string
	// Input is written to the command, whose input then stays open for as long as this process lives.
	Input  []byte
	Output io.Writer
	// Env may hold secrets, so the values are on no command line.
	Env map[string]string
	// Result is a file that the command leaves in the container.
	Result string
}

// Run returns the content of the Result. The container is removed, also on cancellation.
func (r Runtime) Run(ctx context.Context, c Container) ([]byte, error) {
	name := "gfxmatrix-" + strings.ToLower(rand.Text())
	// AMD's instructions lift the seccomp filter too, for the runtime's NUMA calls. Collective
	// libraries need more shared memory than the default 64 MB.
	args := []string{"create", "--name", name, "--interactive", "--user", "0:0", "--stop-timeout", "1", "--shm-size", "8g",
		"--security-opt", "seccomp=unconfined", "--entrypoint", c.Command[0]}
	for _, device := range deviceFiles {
		args = append(args, "--device", device)
	}
	if r.Program == "podman" && os.Getuid() != 0 {
		// Without root, it is the caller's groups that may open the devices.
		args = append(args, "--group-add", "keep-groups")
	}
	env := os.Environ()
	for _, key := range slices.Sorted(maps.Keys(c.Env)) {
		args, env = append(args, "--env", key), append(env, key+"="+c.Env[key])
	}
	create := exec.CommandContext(ctx, r.Program, slices.Concat(args, []string{c.Image}, c.Command[1:])...)
	create.Env = env
	// A failure to remove it would only hide how the test went.
	defer func() { _ = r.cleanUp("rm", "--force", "--volumes", name) }()
	_, err := r.run(create)
	if err == nil {
		_, err = r.output(ctx, "cp", c.Files+"/.", name+":/")
	}
	if err == nil {
		err = r.start(ctx, name, c)
	}
	if err != nil {
		if _, missing := os.Stat(deviceFiles[0]); missing != nil && strings.Contains(err.Error(), deviceFiles[0]) {
			return nil, ErrNoDeviceFile
		}
		return nil, err
	}
	// As an archive, a link in the file's place cannot lead to a file of this machine.
	archive, err := r.output(ctx, "cp", name+":"+c.Result, "-")
	if err != nil {
		return nil, err
	}
	result := tar.NewReader(strings.NewReader(archive))
	if _, err := result.Next(); err != nil {
		return nil, fmt.Errorf("%s cp: %w", r.Program, err)
	}
	return io.ReadAll(result)
}

func (r Runtime) start(ctx context.Context, name string, c Container) error {
	start := exec.CommandContext(ctx, r.Program, "start", "--attach", "--interactive", name)
	start.Stdout = c.Output
	input, err := start.StdinPipe()
	if err != nil {
		return err
	}
	// A command that does not read it ends with an error of its own.
	go func() { _, _ = input.Write(c.Input) }()
	_, err = r.run(start)
	return err
}

func (r Runtime) cleanUp(args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
	defer cancel()
	_, err := r.output(ctx, args...)
	return err
}

func (r Runtime) output(ctx context.Context, args ...string) (string, error) {
	return r.run(exec.CommandContext(ctx, r.Program, args...))
}

// run gives an error in the program's own last words.
func (r Runtime) run(command *exec.Cmd) (string, error) {
	var printed, complaint strings.Builder
	if command.Stdout == nil {
		command.Stdout = &printed
	}
	command.Stderr, command.WaitDelay = &complaint, time.Second
	err := command.Run()
	if err == nil {
		return printed.String(), nil
	}
	if lines := strings.Split(strings.TrimSpace(complaint.String()), "\n"); lines[0] != "" {
		err = errors.New(strings.Join(lines[max(0, len(lines)-3):], " "))
	}
	return "", fmt.Errorf("%s %s: %w", r.Program, command.Args[1], err)
}
