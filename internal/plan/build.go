package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tools"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// setBuild fills in the build commands and the tools that the steps need. rows are those of p.Rows.
func (p *Plan) setBuild(c *config.File, source fs.FS, rows []*gridRow) error {
	files := tree.New(source)
	if p.Build = string(c.Build); p.Build == "" {
		if err := p.chooseBuilds(c, recipe.NewReader(files), rows); err != nil {
			return err
		}
	}
	steps := tools.Steps{Setup: p.Setup, InWorkdir: []string{p.Build, p.Test, p.GPUTest}, Workdir: p.Workdir, KeepGit: p.KeepGit}
	for _, r := range p.Rows {
		steps.InWorkdir, steps.Generators = append(steps.InWorkdir, r.Build), append(steps.Generators, r.Env["CMAKE_GENERATOR"])
	}
	p.Tools = tools.Needed(files, steps)
	return nil
}

// chooseBuilds reads the project once for the rows without cmake-args, and once for each other row.
func (p *Plan) chooseBuilds(c *config.File, reader *recipe.Reader, rows []*gridRow) error {
	request := recipe.Request{Env: p.buildEnv(), MayLackDeviceCode: p.Verify != VerifyAlways}
	if c.Workdir.Value != "" {
		request.Workdir = p.Workdir
	}
	choose := func(own config.Arguments) (build string, err error) {
		if request.CMakeArgs, err = cmakeArgs(slices.Concat(c.CMakeArgs.Items, own.Items)); err != nil {
			return "", err
		}
		chosen, err := reader.Choose(request)
		if errors.Is(err, recipe.ErrNotCMake) {
			return "", config.LastOf(c.CMakeArgs.At, own.At).Errorf("cmake-args are for a CMake project, but there is no %s", path.Join(p.Workdir, cmake.ListsFile))
		} else if err != nil {
			return "", fmt.Errorf("%s: %w", config.LastOf(config.Place{Source: c.Name}, c.Workdir.At), err)
		}
		// All rows share one workdir.
		p.Workdir, request.Workdir = chosen.Workdir, chosen.Workdir
		p.addReasons(chosen.Reasons...)
		if p.Fuse && chosen.OneTarget {
			p.Fuse = false
			p.addReasons("Targets are not fused, since an option's name holds the cell's target.")
		}
		return chosen.Build, nil
	}
	var err error
	if slices.ContainsFunc(rows, func(r *gridRow) bool { return len(r.cmakeArgs.Items) == 0 }) {
		p.Build, err = choose(config.Arguments{})
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		if len(rows[i].cmakeArgs.Items) == 0 {
			continue
		}
		if p.Rows[i].Build, err = choose(rows[i].cmakeArgs); p.Build == "" {
			p.Build = p.Rows[i].Build
		}
	}
	return err
}

func (p *Plan) addReasons(reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(p.BuildReasons, reason) {
			p.BuildReasons = append(p.BuildReasons, reason)
		}
	}
}

// buildEnv holds the variables that the configuration gives to any build.
func (p *Plan) buildEnv() map[string]string {
	env := map[string]string{}
	for _, r := range p.Rows {
		maps.Copy(env, r.Env)
	}
	for name, value := range env {
		if slices.ContainsFunc(p.Rows, func(r Row) bool { return r.Env[name] != value }) {
			env[name] = recipe.Varies
		}
	}
	for _, name := range p.Secrets {
		env[name] = recipe.Varies
	}
	for _, cell := range p.Cells {
		for axis := range cell.Axes {
			env[AxisVariable(axis)] = recipe.Varies
		}
	}
	return env
}

func cmakeArgs(items []config.Argument) ([]recipe.Argument, error) {
	var args []recipe.Argument
	for _, item := range items {
		arg := recipe.Argument{Text: item.Value, Expand: item.Expand}
		if _, err := arg.Variables(); err != nil {
			return nil, item.At.Errorf("expand: %v", err)
		}
		args = append(args, arg)
	}
	return args, nil
}
