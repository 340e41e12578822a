package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tools"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// WorkdirAxis is the axis of a plan with several builds. Its values are their folders.
const WorkdirAxis = "workdir"

// Build says how the cells of one folder are built.
type Build struct {
	// Folder is relative to the project, and is "." for the project's own.
	Folder string
	// Workdir is where the steps start, relative to the source. It differs from Folder only where the
	// source is the repository around the project.
	Workdir string
	// Script is shell code.
	Script string
	// Choices are the arguments that gfxmatrix added to a default build.
	Choices []string
	// Fallbacks are tried in order where Script fails.
	Fallbacks []recipe.Fallback
}

// BuildOf returns the build of a cell of that row.
func (r Recipe) BuildOf(row Row, cell Cell) Build {
	builds := r.Builds
	if len(row.Builds) > 0 {
		builds = row.Builds
	}
	for _, b := range builds {
		if len(builds) == 1 || b.Folder == cell.Axes[WorkdirAxis] {
			return b
		}
	}
	// Only a row that is prepared without a project gets here.
	return Build{Folder: ".", Workdir: "."}
}

// detector finds what the configuration leaves open: the folders to build, and their commands.
type detector struct {
	file   *config.File
	files  *tree.Tree
	reader *recipe.Reader
	// folders are those to build. Each has its line in the configuration, unless it was detected.
	folders []config.Text

	reasons, notes []string
	// oneTarget says that some build cannot be given several targets at once.
	oneTarget bool
}

// newDetector settles the folders, which are needed before the matrix can be expanded.
func newDetector(c *config.File, project config.Folder, files *tree.Tree) (*detector, error) {
	d := &detector{file: c, files: files, reader: recipe.NewReader(files)}
	var err error
	if d.folders, err = c.Workdirs(project); err != nil || len(d.folders) > 0 {
		return d, err
	}
	found := recipe.Folders{Chosen: []string{"."}}
	if c.Build == "" {
		if found, err = d.reader.FindFolders(d.searchRequest()); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	for _, folder := range found.Chosen {
		d.folders = append(d.folders, config.Text{Value: folder, At: config.Place{Source: c.Name}})
	}
	switch first := found.Chosen[0]; {
	case len(found.Chosen) > 1:
		d.reasons = []string{fmt.Sprintf("The project has %d HIP builds, which make the axis workdir: %s.", len(found.Chosen), words.List(found.Chosen, len(found.Chosen)))}
	case first != "." && len(found.LeftOut) > 0:
		d.reasons = []string{fmt.Sprintf("The build starts in %s.", first)}
	case first != ".":
		d.reasons = []string{fmt.Sprintf("The build starts in %s, the folder with the project's HIP build.", first)}
	}
	d.notes = appendNew(d.notes, found.LeftOutNote())
	return d, nil
}

func (d *detector) request(env map[string]string, own config.Arguments) recipe.Request {
	for _, name := range config.Split(d.file.Secrets.Items, nil) {
		env[name.Value] = recipe.Varies
	}
	for _, axis := range d.file.Axes.Entries {
		env[AxisVariable(axis.Key.Value)] = recipe.Varies
	}
	verify, _ := d.file.Verify.OneOf("verify", config.VerifyWords) // withOptions reports a mistake.
	return recipe.Request{
		Preset: d.file.Preset.Value, CMakeArgs: slices.Concat(d.file.CMakeArgs.Values(), own.Values()),
		Env: env, MayLackDeviceCode: Verify(verify) != VerifyAlways,
	}
}

// searchRequest depends on the file alone, so that every selection finds the same folders and has the same ids.
func (d *detector) searchRequest() recipe.Request {
	env := map[string]string{}
	for _, e := range d.file.Env.Entries {
		env[e.Key.Value] = e.Value.Value
	}
	rows := d.file.ROCm.Items
	for _, r := range rows {
		for _, e := range r.Env.Entries {
			env[e.Key.Value] = recipe.Varies
		}
	}
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r config.Row) bool { return len(r.CMakeArgs.Items) == 0 }) {
		return d.request(env, rows[0].CMakeArgs)
	}
	return d.request(env, config.Arguments{})
}

