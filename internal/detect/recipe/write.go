package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/internal/text/yamltext"
)

// maxListed is how many recipes a message shows.
const maxListed = 12

// ErrNotCMake is the error for cmake-args or a preset where there is no CMake project.
var ErrNotCMake = errors.New("there is no CMake project")

// Ambiguous is the error for a folder whose HIP code can be built in several ways.
type Ambiguous struct {
	recipes []Recipe
	given   []shell.Argument
}

func (e *Ambiguous) Error() string {
	return "the project has several HIP builds; put one of these in gfxmatrix.yaml:\n" + alternatives(e.recipes, e.given)
}

// TooMany is the error for a project with more HIP builds than are run without being asked for.
type TooMany struct{ folders, others []string }

func (e *TooMany) Error() string {
	return fmt.Sprintf("the project has %d HIP builds, and at most %d are built unasked; put this in gfxmatrix.yaml, and remove those that you do not want:\n\n%s",
		len(e.folders), maxBuilds, strings.TrimSpace(workdirList(e.folders, e.others)))
}

// workdirList is the key workdir with one folder on each line. The others are there as comments.
func workdirList(folders, others []string) string {
	var list strings.Builder
	list.WriteString("workdir:\n")
	for _, folder := range folders {
		list.WriteString("  - " + yamltext.Scalar(folder) + "\n")
	}
	for _, folder := range others {
		list.WriteString("  # - " + yamltext.Scalar(folder) + "\n")
	}
	return list.String()
}

// LeftOutNote names the builds that are left out, or is empty if there are none.
func (f Folders) LeftOutNote() string {
	switch len(f.LeftOut) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%s is a HIP build too, and was left out; to build it, set workdir: %s", f.LeftOut[0], yamltext.List(slices.Concat(f.Chosen, f.LeftOut)))
	default:
		return fmt.Sprintf("%s are HIP builds too, and were left out; to build them, list them in workdir, as `gfxmatrix init` does", words.List(f.LeftOut, maxBuilds))
	}
}

// NotFound is the error for a folder without a build that gfxmatrix knows.
type NotFound struct {
	dir string
	// nearby are builds in its subfolders.
	nearby []Recipe
	// sources is a command that compiles the HIP sources in dir, if it has any.
	sources string
}

func (e *NotFound) Error() string {
	where := "the project's folder"
	if e.dir != "." {
		where = fmt.Sprintf("workdir %q", e.dir)
	}
	text := "nothing to build: " + where + " has no CMakeLists.txt, Makefile, meson.build, configure script or PyTorch setup.py; " +
		"set build or workdir (`gfxmatrix init` writes a starting file)"
	if len(e.nearby) > 0 {
		text += ". These folders have a build:\n" + alternatives(e.nearby, nil)
	} else if e.sources != "" {
		text += ". This compiles its HIP sources:\n\n" + strings.TrimSpace(Recipe{Build: e.sources}.buildKeys(nil))
	}
	return text
}

// alternatives lists recipes as lines to paste. If one takes several lines, blank lines separate them.
func alternatives(recipes []Recipe, given []shell.Argument) string {
	perFolder := map[string]int{}
	for _, r := range recipes {
		perFolder[r.Workdir]++
	}
	var blocks []string
	separator := ""
	for _, r := range recipes[:min(len(recipes), maxListed)] {
		// A folder with one recipe needs no other key: its build is detected again.
		block := r.workdirKey()
		if perFolder[r.Workdir] > 1 {
			block += r.buildKeys(given)
		}
		if blocks = append(blocks, block); strings.Count(block, "\n") > 1 {
			separator = "\n"
		}
	}
	if rest := len(recipes) - len(blocks); rest > 0 {
		blocks = append(blocks, "# and others\n")
	}
	return "\n" + strings.TrimSuffix(strings.Join(blocks, separator), "\n")
}

func (r Recipe) workdirKey() string {
	if r.Workdir == "." {
		return ""
	}
	return "workdir: " + yamltext.Scalar(r.Workdir) + "\n"
}

