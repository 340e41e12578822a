package collect

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// expandPattern makes bash expand $1, so that a pattern means the same as in a step.
const expandPattern = `shopt -s globstar nullglob dotglob; IFS=; for match in ./$1; do printf '%s\0' "$match"; done`

// parentFolder stands for ".." in the name of an artifact that would otherwise clash with another.
const parentFolder = "_parent/"

// Artifact is a file to keep.
type Artifact struct {
	// Name is relative to the workdir, with no leading "..". Path is the file's full path, with links resolved.
	Name, Path string
}

// Artifacts finds the files that the patterns name, and those in the folders that they name. It adds a
// note for each pattern that matches nothing, and for each link that leads out of the source.
func Artifacts(source, workdir string, patterns []string) (artifacts []Artifact, notes []string, err error) {
	if source, err = filepath.EvalSymlinks(source); err != nil {
		return nil, nil, err
	}
	seen := map[string]bool{}
	for _, pattern := range patterns {
		files, err := filesMatching(workdir, pattern)
		if err != nil {
			return nil, nil, err
		}
		if len(files) == 0 {
			notes = append(notes, "the artifacts pattern "+pattern+" matched nothing")
		}
		for _, file := range files {
			if seen[file] {
				continue
			}
			seen[file] = true
			resolved, _ := filepath.EvalSymlinks(filepath.Join(workdir, file)) // Stat fails for a dangling link.
			if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() || !strings.HasPrefix(resolved, source+"/") {
				notes = append(notes, "the artifact "+file+" was left out: it is a link that leads to no file of the build")
				continue
			}
			artifacts = append(artifacts, Artifact{Name: file, Path: resolved})
		}
	}
	nameOuterFiles(artifacts)
	return artifacts, notes, nil
}

// nameOuterFiles drops the leading "../" from the names of files above the workdir. If a file nearer
// to the workdir, or its folder, already has the shorter name, the file goes under parentFolder.
func nameOuterFiles(artifacts []Artifact) {
	nearestFirst := make([]*Artifact, len(artifacts))
	for i := range artifacts {
		nearestFirst[i] = &artifacts[i]
	}
	slices.SortStableFunc(nearestFirst, func(a, b *Artifact) int { return strings.Count(a.Name, "../") - strings.Count(b.Name, "../") })
	files, folders := map[string]bool{}, map[string]bool{}
	taken := func(name string) bool {
		for above := name; above != "."; above = filepath.Dir(above) {
			if files[above] {
				return true
			}
		}
		return folders[name]
	}
	for _, a := range nearestFirst {
		for strings.HasPrefix(a.Name, "../") {
			a.Name = a.Name[len("../"):]
		}
		for prefix := parentFolder; taken(a.Name); prefix = "_" + prefix {
			if !taken(prefix + a.Name) {
				a.Name = prefix + a.Name
			}
		}
		files[a.Name] = true
		for above := filepath.Dir(a.Name); above != "."; above = filepath.Dir(above) {
			folders[above] = true
		}
	}
}

// filesMatching lists files and links, relative to the workdir.
func filesMatching(workdir, pattern string) ([]string, error) {
	command := exec.Command("bash", "-c", expandPattern, "bash", pattern)
	command.Dir = workdir
	matches, err := command.Output()
	if err != nil {
		return nil, err
	}
	var files []string
	for match := range strings.FieldsFuncSeq(string(matches), func(r rune) bool { return r == 0 }) {
		// A plain name comes back from bash whether or not it exists.
		_ = filepath.WalkDir(filepath.Join(workdir, match), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink) {
				name, err = filepath.Rel(workdir, name)
				files = append(files, name)
			}
			return err
		})
	}
	return files, nil
}

// CopyTo copies the artifact, under its name, into a folder.
func (a Artifact) CopyTo(dir string) error {
	to := filepath.Join(dir, a.Name)
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	file, err := os.Open(a.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return writeFile(to, file, info.Mode().Perm()|0o600)
}
