package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Load reads config (a path on disk; "" means gfxmatrix.yaml or gfxmatrix.yml in dir, or none) and
// plans the project in dir. It needs neither a toolchain nor the values of secrets. An error names
// the file and line, or the flag, that is at fault.
func Load(dir, config string, s Selection) (*Plan, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the project's folder: %w", err)
	}
	defer root.Close()
	c, err := readConfig(dir, config)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Setup:          string(c.Setup),
		Test:           string(c.Test),
		GPUTest:        string(c.GPUTest),
		KeepGit:        bool(c.KeepGit),
		Jobs:           c.Jobs.value,
		Timeout:        time.Duration(c.Timeout),
		Attempts:       c.Retry.Attempts.value,
		RetryDelay:     time.Duration(c.Retry.Delay),
		CompilerCache:  bool(c.CompilerCache),
		Fuse:           bool(c.Fuse),
		InstallMissing: bool(c.InstallMissing),
		Investigate:    time.Duration(c.Investigate),
		DefaultBuild:   c.Build == "",
	}
	project := project{root}
	if err := p.setCells(c, project, s); err != nil {
		return nil, err
	}
	if err := p.setOptions(c); err != nil {
		return nil, err
	}
	if err := p.setPaths(c, project); err != nil {
		return nil, err
	}
	if err := p.setBuild(c, project); err != nil {
		return nil, err
	}
	p.Tools = p.neededTools(project)
	if p.Digest, err = p.digest(); err != nil {
		return nil, err
	}
	if err := p.keepShard(s.Shard); err != nil {
		return nil, err
	}
	return p, p.locateInstallations(dir)
}

// setCells fills in the cells, their rows and the failures that they tolerate.
func (p *Plan) setCells(c *config, project project, s Selection) error {
	m, err := newMatrix(c, project)
	if err != nil {
		return err
	}
	own, err := m.ownCells()
	if err != nil {
		return err
	}
	selected, err := m.selectedCells(own, s)
	if err != nil {
		return err
	}
	if p.Known, err = m.knownFailures(c.Known, own, selected); err != nil {
		return err
	}
	for _, a := range m.axes {
		p.Axes = append(p.Axes, a.name)
	}
	used := map[*row]bool{}
	for i, cell := range selected {
		p.Cells = append(p.Cells, Cell{ID: cell.id, ROCm: cell.row.Name, GFX: cell.gfx, Axes: cell.axes, Index: i})
		if !used[cell.row] {
			used[cell.row] = true
			p.Rows = append(p.Rows, cell.row.Row)
		}
	}
	return nil
}

func (p *Plan) setOptions(c *config) error {
	verify, err := c.Verify.oneOf("verify", verifyWords)
	if err != nil {
		return err
	}
	p.Verify = Verify(verify)
	if p.Packages, err = packageNames(c.Packages); err != nil {
		return err
	}
	if p.Secrets, err = secretNames(c); err != nil {
		return err
	}
	p.Rules, err = logRules(c.Rules)
	return err
}

// digest leaves out what only bears on speed, what describes the machine, and line numbers.
func (p *Plan) digest() (string, error) {
	same := *p
	same.Jobs, same.CompilerCache, same.Tools = 0, false, nil
	same.Investigate = 0
	same.CACerts = slices.DeleteFunc(append([]string{}, p.CACerts...), filepath.IsAbs)
	same.Known = nil
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	err := encoder.Encode(same)
	// One at a time, since each may list every cell.
	for _, k := range p.Known {
		k.Entry = ""
		err = errors.Join(err, encoder.Encode(k))
	}
	if err != nil {
		return "", fmt.Errorf("digest the plan: %w", err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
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
