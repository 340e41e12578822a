package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

const (
	// maxBuilds is how many folders are built without being asked for.
	maxBuilds = 20
	// maxFolders bounds the folders that are searched for a build, and maxReads those whose build is read.
	maxFolders = 5000
	maxReads   = 100
)

var (
	// foreignFolders hold no build of the project's own.
	foreignFolders = []string{"doc", "docs", "third", "thirdparty", "3rdparty", "extern", "external", "externals", "vendor", "deps", "tpl", "tpls", "submodules", "subprojects", "node"}
	// otherModels name a folder that is for another way to program a GPU, even if it can use ROCm.
	otherModels = []string{"cuda", "opencl", "ocl", "openmp", "omp", "openacc", "sycl", "cpu", "fortran"}
	// sideFolders are left out of a project that has one main build.
	sideFolders = []string{"example", "examples", "sample", "samples", "test", "tests", "testing", "tutorial", "tutorials", "benchmark", "benchmarks", "tools", "contrib", "scripts"}
)

// Folders says where a project's HIP builds are.
type Folders struct {
	// Chosen are those to build. It is never empty: "." stands in where no other folder has a HIP build.
	Chosen []string
	// LeftOut have a HIP build that none of Chosen runs.
	LeftOut []string
}

// folderBuild is a folder with a build of its own that compiles HIP, or may.
type folderBuild struct {
	dir string
	// recipes is empty where the folder has HIP sources, but its build could not be followed.
	recipes []Recipe
	// nested says that the folder lies inside another such folder.
	nested bool
}

// FindFolders chooses the folders to build where the configuration names none. Its errors are
// *TooMany and *Ambiguous.
func (r *Reader) FindFolders(request Request) (Folders, error) {
	r.reset()
	top := r.inFolder(".", request)
	below := r.buildsBelow(".", top, request)
	chosen := []string{"."}
	if len(top) == 0 || top[0].hip == none && !top[0].opaque && !request.MayLackDeviceCode && !request.needsCMake() {
		candidates := r.candidates(below, top)
		// A folder that can be built in several ways is left out, rather than stop the others.
		candidates = prefer(candidates, func(b folderBuild) bool { return len(b.recipes) == 1 })
		if len(candidates) > 0 && len(candidates[0].recipes) > 1 {
			ambiguous := &Ambiguous{given: request.CMakeArgs}
			for _, b := range candidates {
				ambiguous.recipes = append(ambiguous.recipes, b.recipes...)
			}
			return Folders{}, ambiguous
		}
		if len(candidates) > 0 {
			chosen = dirsOf(candidates)
		}
	}
	leftOut := slices.DeleteFunc(dirsOf(below), func(dir string) bool { return slices.Contains(chosen, dir) })
	if len(chosen) > maxBuilds {
		return Folders{}, &TooMany{chosen, leftOut}
	}
	return Folders{chosen, leftOut}, nil
}

// OtherFolders returns the folders besides dir that have a HIP build.
func (r *Reader) OtherFolders(dir string) []string {
	top := r.inFolder(".", Request{})
	folders := dirsOf(r.candidates(r.buildsBelow(".", top, Request{}), nil))
	if len(top) > 0 && top[0].hip > none {
		folders = slices.Insert(folders, 0, ".")
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == dir })
}

func dirsOf(builds []folderBuild) []string {
	var dirs []string
	for _, b := range builds {
		dirs = append(dirs, b.dir)
	}
	slices.Sort(dirs)
	return dirs
}

// candidates keeps the builds that may be the project's main ones. top is the top folder's, which compiles no HIP.
func (r *Reader) candidates(builds []folderBuild, top []Recipe) []folderBuild {
	builds = slices.DeleteFunc(slices.Clone(builds), func(b folderBuild) bool {
		// The top folder's build may well reach a folder that it names.
		return b.nested || len(b.recipes) == 0 || len(top) > 0 && !top[0].fails && r.refersTo(".", b.dir)
	})
	builds = prefer(builds, func(b folderBuild) bool { return tree.NamesHIP(b.dir) || !tree.HasWord(b.dir, otherModels...) })
	builds = prefer(builds, func(b folderBuild) bool { return b.recipes[0].hip >= likely || b.recipes[0].choices.has(turnsHIPOn) })
	builds = prefer(builds, func(b folderBuild) bool { return !tree.HasWord(b.dir, "old", "legacy") })
	// Examples and tests beside one main build usually need it installed. In a collection they are just more builds.
	if main := prefer(builds, func(b folderBuild) bool { return !tree.HasWord(b.dir, sideFolders...) }); len(main) == 1 {
		return main
	}
	return builds
}

