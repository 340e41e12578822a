// Package config reads gfxmatrix.yaml. Every value keeps the line where it was typed, so that a
// mistake can be shown there.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// File is gfxmatrix.yaml. The published schema is generated from these types and their doc tags.
type File struct {
	ROCm    List[Row]         `json:"rocm" doc:"The rows: ROCm releases such as 6.2 or latest, host for the hipcc on PATH, or named toolchains. Default: 6.0.0, 6.0.3, 6.2."`
	GFX     List[Text]        `json:"gfx" doc:"The columns: targets such as gfx90a or gfx908:xnack-, products such as MI300X, or families such as rdna3, gfx94X and all. Default: gfx90a, gfx942, gfx1030, gfx1100."`
	Axes    Table[List[Text]] `json:"axes" doc:"Custom axes. A step sees each as MATRIX_<NAME>; code-object also sets the compiler flag."`
	Exclude List[Filter]      `json:"exclude" doc:"Cells to leave out: each entry removes those that agree with all of its keys."`
	Include List[Inclusion]   `json:"include" doc:"Keys to add to cells, or cells to add, by the rules of GitHub Actions."`
	Tiers   Table[Tier]       `json:"tiers" doc:"Named selections for --tier: all, or entries as in exclude, of which a cell must match one."`
	Known   List[Tolerance]   `json:"known" doc:"Failures that are shown but tolerated."`
	Rules   List[Rule]        `json:"rules" doc:"Your own rules for telling a failure's cause from its log."`
	Budgets List[Budget]      `json:"budgets" doc:"Limits on what kernels cost. For each figure, the last entry that matches a kernel holds."`

	Image          Text       `json:"image" doc:"The repository of images for release rows, without a tag. Default: rocm/dev-ubuntu-22.04."`
	Variant        Text       `json:"variant" doc:"complete gives release rows ROCm's libraries. Default: plain."`
	AptMirror      Text       `json:"apt-mirror" doc:"A mirror of AMD's apt folder, https://repo.radeon.com/rocm/apt."`
	CACerts        List[Text] `json:"ca-certs" doc:"PEM files with further certificates to trust."`
	Packages       List[Text] `json:"packages" doc:"Packages to install in each container row that lacks them."`
	InstallMissing Boolean    `json:"install-missing" doc:"Install a ROCm library or a build tool in a container row when a build first asks for it. Default: true."`
	Setup          Script     `json:"setup" doc:"Shell code that runs once for each row. It sees no GFX, and of the source only setup-files."`
	SetupFiles     List[Text] `json:"setup-files" doc:"The files, folders or patterns that setup needs."`

	Workdir   List[Text]  `json:"workdir" doc:"The folder where a cell's steps start. Several folders make the axis workdir. Default: those with the project's HIP builds."`
	Env       Table[Text] `json:"env" doc:"Variables for every step. Values are literal."`
	Secrets   List[Text]  `json:"secrets" doc:"Names of the caller's variables that steps see, and that are kept out of all output."`
	Ignore    List[Text]  `json:"ignore" doc:"Patterns, as in .gitignore, for files to leave out of the source."`
	KeepGit   Boolean     `json:"keep-git" doc:"Give builds the .git folder. Default: false."`
	Preset    Text        `json:"preset" doc:"A configure preset of CMakePresets.json for the default CMake build, or none. Default: the one that plainly is the HIP build."`
	CMakeArgs Arguments   `json:"cmake-args" doc:"Further arguments for configuring the default CMake build. Not used with your own build."`
	Build     Script      `json:"build" doc:"Shell code that builds a cell. Default: a Release build of a CMake project, or else make."`
	Test      Script      `json:"test" doc:"Shell code that runs after the build and needs no GPU."`
	GPUTest   Script      `json:"gpu-test" doc:"Shell code that runs only where the machine has the cell's GPU."`
	Artifacts List[Text]  `json:"artifacts" doc:"Patterns, relative to workdir, for built files to keep."`
	Verify    Text        `json:"verify" doc:"Whether what was built must hold code for the cell's target. Default: always."`

	Checks        Checks `json:"checks" doc:"For each check of the built code, whether what it finds is a failure, a warning or nothing."`
	OldestRuntime Text   `json:"oldest-runtime" doc:"The oldest ROCm release on which the built files must load, such as 5.7. Default: none."`

	Jobs          Count    `json:"jobs" doc:"Compilers at once, over all cells. Default: from the cores and the memory."`
	Timeout       Duration `json:"timeout" doc:"The time that each step may take, such as 60m. Default: none."`
	Retry         Retry    `json:"retry" doc:"How network failures are retried."`
	CompilerCache Boolean  `json:"compiler-cache" doc:"Reuse compiled objects between runs. Default: true."`
	Fuse          Boolean  `json:"fuse" doc:"Build several targets in one build. Default: false."`
	Investigate   Duration `json:"investigate" doc:"The time to spend on each distinct compiler crash, and on trying flags in each failed cell; 0 turns it off. Default: 2m."`

	// Name is what messages call the file.
	Name string
	// Exists is false where the project has no configuration, so that all keys have their defaults.
	Exists bool
	// Notes point out values that YAML may have misread, and a file that may be the configuration misnamed.
	Notes []string
}

