package recipe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxListed is how many recipes a message shows.
const maxListed = 12

// ErrNotCMake is the error for cmake-args where there is no CMake project.
var ErrNotCMake = errors.New("there is no CMake project")

// Ambiguous is the error for a project whose HIP code can be built in several ways.
type Ambiguous struct {
	recipes []Recipe
	given   []Argument
}

func (e *Ambiguous) Error() string {
	return "the project has several HIP builds; put one of these in gfxmatrix.yaml:\n" + alternatives(e.recipes, e.given)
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

// alternatives lists recipes as lines to paste, with a blank line between two that take several.
func alternatives(recipes []Recipe, given []Argument) string {
	perFolder := map[string]int{}
	for _, r := range recipes {
		perFolder[r.Workdir]++
	}
	var blocks []string
	separator := ""
	for _, r := range recipes[:min(len(recipes), maxListed)] {
		// Where the folder settles it, the rest is found again.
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

// plainScalar matches text that YAML takes as it is, in a block and for a string.
var plainScalar = regexp.MustCompile(`^(-?[A-Za-z]|--)[\w./=+-]*$`)

func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func (r Recipe) workdirKey() string {
	if r.Workdir == "." {
		return ""
	}
	return "workdir: " + scalar(r.Workdir) + "\n"
}

// buildKeys are the lines of gfxmatrix.yaml that give the recipe's build, together with the user's cmake-args.
func (r Recipe) buildKeys(given []Argument) string {
	if !r.isCMake {
		return "build: |\n  " + strings.ReplaceAll(r.Build, "\n", "\n  ") + "\n"
	}
	var items []string
	for _, arg := range slices.Concat(r.cmakeArgs, given) {
		if arg.Expand {
			items = append(items, "{expand: "+scalar(arg.Text)+"}")
		} else {
			items = append(items, scalar(arg.Text))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return "cmake-args: [" + strings.Join(items, ", ") + "]\n"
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

// Starter returns the part of a first gfxmatrix.yaml that says how to build. It builds what no file would.
func (r *Reader) Starter() string {
	recipe, err := r.Choose(Request{})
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
	case r.isCMake && len(r.cmakeArgs) == 0:
		return starterCMake + text + "# cmake-args: [-DBUILD_TESTING=ON]\n# test: ctest --test-dir build\n"
	case r.isCMake:
		return starterCMake + text + "# test: ctest --test-dir build\n"
	case strings.HasSuffix(r.Build, torchBuild):
		return starterPython + text
	default:
		return text
	}
}

// comment keeps text a comment, whatever characters the names of the project's files bring into it.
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
