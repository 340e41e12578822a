package plan

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// config is gfxmatrix.yaml. The published schema is generated from these types and their doc tags.
type config struct {
	ROCm    list[rowConfig]   `json:"rocm" doc:"The rows: ROCm releases such as 6.2, host for the hipcc on PATH, or named toolchains. Default: 6.0.0, 6.0.3, 6.2."`
	GFX     list[text]        `json:"gfx" doc:"The columns: targets such as gfx90a or gfx908:xnack-, or products such as MI300X. Default: gfx90a, gfx942, gfx1030, gfx1100."`
	Axes    table[list[text]] `json:"axes" doc:"Further axes. A step sees each as MATRIX_<NAME>; code-object also sets the compiler flag."`
	Exclude list[exclusion]   `json:"exclude" doc:"Cells to leave out: each entry removes those that agree with all of its keys."`
	Include list[inclusion]   `json:"include" doc:"Keys to add to cells, or cells to add, by the rules of GitHub Actions."`
	Known   list[tolerance]   `json:"known" doc:"Failures that are shown but tolerated."`
	Rules   list[ruleConfig]  `json:"rules" doc:"Your own rules for telling a failure's cause from its log."`

	Image          text       `json:"image" doc:"The repository of images for release rows, without a tag. Default: rocm/dev-ubuntu-22.04."`
	Variant        text       `json:"variant" doc:"complete gives release rows ROCm's libraries. Default: plain."`
	AptMirror      text       `json:"apt-mirror" doc:"A mirror of AMD's apt folder, https://repo.radeon.com/rocm/apt."`
	CACerts        list[text] `json:"ca-certs" doc:"PEM files with further certificates to trust."`
	Packages       list[text] `json:"packages" doc:"Packages to install in each container row that lacks them."`
	InstallMissing boolean    `json:"install-missing" doc:"Install a ROCm library or a build tool in a container row when a build first asks for it. Default: true."`
	Setup          script     `json:"setup" doc:"Shell code that runs once for each row. It sees no GFX, and of the source only setup-files."`
	SetupFiles     list[text] `json:"setup-files" doc:"The files, folders or patterns that setup needs."`

	Workdir   text        `json:"workdir" doc:"The folder where a cell's steps start. Default: the project's."`
	Env       table[text] `json:"env" doc:"Variables for every step. Values are literal."`
	Secrets   list[text]  `json:"secrets" doc:"Names of the caller's variables that steps see, and that are kept out of all output."`
	Ignore    list[text]  `json:"ignore" doc:"Patterns, as in .gitignore, for files to leave out of the source."`
	KeepGit   boolean     `json:"keep-git" doc:"Give builds the .git folder. Default: false."`
	CMakeArgs arguments   `json:"cmake-args" doc:"Further arguments for configuring the default CMake build. Not used with your own build."`
	Build     script      `json:"build" doc:"Shell code that builds a cell. Default: a Release build of a CMake project, or else make."`
	Test      script      `json:"test" doc:"Shell code that runs after the build and needs no GPU."`
	GPUTest   script      `json:"gpu-test" doc:"Shell code that runs only on a host or path row whose machine has the cell's GPU."`
	Artifacts list[text]  `json:"artifacts" doc:"Patterns, relative to workdir, for built files to keep."`
	Verify    text        `json:"verify" doc:"Whether what was built must hold code for the cell's target. Default: always."`

	Jobs          count       `json:"jobs" doc:"Compilers at once, over all cells. Default: from the cores and the memory."`
	Timeout       duration    `json:"timeout" doc:"The time that each step may take, such as 60m. Default: none."`
	Retry         retryConfig `json:"retry" doc:"How network failures are retried."`
	CompilerCache boolean     `json:"compiler-cache" doc:"Reuse compiled objects between runs. Default: true."`
	Fuse          boolean     `json:"fuse" doc:"Build several targets in one build. Default: false."`
	Investigate   duration    `json:"investigate" doc:"The time to spend on each distinct compiler crash; 0 turns it off. Default: 2m."`

	// file is the name that messages use.
	file string
}

