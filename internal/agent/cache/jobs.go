package cache

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

var errNotUnderstood = errors.New("the driver's jobs are not understood")

// runJobs does the driver's work: it runs the jobs that the driver lists, each through the cache.
// Nothing is printed until all have passed. If one fails, the ordinary command runs, because only the
// driver can word a failure and choose its exit status.
func (c *command) runJobs() error {
	var stdout, stderr bytes.Buffer
	err := c.tryJobs(&stdout, &stderr)
	if err == nil {
		c.print(stdout.Bytes(), stderr.Bytes())
		return nil
	}
	if wasInterrupted(err) {
		return err
	}
	return c.compiler.Run()
}

func wasInterrupted(err error) bool {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}, status.Signal())
}

func (c *command) tryJobs(stdout, stderr *bytes.Buffer) (err error) {
	// With link-time optimisation, gcc's jobs read the driver's options from their environment.
	if anyHasPrefix(c.args, "-flto") {
		return errNotUnderstood
	}
	if c.temporary, err = os.MkdirTemp(c.Scratch, "jobs"); err != nil {
		return err
	}
	defer os.RemoveAll(c.temporary)
	jobs, err := c.listJobs(stderr)
	if err != nil {
		return err
	}
	// A host half that no other cell has begun is compiled first, so that it is ready when they want
	// it. One that another cell is compiling is waited for last, after the device's jobs.
	halves := make([]*hostHalf, len(jobs))
	for i, job := range jobs {
		if halves[i], err = c.beginHostHalf(job); err != nil {
			return err
		}
	}
	for i, job := range jobs {
		var made *result
		if halves[i] != nil {
			made, err = halves[i].finish()
		}
		if made == nil && err == nil {
			made, err = c.runJob(job, c.links && i == len(jobs)-1)
		}
		if err == nil && !made.fresh {
			err = made.writeFiles(false)
		}
		if err != nil {
			return err
		}
		stdout.Write(made.stdout)
		stderr.Write(made.stderr)
	}
	return nil
}

func (c *command) runJob(job process, isLink bool) (*result, error) {
	if output := outputOf(job.args); output != "" && !isLink {
		if cached := c.newCompile(job, output); cached != nil {
			return cached.obtain(true)
		}
	}
	var stdout, stderr bytes.Buffer
	err := c.prepare(job, &stdout, &stderr).Run()
	return &result{stdout: stdout.Bytes(), stderr: stderr.Bytes(), fresh: true}, err
}

// listJobs asks the driver what it would run, and passes its own warnings on.
func (c *command) listJobs(warnings *bytes.Buffer) ([]process, error) {
	var answer bytes.Buffer
	question := process{
		path: c.compiler.Path,
		args: append(slices.Clone(c.compiler.Args), "-###"),
		env:  append(slices.Clone(c.env), "TMPDIR="+c.temporary),
	}
	if err := c.prepare(question, &answer, &answer).Run(); err != nil {
		return nil, err
	}
	jobs, err := parseJobs(answer.String(), c.env, warnings)
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		c.restoreUnit(job)
		for _, path := range c.temporaryFiles(job.args) {
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return nil, err
			}
		}
	}
	return jobs, nil
}

// parseJobs reads the answer to -###. A line of any unknown kind is an error, because clang before
// version 18 exits with 0 there even if it refuses the command.
func parseJobs(answer string, env []string, warnings *bytes.Buffer) ([]process, error) {
	const endOfColour = "\x1b[0m"
	var jobs []process
	for line := range strings.Lines(answer) {
		if rest, ok := strings.CutPrefix(line, endOfColour); ok {
			warnings.WriteString(endOfColour)
			line = rest
		}
		name, _, assigns := strings.Cut(line, "=")
		switch {
		case line == "" || line == " (in-process)\n":
		case line[0] == ' ':
			args := cmdline.Split(line)
			if len(args) < 2 || args[len(args)-1] == "|" {
				return nil, errNotUnderstood
			}
			jobs = append(jobs, process{lookPath(env, args[0]), args, env})
		case assigns && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "":
			env = append(slices.Clone(env), strings.TrimSuffix(line, "\n"))
		case strings.Contains(line, "error: "):
			return nil, errNotUnderstood
		case strings.Contains(line, "warning: "):
			warnings.WriteString(line)
		case !isBanner(line):
			return nil, errNotUnderstood
		}
	}
	if len(jobs) == 0 {
		return nil, errNotUnderstood
	}
	return jobs, nil
}

func isBanner(line string) bool {
	return strings.Contains(line, "clang version ") || hasPrefix(line, "Target: ", "Thread model: ", "InstalledDir: ",
		"Configuration file: ", "Build config: ", "Using built-in specs.", "Configured with: ", "Supported LTO ", "gcc version ")
}

// temporaryFiles lists the driver's temporary files that a job names, in the order of its arguments.
func (c *command) temporaryFiles(args []string) []string {
	var paths []string
	for _, arg := range args {
		for part := range strings.SplitSeq(arg, ",") {
			if start := strings.Index(part, c.temporary+"/"); start >= 0 && c.temporary != "" {
				paths = append(paths, part[start:])
			}
		}
	}
	return paths
}

func outputOf(args []string) string {
	for _, arg := range args {
		if path, ok := strings.CutPrefix(arg, "-output="); ok {
			return path
		}
	}
	return valueOf(args, "-o")
}
