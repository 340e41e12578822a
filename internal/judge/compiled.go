package judge

import (
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
)

// compile is the device code that one command made from one source.
type compile struct {
	// file is the source's path as users know it, and object the base name of the command's output.
	file, object string
	// digest names the output in Facts.Code, and units are the part of it that the command compiled.
	digest string
	units  []unit
	// defaultTarget says that the command named no target.
	defaultTarget bool
	// mustFit is false for a generated source whose output is gone, which was a test of the compiler.
	mustFit bool
}

func (c compile) objects() []codeobject.Object { return slices.Concat(c.units...) }

// compiled is the device code that a build compiled itself. Nothing else proves that a cell builds:
// a copied, unpacked or vendored file looks just the same, whatever the state of the project's code.
type compiled struct {
	compiles []compile
	// objects holds all of that code.
	objects []codeobject.Object
	// written holds the paths, relative to the project, that compiles and links wrote to.
	written map[string]bool
	// triedTarget says that some source was given to a compiler for the cell's target, with or without success.
	triedTarget bool
	// failed holds the sources that some command failed to compile.
	failed map[string]bool
	// finishedByLink says that compiles left intermediate code, as with -fgpu-rdc or -S, and links made the real code.
	finishedByLink bool
}

func (f *Facts) compiled() compiled {
	c := compiled{written: map[string]bool{}, failed: map[string]bool{}}
	inTree := map[string]bool{}
	for _, file := range f.Report.DeviceFiles {
		inTree[file.Code] = true
	}
	for _, command := range f.commands() {
		if command.Counts() && command.Linked != "" {
			c.written[f.Project.relative(command.Linked)] = true
		}
		for _, source := range command.Sources {
			file := f.Project.relative(source.Path)
			if !source.Device || command.Trial {
				continue
			}
			c.triedTarget = c.triedTarget || f.namesTarget(command.Targets)
			c.failed[file] = c.failed[file] || command.Exit.Failed()
			c.finishedByLink = c.finishedByLink || command.Counts() && source.Assembly
			if source.Code != "" {
				c.written[f.Project.relative(source.Object)] = true
				c.add(compile{
					file: file, object: path.Base(source.Object), digest: source.Code, units: f.ownUnits(&command, source),
					defaultTarget: len(command.Targets) == 0, mustFit: f.Project.owns(source) || inTree[source.Code],
				})
			}
		}
	}
	c.finishedByLink = c.finishedByLink || undecided(c.objects, f.Target) != ""
	for _, file := range f.Report.DeviceFiles {
		switch {
		case file.Unrecorded:
			c.written[file.Name] = true
			c.add(compile{file: file.Name, object: path.Base(file.Name), digest: file.Code, units: unitsOf(f.Code[file.Code]), mustFit: true})
		case c.finishedByLink && c.written[file.Name]:
			c.objects = append(c.objects, f.Code[file.Code].Objects...)
		}
	}
	return c
}

// ownUnits returns the units in a compile's output, less those that it linked in from other files.
func (f *Facts) ownUnits(command *job.Command, source job.Source) []unit {
	var linkedIn []unit
	for _, digest := range command.InputCode {
		linkedIn = append(linkedIn, unitsOf(f.Code[digest])...)
	}
	return without(unitsOf(f.Code[source.Code]), linkedIn)
}

func (c *compiled) add(one compile) {
	if len(one.units) > 0 {
		c.compiles, c.objects = append(c.compiles, one), append(c.objects, one.objects()...)
	}
}