type rowConfig struct {
	Name       text        `json:"name" doc:"The row's name in the grid, in rules and in --rocm."`
	Version    text        `json:"version" doc:"The row's ROCm release, X.Y or X.Y.Z, by which rules match it."`
	Image      text        `json:"image" doc:"A container image with hipcc."`
	Dockerfile text        `json:"dockerfile" doc:"A Dockerfile that builds the row's image."`
	Context    text        `json:"context" doc:"The Dockerfile's build context. Default: the project's folder."`
	Args       table[text] `json:"args" doc:"The Dockerfile's build arguments."`
	Path       text        `json:"path" doc:"A ROCm installation on this machine, used without a container."`
	Env        table[text] `json:"env" doc:"Variables for this row, on top of the configuration's env."`

	at place
	// short says that the row is only text, in Name, which may list several rows.
	short bool
}

func (r *rowConfig) decode(n *node) error {
	r.at = n.at
	if n.kind == yaml.MappingNode {
		return decodeFields(n, reflect.ValueOf(r).Elem())
	}
	r.short = true
	return r.Name.decode(n)
}

type retryConfig struct {
	Attempts count    `json:"attempts" doc:"How often to try, counting the first time. Default: 3."`
	Delay    duration `json:"delay" doc:"The wait before the first retry. Default: 5s."`
}

type ruleConfig struct {
	Match  text `json:"match" doc:"Text that a line of the log holds."`
	Regex  text `json:"regex" doc:"A regular expression, in RE2 syntax, that a line of the log matches."`
	Cause  text `json:"cause" doc:"The cause that such a line shows."`
	Reason text `json:"reason" doc:"Why the line shows that cause."`

	at place
}

func (r *ruleConfig) decode(n *node) error {
	r.at = n.at
	return decodeFields(n, reflect.ValueOf(r).Elem())
}

// The keys of these entries are rocm, gfx and the user's own axes.
type (
	exclusion struct{ table[list[text]] }
	inclusion struct{ table[list[text]] }
	tolerance struct{ table[list[text]] }
)

const defaultFile = "gfxmatrix.yaml"

// The first word of each is the default.
var (
	variants    = []string{"plain", "complete"}
	verifyWords = []string{string(VerifyAlways), string(VerifyIfBuilt), string(VerifyNever)}
)

func defaultConfig() *config {
	return &config{
		file:           defaultFile,
		Jobs:           count{limit: maxJobs},
		Retry:          retryConfig{Attempts: count{3, maxAttempts}, Delay: duration(5 * time.Second)},
		CompilerCache:  true,
		InstallMissing: true,
		Investigate:    duration(2 * time.Minute),
	}
}

// readConfig gives the defaults if path is empty and dir has no configuration.
func readConfig(dir, path string) (*config, error) {
	c := defaultConfig()
	if path == "" {
		var err error
		if path, err = findConfig(dir); err != nil || path == "" {
			return c, err
		}
	}
	// A name relative to the project reads the same wherever the project is.
	c.file = path
	if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
		c.file = filepath.ToSlash(inside)
	}
	data, err := readText(path, maxFileSize+1)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", c.file, maxFileSize>>20)
	}
	root, err := parseYAML(c.file, data)
	if err != nil || root.null {
		return c, err
	}
	return c, decodeFields(root, reflect.ValueOf(c).Elem())
}

func findConfig(dir string) (string, error) {
	found := ""
	for _, name := range []string{defaultFile, "gfxmatrix.yml"} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if found != "" {
			return "", fmt.Errorf("there is both a %s and a %s; remove one, or choose with --config", defaultFile, name)
		}
		found = path
	}
	return found, nil
}

// readText returns up to limit bytes of a file, as UTF-8.
func readText(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit))
}