// buildsBelow returns the HIP builds under dir, nearest first. It leaves out those that are run by
// another of them or by top, which is dir's own build.
func (r *Reader) buildsBelow(dir string, top []Recipe, request Request) []folderBuild {
	var found []folderBuild
	var running []Recipe
	if len(top) > 0 && (top[0].hip > none || top[0].opaque) {
		running = top[:1:1]
	}
	isRun := func(folder string) bool {
		return slices.ContainsFunc(running, func(other Recipe) bool { return r.runs(other, folder) })
	}
	queue, reads := r.ownFolders(dir), 0
	for i := 0; i < min(len(queue), maxFolders); i++ {
		b := folderBuild{dir: queue[i]}
		if queue = append(queue, r.ownFolders(b.dir)...); !r.standsAlone(b.dir) && len(r.readScript(b.dir, request)) == 0 || isRun(b.dir) {
			continue
		}
		if reads++; reads <= maxReads {
			b.recipes = r.inFolder(b.dir, request)
		}
		switch {
		case len(b.recipes) > 0 && b.recipes[0].hip > none:
			running = append(running, b.recipes[0])
		case (len(b.recipes) == 0 || b.recipes[0].opaque) && r.hipSource(b.dir) != "":
			b.recipes = nil
		default:
			continue
		}
		b.nested = slices.ContainsFunc(found, func(outer folderBuild) bool { return outer.recipes != nil && strings.HasPrefix(b.dir, outer.dir+"/") })
		found = append(found, b)
	}
	// A build may also run a neighbour that was found before it, as with make -C ../lib.
	return slices.DeleteFunc(found, func(b folderBuild) bool {
		return slices.ContainsFunc(running, func(other Recipe) bool {
			return other.Workdir != b.dir && slices.Contains(other.folders, b.dir)
		})
	})
}

// runs reports whether a recipe's build takes in the build of a folder. Where it could not be followed,
// it is enough that its build file names the folder.
func (r *Reader) runs(recipe Recipe, folder string) bool {
	return slices.Contains(recipe.folders, folder) || (recipe.opaque || recipe.folders == nil) && r.refersTo(recipe.Workdir, folder)
}

// refersTo reports whether the build file in dir names the subfolder that leads to folder.
func (r *Reader) refersTo(dir, folder string) bool {
	within, inside := strings.CutPrefix(folder, strings.TrimPrefix(dir+"/", "./"))
	first, _, _ := strings.Cut(within, "/")
	name := r.files.First(dir, slices.Concat([]string{cmake.ListsFile}, makefile.Names, []string{mesonFile, "Makefile.am", "configure.ac", setupFile, "build.sh"})...)
	words := strings.FieldsFunc(r.files.Read(path.Join(dir, name)), func(c rune) bool { return strings.ContainsRune(" \t\n/\"'();=[]", c) })
	return inside && slices.Contains(words, first)
}

func (r *Reader) ownFolders(dir string) []string {
	return slices.DeleteFunc(r.files.Folders(dir), func(folder string) bool {
		words := tree.Words(path.Base(folder))
		return len(words) > 0 && slices.Contains(foreignFolders, words[0])
	})
}

// standsAlone reports whether dir has a build file that is more than a part of its parent's.
func (r *Reader) standsAlone(dir string) bool {
	for _, name := range []string{cmake.ListsFile, mesonFile} {
		if declaresProject.MatchString(r.files.Read(path.Join(dir, name))) {
			return true
		}
	}
	return r.files.First(dir, slices.Concat(makefile.Names, configureFiles, []string{setupFile})...) != "" || len(r.hipMakefiles(dir)) > 0
}

// nearby returns builds to suggest for a dir that has none: the HIP builds below it, or else any
// build in its subfolders.
func (r *Reader) nearby(dir string, request Request) []Recipe {
	var found []Recipe
	for _, b := range r.candidates(r.buildsBelow(dir, nil, request), nil) {
		found = append(found, b.recipes...)
	}
	if len(found) > 0 {
		return found
	}
	for _, folder := range r.ownFolders(dir) {
		if len(found) < maxReads {
			found = append(found, r.inFolder(folder, request)...)
		}
	}
	return found
}
