package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

var (
	statedTarget = regexp.MustCompile(`\bgfx[0-9a-f]{3,4}\b(:(xnack|sramecc)[+-])*`)
	// refusesTargets matches a statement that lists targets in order to leave them out.
	refusesTargets = regexp.MustCompile(`(?i)remove|exclude|filter-out|unsupported|skip|broken|(black|block|deny)_?list`)
	// oldestROCm matches the ways in which a project states the oldest ROCm that it builds with.
	oldestROCm = []*regexp.Regexp{
		regexp.MustCompile(`(?i)find_package\s*\(\s*(?:hip|rocm)\s+"?(\d+\.\d+)`),
		regexp.MustCompile(`(?i)if\s*\(\s*["${]*\w*(?:hip|rocm)_(?:\w+_)?version\w*["}]*\s+VERSION_LESS\s+"?(\d+\.\d+)[\d."]*\s*\)\s*message\s*\(\s*(?:FATAL|SEND)_ERROR`),
		regexp.MustCompile(`(?i)(?:\b|_)(?:(?:min|minimum|required)_\w*(?:hip|rocm)|(?:hip|rocm)_\w*(?:min|minimum|required))\w*[\s:?="']+(\d+\.\d+)`),
	}
)

// Stated is what a project's own build files say about where it builds.
type Stated struct {
	// Targets are canonical ids, in the order in which the files name them.
	Targets []string
	// OldestROCm is nil where the project states none.
	OldestROCm *semver.Version
}

// Stated reads the build files, less those of other people's code.
func (r *Reader) Stated() Stated {
	var stated Stated
	folders := []string{"."}
	for i := 0; i < min(len(folders), maxSearched); i++ {
		folders = append(folders, r.ownFolders(folders[i])...)
		for _, e := range r.files.List(folders[i]) {
			if tree.IsBuildFile(e.Name()) {
				stated.read(tree.WithoutComments(r.files.Read(path.Join(folders[i], e.Name()))))
			}
		}
	}
	return stated
}

func (s *Stated) read(code string) {
	for line := range strings.Lines(code) {
		if !strings.Contains(line, "gfx") || tree.OnlyMentions(line) || refusesTargets.MatchString(line) {
			continue
		}
		for _, name := range statedTarget.FindAllString(line, -1) {
			if target, err := gfx.Parse(name); err == nil && target.Known() && !slices.Contains(s.Targets, target.String()) {
				s.Targets = append(s.Targets, target.String())
			}
		}
	}
	for _, pattern := range oldestROCm {
		for _, m := range pattern.FindAllStringSubmatch(code, -1) {
			if version, err := semver.NewVersion(m[1]); err == nil && (s.OldestROCm == nil || version.GreaterThan(s.OldestROCm)) {
				s.OldestROCm = version
			}
		}
	}
}
