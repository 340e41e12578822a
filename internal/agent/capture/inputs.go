package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

// maxBytes bounds the copies of one command's inputs.
const maxBytes = 512 << 20

// copy saves a file of the project and returns the copy's name. Any other word stays as it is.
func (s *saver) copy(word string) string {
	original := cmdline.FullPath(s.failed.Dir, word)
	if name, done := s.copies[original]; done {
		return name
	}
	info, err := os.Stat(original)
	if err != nil || !info.Mode().IsRegular() || s.ofToolchain(original) {
		return word
	}
	if s.copied += info.Size(); s.copied > maxBytes {
		s.problem = fmt.Sprintf("its inputs are larger than %d MiB", maxBytes>>20)
		return word
	}
	name := path.Join(InputsFolder, filepath.Base(original))
	if _, err := os.Stat(filepath.Join(s.dir, name)); err == nil {
		name = path.Join(InputsFolder, fmt.Sprintf("%d-%s", len(s.copies), filepath.Base(original)))
	}
	if err := copyFile(original, filepath.Join(s.dir, name)); err != nil {
		s.problem = err.Error()
		return word
	}
	s.copies[original] = name
	return name
}

// ofToolchain reports whether a file belongs to the row's image, and so needs no copy.
func (s *saver) ofToolchain(file string) bool {
	if strings.HasPrefix(file, s.failed.Dir+"/") && s.failed.Dir != "/" {
		return false
	}
	return hasPrefix(file, "/usr/lib", "/usr/share/", "/usr/bin/", "/lib", "/opt/rocm", filepath.Dir(filepath.Dir(s.failed.Args[0]))+"/lib")
}

// copyNamedFiles saves the files that an option names, as in -Wl,--version-script=FILE.
func (s *saver) copyNamedFiles(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if hasPrefix(word, "-save-temps", "--save-temps") {
			words[i] = "-save-temps=obj" // The reproducer's folder stays clean.
			continue
		}
		values := strings.Split(word, ",")
		for j, value := range values {
			// A library's own name is no input, though an earlier build of it may be there.
			if j > 0 && strings.HasSuffix(values[j-1], "-soname") || i > 0 && words[0] == "-soname" {
				continue
			}
			start := strings.LastIndex(value, "=") + 1
			values[j] = value[:start] + s.copy(value[start:])
		}
		words[i] = strings.Join(values, ",")
	}
	return words
}

// copyLibrary replaces -lNAME with a copy of the library, if the project has built it.
func (s *saver) copyLibrary(option cmdline.Argument, arguments []cmdline.Argument) []string {
	name := option.Value
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, found := strings.CutPrefix(name, ":"); found {
		files = []string{exact}
	}
	for _, a := range arguments {
		if a.Name != "-L" {
			continue
		}
		for _, file := range files {
			file = filepath.Join(cmdline.FullPath(s.failed.Dir, a.Value), file)
			if copied := s.copy(file); copied != file {
				return []string{copied}
			}
		}
	}
	return option.Words
}

func copyFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
