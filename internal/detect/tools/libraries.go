package tools

import (
	"regexp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

var (
	buildFile = regexp.MustCompile(`(^|/)(CMakeLists\.txt|(GNUm|M|m)akefile(\.\w+)?|meson\.build|configure\.ac)$|\.(cmake|mk)$`)
	// libraryUse captures the name in find_package(NAME), or else in -lNAME.
	libraryUse = regexp.MustCompile(`(?i:find_package)\s*\(\s*([\w-]+)|[\s="']-l([\w-]+)`)
)

// ROCmPackages returns AMD's packages for the ROCm libraries that a build script or the project's build
// files name, sorted. It includes optional ones, so it suits an estimate but not an installation.
func ROCmPackages(project *tree.Tree, script string) []string {
	packages := packagesNamedIn(script)
	for _, file := range project.Walk(".") {
		if buildFile.MatchString(file) {
			packages = append(packages, packagesNamedIn(project.Read(file))...)
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

func packagesNamedIn(text string) (packages []string) {
	for _, use := range libraryUse.FindAllStringSubmatch(tree.WithoutComments(text), -1) {
		provider, _ := libraries.Find(libraries.Query{CMakePackage: use[1], Library: use[2]})
		packages = append(packages, provider.AMD...)
	}
	return packages
}