// setBuilds fills in the plan's builds and the tools that its steps need. rows are those of p.Rows.
func (d *detector) setBuilds(p *Plan, rows []*gridRow) (err error) {
	env := cellEnv(p.Grid)
	p.Builds, err = d.builds(env, config.Arguments{})
	if err != nil && slices.ContainsFunc(rows, func(r *gridRow) bool { return len(r.cmakeArgs.Items) == 0 }) {
		return err
	}
	all := p.Builds
	var generators []string
	for i, r := range rows {
		if len(r.cmakeArgs.Items) > 0 && p.DefaultBuild {
			if p.Rows[i].Builds, err = d.builds(env, r.cmakeArgs); err != nil {
				return err
			}
		}
		all, generators = slices.Concat(all, p.Rows[i].Builds), append(generators, r.Env["CMAKE_GENERATOR"])
	}
	if p.Fuse && d.oneTarget {
		p.Fuse, d.reasons = false, append(d.reasons, "Targets are not fused, since an option's name holds the cell's target.")
	}
	steps := []tools.Step{{Code: p.Setup, Dir: "."}}
	for _, b := range all {
		for _, code := range []string{b.Script, p.Test, p.GPUTest} {
			steps = append(steps, tools.Step{Code: code, Dir: b.Folder})
		}
	}
	p.Tools = tools.Needed(d.files, steps, generators, p.KeepGit)
	p.BuildReasons, p.Notes = d.reasons, append(p.Notes, d.notes...)
	return nil
}

// builds returns the build of each folder, for a row with its own cmake-args.
func (d *detector) builds(env map[string]string, own config.Arguments) ([]Build, error) {
	var builds []Build
	anyCMake := slices.ContainsFunc(d.folders, func(folder config.Text) bool { return d.files.HasFile(path.Join(folder.Value, cmake.ListsFile)) })
	for _, folder := range d.folders {
		b := Build{Folder: folder.Value, Workdir: folder.Value, Script: string(d.file.Build)}
		if b.Script == "" {
			if err := cmp.Or(d.file.CMakeArgs.Check(), own.Check()); err != nil {
				return nil, err
			}
			request := d.request(env, own)
			chosen, err := d.reader.Choose(b.Folder, request)
			// Among several folders, cmake-args and preset are for those that use CMake.
			if errors.Is(err, recipe.ErrNotCMake) && anyCMake {
				request.CMakeArgs, request.Preset = nil, ""
				chosen, err = d.reader.Choose(b.Folder, request)
			}
			if err != nil {
				return nil, d.explain(err, folder, own)
			}
			d.record(chosen, request)
			b.Script, b.Choices, b.Fallbacks = chosen.Build, chosen.Choices, chosen.Fallbacks
		}
		builds = append(builds, b)
	}
	return builds, nil
}

// record keeps what the user is to be told about a recipe.
func (d *detector) record(chosen recipe.Recipe, request recipe.Request) {
	for _, reason := range chosen.Reasons {
		if len(d.folders) > 1 {
			reason = chosen.Workdir + ": " + reason
		}
		d.reasons = appendNew(d.reasons, reason)
	}
	if !request.MayLackDeviceCode {
		d.notes = appendNew(d.notes, d.reader.NoHIP(chosen))
	}
	d.oneTarget = d.oneTarget || chosen.OneTarget
}

// explain gives an error of detection the line of the configuration that led to it.
func (d *detector) explain(err error, folder config.Text, own config.Arguments) error {
	c, lists := d.file, path.Join(folder.Value, cmake.ListsFile)
	switch unknown, isUnknown := errors.AsType[*recipe.UnknownPreset](err); {
	case isUnknown && len(unknown.Valid) > 0:
		return c.Preset.Unknown("preset", unknown.Valid)
	case isUnknown:
		return c.Preset.At.Errorf("preset %q: %s has no configure preset for Linux", c.Preset.Value, path.Join(folder.Value, cmake.PresetsFile))
	case errors.Is(err, recipe.ErrNotCMake) && len(c.CMakeArgs.Items)+len(own.Items) == 0:
		return c.Preset.At.Errorf("preset is for a CMake project, but there is no %s", lists)
	case errors.Is(err, recipe.ErrNotCMake):
		return config.LastOf(c.CMakeArgs.At, own.At).Errorf("cmake-args are for a CMake project, but there is no %s", lists)
	}
	return fmt.Errorf("%s: %w", folder.At, err)
}

// appendNew skips an empty line, and one that is there already.
func appendNew(lines []string, line string) []string {
	if line == "" || slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

// cellEnv holds the variables that the rows and the axes give to builds.
func cellEnv(g Grid) map[string]string {
	env := map[string]string{}
	for _, r := range g.Rows {
		maps.Copy(env, r.Env)
	}
	for name, value := range env {
		if slices.ContainsFunc(g.Rows, func(r Row) bool { return r.Env[name] != value }) {
			env[name] = recipe.Varies
		}
	}
	for _, cell := range g.Cells {
		for axis := range cell.Axes {
			env[AxisVariable(axis)] = recipe.Varies
		}
	}
	return env
}
