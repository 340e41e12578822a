package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Project is the source that a cell was built from.
type Project struct {
	// Root is the path at which the build saw the source, and Workdir is relative to it.
	Root, Workdir string
	// Files lists the source's files by base name. Paths are relative to Root.
	Files map[string][]string
}

// deviceEndings are the endings of the files that HIP sources are generated from.
var deviceEndings = []string{".hip", ".cu", ".cpp", ".cc", ".cxx"}

// relative returns a path of a record as users know it: from the project's folder if it lies inside.
func (p Project) relative(file string) string { return strings.TrimPrefix(file, p.Root+"/") }

func (p Project) has(file string) bool {
	return slices.Contains(p.Files[path.Base(file)], p.relative(file))
}

// owns reports whether a compiled file is one of the project's, or a HIP source that the build made
// from one, as hipify makes k.hip from k.cu. Any other generated file may be a test of the compiler.
func (p Project) owns(source job.Source) bool {
	return p.has(source.Path) || source.Device && slices.ContainsFunc(deviceEndings, func(ending string) bool {
		return len(p.Files[stem(source.Path)+ending]) > 0
	})
}

// stem returns a file's name up to its first dot.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

// gpuWord finds the words of a path that may name GPUs, such as gfx942, gfx94X, gfx11, mi300 and rdna3.
var gpuWord = regexp.MustCompile(`(?i)(?:^|[^a-z])(gfx\d[0-9a-fx]*|mi\d+[ax]?|[cr]dna\d?)`)

// isForOtherGPU reports whether a file is plainly meant for other GPUs than the cell's, as
// gemm_gfx942.hip is: its name has a GPU that it was built for, and none that the cell's is.
func isForOtherGPU(name string, built []string, cell gfx.Target) bool {
	namesBuilt := false
	for _, match := range gpuWord.FindAllStringSubmatch(name, -1) {
		if wordCovers(match[1], cell) {
			return false
		}
		namesBuilt = namesBuilt || slices.ContainsFunc(built, func(id string) bool {
			target, err := gfx.Parse(id)
			return err == nil && wordCovers(match[1], target)
		})
	}
	return namesBuilt
}

// wordCovers reports whether a word names a target's processor: by itself, as a product, as a family
// or, like gfx11, as a generation.
func wordCovers(word string, target gfx.Target) bool {
	for _, spelling := range []string{word, word + "x"} {
		if named, err := gfx.Parse(spelling); err == nil {
			return named.Processor == target.Processor
		}
	}
	if family, found, _ := gfx.ParseFamily(word); found {
		return family.Has(gfx.Target{Processor: target.Processor})
	}
	rest, found := strings.CutPrefix(target.Processor, strings.TrimRight(strings.ToLower(word), "x"))
	return found && len(rest) <= len("00") || strings.HasPrefix(target.Processor, strings.ToLower(word)+"-")
}