// buildKeys are the lines of gfxmatrix.yaml that give the recipe's build, together with the user's cmake-args.
func (r Recipe) buildKeys(given []shell.Argument) string {
	if r.cmake == nil {
		return "build: |\n  " + strings.ReplaceAll(r.Build, "\n", "\n  ") + "\n"
	}
	keys := ""
	if r.cmake.preset != nil {
		keys = "preset: " + yamltext.Scalar(r.cmake.preset.Name) + "\n"
	}
	var items []string
	_, args := r.choices.split()
	for _, arg := range slices.Concat(args, given) {
		if arg.Expand {
			items = append(items, "{expand: "+yamltext.Scalar(arg.Text)+"}")
		} else {
			items = append(items, yamltext.Scalar(arg.Text))
		}
	}
	if len(items) == 0 {
		return keys
	}
	return keys + "cmake-args: [" + strings.Join(items, ", ") + "]\n"
}

const (
	starterCMake  = "# This is a CMake project, so it gets a Release build in build/.\n"
	starterPython = `# Install what the build imports once for each row. Builds find the target in $PYTORCH_ROCM_ARCH.
# setup: python3 -m pip install -r requirements.txt
# setup-files: [requirements.txt]
`
	starterWheel = "build: python3 -m pip wheel --no-deps --no-build-isolation --wheel-dir dist .\n"
	starterNone  = "build: echo \"set build in gfxmatrix.yaml\" >&2; exit 1\n"
)

// Starter returns the part of a first gfxmatrix.yaml that says how to build. It writes down the build
// that the project would get with no file.
func (r *Reader) Starter() string {
	folders, err := r.FindFolders(Request{})
	if tooMany, is := errors.AsType[*TooMany](err); is {
		folders, err = Folders{tooMany.folders, tooMany.others}, nil
	}
	if len(folders.Chosen)+len(folders.LeftOut) > 1 {
		return "# The project's HIP builds. Each folder's build command is detected; \"gfxmatrix plan\" shows it.\n" + workdirList(folders.Chosen, folders.LeftOut)
	}
	var recipe Recipe
	if err == nil {
		recipe, err = r.Choose(folders.Chosen[0], Request{})
	}
	var ambiguous *Ambiguous
	var notFound *NotFound
	switch {
	case err == nil:
		return recipe.starter()
	case errors.As(err, &ambiguous):
		return comment("The project has several HIP builds. Put one of these in place of the last line:"+alternatives(ambiguous.recipes, nil)) + starterNone
	case r.files.First(".", setupFile, "pyproject.toml") != "":
		return starterPython + starterWheel
	case errors.As(err, &notFound) && notFound.sources != "":
		return Recipe{Build: notFound.sources}.buildKeys(nil)
	case errors.As(err, &notFound) && len(notFound.nearby) == 1:
		return notFound.nearby[0].starter()
	default:
		return "# Put the command that builds the project here. It finds the cell's target in $GFX.\n" + starterNone
	}
}

func (r Recipe) starter() string {
	text := comment(strings.Join(r.Reasons, "\n")) + r.workdirKey() + r.buildKeys(nil)
	switch {
	case r.cmake != nil && r.cmake.preset != nil:
		return text
	case r.cmake != nil && len(r.choices) == 0:
		return starterCMake + text + "# cmake-args: [-DBUILD_TESTING=ON]\n# test: ctest --test-dir build\n"
	case r.cmake != nil:
		return starterCMake + text + "# test: ctest --test-dir build\n"
	case strings.HasSuffix(r.Build, torchBuild):
		return starterPython + text
	default:
		return text
	}
}

// comment makes each line of text a YAML comment, whatever characters file names bring into it.
func comment(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimSpace("# "+strings.Map(func(c rune) rune {
			if !unicode.IsPrint(c) {
				return ' '
			}
			return c
		}, line)) + "\n")
	}
	return out.String()
}
