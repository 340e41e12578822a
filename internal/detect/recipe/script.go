package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// maxNamedSources is how many sources a suggested command may list.
const maxNamedSources = 20

// readScript is for a project whose only build is a script, such as build.sh, that calls hipcc.
func (r *Reader) readScript(dir string, _ Request) []Recipe {
	if r.standsAlone(dir) || r.files.First(dir, "CMakeLists.txt", mesonFile) != "" {
		return nil
	}
	var recipes []Recipe
	for _, e := range r.files.List(dir) {
		name := e.Name()
		if path.Ext(name) == ".sh" && tree.HasWord(name, "build", "compile", "make") &&
			strings.Contains(hashComment.ReplaceAllString(r.files.Read(path.Join(dir, name)), ""), "hipcc") {
			recipes = append(recipes, Recipe{
				Build: shell.Line(nil, "bash", shell.Literal("./"+name)), Reasons: []string{path.Join(dir, name) + " is the script that calls hipcc."}, hip: likely,
			})
		}
	}
	return recipes
}

// compileSources returns a command that compiles the HIP sources that lie in dir, or nothing.
func (r *Reader) compileSources(dir string) string {
	const compile = `hipcc --offload-arch="$GFX" -c`
	var sources []shell.Argument
	for _, e := range r.files.List(dir) {
		if r.files.IsHIP(path.Join(dir, e.Name())) {
			sources = append(sources, shell.Literal("./"+e.Name()))
		}
	}
	switch {
	case len(sources) == 0:
		return ""
	case !slices.ContainsFunc(sources, func(source shell.Argument) bool { return path.Ext(source.Text) != ".hip" }):
		return compile + " ./*.hip"
	case len(sources) > maxNamedSources:
		return ""
	default:
		return shell.Line(nil, compile, sources...)
	}
}
