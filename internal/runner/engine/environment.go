package engine

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// Places in a container.
const (
	sourcePath  = "/src"
	scriptsPath = "/gfxmatrix/scripts"
	rowPath     = "/gfxmatrix/row"
	outPath     = "/gfxmatrix/out"
	cachePath   = "/gfxmatrix/ccache"
	spoolPath   = "/gfxmatrix/spool"
)

// The exit statuses by which container.sh tells of a job that failed and left its files in the
// spool, and of a spool that lacks the files asked for.
const (
	exitSpooled    = 86
	exitNotSpooled = 87
)

var noShell = regexp.MustCompile(`(?i)\b(bash|env)\b.{0,20}(no such file|not found|executable file not found)`)

type environment struct {
	runner           *Runner
	container        *dagger.Container
	row, image, user string
}

func (e *environment) Image() string { return e.image }

// Run has the engine cache a job that passes, and never one that fails: an attempt's name and $JOBS
// stay out of the cache's key, and a failed job is a failed exec, whose files come by way of a volume.
func (e *environment) Run(ctx context.Context, spec runner.Spec) (runner.Outcome, error) {
	outcome := runner.Outcome{Root: sourcePath}
	out := filepath.Join(spec.Dir, "out")
	err := e.runner.connection.do(ctx, spec.Title, func(ctx context.Context) (err error) {
		outcome.Cached, err = e.attempt(ctx, spec, out)
		if exitStatus(err) == exitNotSpooled {
			// The engine joined this job with the same one of another run, which took the files.
			spec.Fresh = true
			outcome.Cached, err = e.attempt(ctx, spec, out)
		}
		return err
	})
	if err != nil && noShell.MatchString(err.Error()) {
		err = runner.Unusable("the image has no bash: use one that has, or add it in a Dockerfile row")
	}
	if err != nil {
		return outcome, err
	}
	return outcome, removeLinks(out)
}

func (e *environment) attempt(ctx context.Context, spec runner.Spec, out string) (cached bool, err error) {
	name := rand.Text()
	container, err := e.withInputs(spec)
	if err != nil {
		return false, err
	}
	// A volatile variable has one value in a whole session, so each job needs one of its own.
	command := e.command(spec)
	volatile := fmt.Sprintf("GFXMATRIX_%.8X", sha256.Sum256(fmt.Appendf(nil, "%q %q", e.row, command)))
	container = container.
		WithVolatileVariable(volatile, fmt.Sprint(name, " ", max(1, spec.Jobs))).
		WithExec(append(command, volatile))
	_, err = container.Directory(outPath).Export(ctx, out)
	if exitStatus(err) == exitSpooled {
		collect := []string{"bash", scriptsPath + "/unspool.sh", spoolPath + "/" + name, outPath}
		_, err = e.withMounts().WithExec(collect).Directory(outPath).Export(ctx, out)
		return false, err
	}
	if err != nil {
		return false, err
	}
	if spec.Keep {
		e.container = withoutInputs(container, spec).WithoutVolatileVariable(volatile)
	}
	builtBy, err := os.ReadFile(filepath.Join(out, "attempt"))
	return strings.TrimSpace(string(builtBy)) != name, err
}

func (e *environment) withMounts() *dagger.Container {
	c := e.runner.connection
	return e.container.
		WithMountedDirectory(scriptsPath, e.runner.scripts).
		WithMountedDirectory(outPath, c.Directory()).
		WithMountedCache(spoolPath, c.CacheVolume("gfxmatrix-spool"))
}

func (e *environment) withInputs(spec runner.Spec) (*dagger.Container, error) {
	c := e.runner.connection
	source := c.Directory()
	if spec.Source != "" {
		source = c.Host().Directory(spec.Source)
	}
	container := e.withMounts().WithMountedDirectory(sourcePath, source)
	if !spec.Keep {
		container = container.WithMountedCache(cachePath, e.runner.cacheVolume())
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Secrets)) {
		// The engine knows a secret by its name alone, so a new value needs a new name to be built
		// anew. The name shows in traces: it is slow to compute, and too short to settle a guess.
		mark, err := pbkdf2.Key(sha256.New, spec.Secrets[name], []byte(name), 10_000, 4)
		if err != nil {
			return nil, err
		}
		container = container.WithSecretVariable(name, c.SetSecret(fmt.Sprintf("%s-%x", name, mark), spec.Secrets[name]))
	}
	return container, nil
}

func withoutInputs(container *dagger.Container, spec runner.Spec) *dagger.Container {
	for _, name := range slices.Sorted(maps.Keys(spec.Secrets)) {
		container = container.WithoutSecretVariable(name)
	}
	return container.WithoutMount(sourcePath).WithoutMount(outPath).WithoutMount(scriptsPath).WithoutMount(spoolPath)
}

// command passes variables as arguments of env, so that none stays in the row's container.
func (e *environment) command(spec runner.Spec) []string {
	variables := map[string]string{
		"GFXMATRIX_SCRIPTS": scriptsPath,
		"GFXMATRIX_SRC":     sourcePath,
		"GFXMATRIX_OUT":     outPath,
		"GFXMATRIX_ROW":     rowPath,
		"GFXMATRIX_CCACHE":  cachePath,
		"GFXMATRIX_USER":    e.user,
	}
	maps.Copy(variables, spec.Env)
	if spec.Fresh {
		variables["GFXMATRIX_NEVER_CACHED"] = rand.Text()
	}
	command := []string{"env"}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		command = append(command, name+"="+variables[name])
	}
	return append(command, "bash", scriptsPath+"/container.sh", spoolPath, spec.Script)
}

// exitStatus is 0 for an error that is not a command's.
func exitStatus(err error) int {
	if failed, is := errors.AsType[*dagger.ExecError](err); is {
		return failed.ExitCode
	}
	return 0
}

// removeLinks keeps a build from having a file of this machine read in the place of its own.
func removeLinks(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			return os.Remove(name)
		}
		return err
	})
}
