package plan

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/plan/cells"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/config"
)

const (
	cmakeLists = "CMakeLists.txt"
	// Projects read the target from one of three variables, and CMake would warn about the other two.
	cmakeConfigure = `cmake -S . -B build --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release` +
		` -DCMAKE_HIP_ARCHITECTURES="$GPU_TARGETS" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS"`
	cmakeBuild = `cmake --build build --parallel "$JOBS"`
	makeBuild  = `make -j"$JOBS"`
	// maxCMakeFiles bounds the search for how a project uses HIP.
	maxCMakeFiles = 200
)

var (
	cmakeComment = regexp.MustCompile(`(?s)#\[\[.*?\]\]|#[^\n]*`)
	hipLanguage  = regexp.MustCompile(`\b(?i:enable_language\s*\(|project\s*\(\s*[^\s)]+\s)(?:"[^"]*"|[^)"])*?(?:\bHIP\b|"HIP")`)
	hipPackage   = regexp.MustCompile(`(?i)\bfind_package\s*\(\s*"?hip["\s)]`)
	cmakeChild   = regexp.MustCompile(`(?i)\b(add_subdirectory|include)\s*\(\s*"?(?:\$\{\w+_DIR\}/)?([^\s")]+)`)
)

func (p *Plan) setBuild(c *config.File, project folder, _ []*cells.Row) error {
	args := c.CMakeArgs.Values()
	isCMake := project.hasFile(path.Join(p.Workdir, cmakeLists))
	switch {
	case c.Build != "":
		p.Build = string(c.Build)
	case len(args) > 0 && !isCMake:
		return c.CMakeArgs.At.Errorf("cmake-args are for a CMake project, but there is no %s", path.Join(p.Workdir, cmakeLists))
	case isCMake:
		if project.needsHipcc(p.Workdir) {
			args = slices.Insert(args, 0, "-DCMAKE_CXX_COMPILER=hipcc")
		}
		p.Build = strings.TrimSpace(cmakeConfigure+" "+shellescape.QuoteCommand(args)) + "\n" + cmakeBuild
	case project.hasMakefile(p.Workdir):
		p.Build = makeBuild
	default:
		where := "the project's folder"
		if p.Workdir != "." {
			where = fmt.Sprintf("workdir %q", p.Workdir)
		}
		return config.LastOf(config.Place{Source: c.Name}, c.Workdir.At).Errorf(
			"nothing to build: %s has no %s or Makefile; set build or workdir (`gfxmatrix init` writes a starting file)", where, cmakeLists)
	}
	return nil
}

// folder is the project. Nothing outside it is read through root, even by a symlink.
type folder struct{ root *os.Root }

func (p folder) hasFile(name string) bool {
	info, err := p.root.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// read returns the start of a file, or nothing if there is no such file.
func (p folder) read(name string) string {
	if !p.hasFile(name) {
		return ""
	}
	// What a step cannot read either is for that step to report.
	data, _ := config.ReadText(filepath.Join(p.root.Name(), name), 1<<20)
	return string(data)
}

func (p folder) hasMakefile(dir string) bool {
	return slices.ContainsFunc([]string{"GNUmakefile", "makefile", "Makefile"}, func(name string) bool {
		return p.hasFile(path.Join(dir, name))
	})
}

func (p folder) readCMake(name string) string {
	return cmakeComment.ReplaceAllString(p.read(name), "")
}

// needsHipcc reports whether the project compiles its kernels as C++, which only hipcc can do. It
// follows the subfolders and includes whose names are written out.
func (p folder) needsHipcc(dir string) bool {
	findsPackage := false
	files := []string{path.Join(dir, cmakeLists)}
	for i := 0; i < min(len(files), maxCMakeFiles); i++ {
		code := p.readCMake(files[i])
		if hipLanguage.MatchString(code) {
			return false
		}
		findsPackage = findsPackage || hipPackage.MatchString(code)
		for _, call := range cmakeChild.FindAllStringSubmatch(code, -1) {
			child := path.Join(path.Dir(files[i]), call[2])
			if strings.EqualFold(call[1], "add_subdirectory") {
				child = path.Join(child, cmakeLists)
			}
			if p.hasFile(child) && !slices.Contains(files, child) {
				files = append(files, child)
			}
		}
	}
	return findsPackage
}