// Row is an entry of rocm.
type Row struct {
	Name       Text        `json:"name" doc:"The row's name in the grid, in rules and in --rocm."`
	Version    Text        `json:"version" doc:"The row's ROCm release, X.Y or X.Y.Z, by which rules match it."`
	Image      Text        `json:"image" doc:"A container image with ROCm."`
	Dockerfile Text        `json:"dockerfile" doc:"A Dockerfile that builds the row's image."`
	Context    Text        `json:"context" doc:"The Dockerfile's build context. Default: the project's folder."`
	Args       Table[Text] `json:"args" doc:"The Dockerfile's build arguments."`
	Path       Text        `json:"path" doc:"A ROCm installation on this machine, used without a container."`
	Env        Table[Text] `json:"env" doc:"Variables for this row, on top of the configuration's env."`
	CMakeArgs  Arguments   `json:"cmake-args" doc:"Arguments for configuring the default CMake build on this row, after the configuration's cmake-args."`

	At Place
	// Short says that the row is only text, in Name, which may list several rows.
	Short bool
}

func (r *Row) decode(n *node) error {
	r.At = n.at
	if n.kind == yaml.MappingNode {
		return decodeFields(n, reflect.ValueOf(r).Elem())
	}
	r.Short = true
	return r.Name.decode(n)
}

// Retry is the value of retry.
type Retry struct {
	Attempts Count    `json:"attempts" doc:"How often to try, counting the first time. Default: 3."`
	Delay    Duration `json:"delay" doc:"The wait before the first retry. Default: 5s."`
}

// Rule is an entry of rules.
type Rule struct {
	Match  Text `json:"match" doc:"Text that a line of the log holds."`
	Regex  Text `json:"regex" doc:"A regular expression, in RE2 syntax, that a line of the log matches."`
	Cause  Text `json:"cause" doc:"The cause that such a line shows."`
	Reason Text `json:"reason" doc:"Why the line shows that cause."`

	At Place
}

func (r *Rule) decode(n *node) error {
	r.At = n.at
	return decodeFields(n, reflect.ValueOf(r).Elem())
}

// Filter is an entry of exclude or of a tier. Its keys are rocm, gfx and the custom axes.
type Filter struct{ Table[List[Text]] }

// Inclusion is an entry of include, with the keys of a Filter.
type Inclusion struct{ Table[List[Text]] }

// Tolerance is an entry of known, with the keys of a Filter among its own.
type Tolerance struct{ Table[List[Text]] }

// Tier is the word all, or a list of entries.
type Tier struct {
	List[Filter]
	All bool
}

func (t *Tier) decode(n *node) error {
	if t.All = strings.EqualFold(n.scalar, "all"); t.All {
		return nil
	}
	if n.kind == yaml.ScalarNode && !n.null {
		return n.mismatch("all, or a list of entries such as [{gfx: gfx942}]")
	}
	return t.List.decode(n)
}

// DefaultName is the file that is read where no other is named.
const DefaultName = "gfxmatrix.yaml"

// The values of variant and of verify. The first of each is the default.
var (
	Variants    = []string{"plain", "complete"}
	VerifyWords = []string{"always", "if-built", "never"}
)

func defaultConfig() *File {
	return &File{
		Name:           DefaultName,
		Jobs:           Count{limit: maxJobs},
		Retry:          Retry{Attempts: Count{3, maxAttempts}, Delay: Duration(5 * time.Second)},
		CompilerCache:  true,
		InstallMissing: true,
		Investigate:    Duration(2 * time.Minute),
	}
}

// Read gives the defaults if path is empty and dir has no configuration.
func Read(dir, path string) (*File, error) {
	c := defaultConfig()
	if path == "" {
		var err error
		if path, err = Find(dir); err != nil {
			return c, err
		}
	}
	if c.Exists = path != ""; !c.Exists {
		c.Notes = misnamed(dir)
		return c, nil
	}
	// A name relative to the project reads the same wherever the project is.
	c.Name = path
	if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
		c.Name = filepath.ToSlash(inside)
	}
	data, err := ReadText(path, maxFileSize+1)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", c.Name, maxFileSize>>20)
	}
	root, err := parseYAML(c.Name, data, &c.Notes)
	if err != nil || root.null {
		return c, err
	}
	return c, decodeFields(root, reflect.ValueOf(c).Elem())
}

// Find returns the path of the configuration in dir, or nothing if it has none.
func Find(dir string) (string, error) {
	found := ""
	for _, name := range []string{DefaultName, "gfxmatrix.yml"} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if found != "" {
			return "", fmt.Errorf("there is both a %s and a %s; remove one, or choose with --config", DefaultName, name)
		}
		found = path
	}
	return found, nil
}

// ReadText returns up to limit bytes of a file, as UTF-8.
func ReadText(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(text.Decode(f), limit))
	// YAML refuses a whole file for one byte that is not UTF-8, as in a comment that was saved as Latin-1.
	return []byte(string(bytes.Runes(content))), err
}
