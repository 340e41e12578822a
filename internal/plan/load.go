package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// Config is a project's configuration, read but not yet planned. Planning takes two stages because
// the configuration says which files belong to the source, and the build is detected from those.
type Config struct {
	// Ignore and KeepGit are the keys that shape the source.
	Ignore  []string
	KeepGit bool

	dir  string
	file *config.File
}

// ReadConfig reads file, a path on disk. With an empty one it reads gfxmatrix.yaml or gfxmatrix.yml in
// dir, or else gives the defaults.
func ReadConfig(dir, file string) (*Config, error) {
	root, err := openProject(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	c, err := config.Read(dir, file)
	if err != nil {
		return nil, err
	}
	ignore, err := c.IgnorePatterns()
	if err != nil {
		return nil, err
	}
	return &Config{Ignore: ignore, KeepGit: bool(c.KeepGit), dir: dir, file: c}, nil
}

func openProject(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the project's folder: %w", err)
	}
	return root, nil
}

// Plan makes the plan for a selection. It detects the build from files, which are the project's as the
// cells will get them. It needs neither a toolchain nor the values of secrets. An error names the file
// and line, or the flag, that is at fault.
func (c *Config) Plan(files fs.FS, s Selection) (*Plan, error) {
	root, err := openProject(c.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	project, listed := config.Folder{Root: root}, tree.New(files)
	detector, err := newDetector(c.file, project, listed)
	if err != nil {
		return nil, err
	}
	m, err := newMatrix(c.file, project, detector.folders)
	if err != nil {
		return nil, err
	}
	selected, err := m.expand(c.file, s)
	if err != nil {
		return nil, err
	}
	p, err := withOptions(c.file, project, config.Values(detector.folders))
	if err != nil {
		return nil, err
	}
	rows := rowsOf(selected.cells)
	p.Grid, p.Known = newGrid(m.axes, selected), selected.known
	p.Notes = slices.Concat(notes(c.file, rows), selected.notes, newerReleases(c.file, s))
	if err := detector.setBuilds(p, rows); err != nil {
		return nil, err
	}
	p.widenToRepository(c.dir, listed)
	p.Digest = p.digest()
	if p.Shard, err = parseShard(s.Shard); err != nil {
		return nil, err
	} else if p.Shard != nil {
		p.keepOnly(inShard(selected.cells, *p.Shard))
	}
	p.Whole = selected.whole && len(p.Cells) == len(selected.cells)
	return p, p.locateInstallations(c.dir)
}

// Load reads the configuration and plans with every file in dir, whether git ignores it or not.
func Load(dir, file string, s Selection) (*Plan, error) {
	c, err := ReadConfig(dir, file)
	if err != nil {
		return nil, err
	}
	root, err := openProject(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return c.Plan(root.FS(), s)
}

// Tiers returns the names of the configuration's tiers, in its order.
func (c *Config) Tiers() []string {
	var names []string
	for _, e := range c.file.Tiers.Entries {
		names = append(names, e.Key.Value)
	}
	return names
}

// withOptions makes a plan of the keys that hold for every cell.
func withOptions(c *config.File, project config.Folder, workdirs []string) (*Plan, error) {
	verify, err := c.Verify.OneOf("verify", config.VerifyWords)
	if err != nil {
		return nil, err
	}
	paths, err := c.Paths(project, workdirs)
	if err != nil {
		return nil, err
	}
	p := &Plan{Policy: Policy{Verify: Verify(verify), OldestRuntime: c.OldestRuntime.Value}}
	if err := config.CheckRelease("oldest-runtime", p.OldestRuntime); err != nil {
		return nil, c.OldestRuntime.At.Errorf("%v", err)
	}
	if p.Budgets, err = readBudgets(c.Budgets); err != nil {
		return nil, err
	}
	if p.Checks, err = c.Checks.Severities(); err != nil {
		return nil, err
	}
	p.Recipe = Recipe{
		CACerts:        paths.CACerts,
		Setup:          string(c.Setup),
		SetupFiles:     paths.SetupFiles,
		Ignore:         paths.Ignore,
		KeepGit:        bool(c.KeepGit),
		Test:           string(c.Test),
		GPUTest:        string(c.GPUTest),
		DefaultBuild:   c.Build == "",
		Artifacts:      paths.Artifacts,
		InstallMissing: bool(c.InstallMissing),
	}
	p.Limits = Limits{
		Jobs:          c.Jobs.Value,
		Timeout:       time.Duration(c.Timeout),
		Attempts:      c.Retry.Attempts.Value,
		RetryDelay:    time.Duration(c.Retry.Delay),
		CompilerCache: bool(c.CompilerCache),
		Fuse:          bool(c.Fuse),
		Investigate:   time.Duration(c.Investigate),
	}
	if p.Packages, err = c.PackageNames(); err != nil {
		return nil, err
	}
	if p.Secrets, err = c.SecretNames(); err != nil {
		return nil, err
	}
	p.Rules, err = c.LogRules()
	return p, err
}

func newGrid(axes []axis, selected *expansion) Grid {
	g := Grid{NamedTargets: selected.namedTargets}
	for _, a := range axes {
		g.Axes = append(g.Axes, a.name)
	}
	for _, r := range rowsOf(selected.cells) {
		g.Rows = append(g.Rows, r.Row)
	}
	for i, c := range selected.cells {
		g.Cells = append(g.Cells, c.Cell)
		g.Cells[i].Index = i
	}
	return g
}

// keepOnly drops all other cells, and the rows that are left without one.
func (p *Plan) keepOnly(kept []*gridCell) {
	ids, rows := map[string]bool{}, map[string]bool{}
	for _, c := range kept {
		ids[c.ID], rows[c.ROCm] = true, true
	}
	p.Cells = slices.DeleteFunc(p.Cells, func(c Cell) bool { return !ids[c.ID] })
	p.Rows = slices.DeleteFunc(p.Rows, func(r Row) bool { return !rows[r.Name] })
}

// locateInstallations makes the rows' paths absolute, since steps run in a copy of the project.
func (p *Plan) locateInstallations(dir string) error {
	for i, r := range p.Rows {
		if r.Path != "" && !filepath.IsAbs(r.Path) {
			path, err := filepath.Abs(filepath.Join(dir, r.Path))
			if err != nil {
				return fmt.Errorf("path of row %q: %w", r.Name, err)
			}
			p.Rows[i].Path = path
		}
	}
	return nil
}
