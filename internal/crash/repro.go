// Package crash turns a captured compiler command into a script that needs nothing of the project.
package crash

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/secrets"
)

// Script is the name of the script in a reproducer's folder.
const Script = "repro.sh"

// Suspect is a command that failed in a build whose compiler crashed, as capture.sh saved it.
type Suspect struct {
	dir string
	// compile is a clang job or a driver's command line; link is the device link, if that failed.
	compile, link []string
	// input is the index of the source file in compile.
	input int
	// Original is the path of that file as the build knew it.
	Original string
}

var sourceEndings = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".hip"}

// Read loads the suspect that capture.sh left in dir.
func Read(dir string) (Suspect, error) {
	s := Suspect{dir: dir, compile: readWords(dir, "command"), link: readWords(dir, "link")}
	s.input = slices.IndexFunc(s.compile, func(word string) bool { return slices.Contains(sourceEndings, path.Ext(word)) })
	if s.clangJob() {
		s.input = len(s.compile) - 1
	}
	if s.input < 1 {
		return s, errors.New("the command has no source file")
	}
	s.Original = s.compile[s.input]
	folder, err := os.ReadFile(filepath.Join(dir, "folder"))
	if !path.IsAbs(s.Original) {
		s.Original = path.Join(strings.TrimSuffix(string(folder), "\n"), s.Original)
	}
	return s, err
}

// readWords gives none for a file that is absent.
func readWords(dir, name string) []string {
	content, _ := os.ReadFile(filepath.Join(dir, name))
	words := strings.Split(string(content), "\x00")
	return words[:len(words)-1]
}

func (s Suspect) clangJob() bool { return len(s.compile) > 1 && s.compile[1] == "-cc1" }

// Write makes a folder with the script and the preprocessed source, and returns its path.
func (s Suspect) Write(masker *secrets.Masker) (string, error) {
	dir := filepath.Join(s.dir, "reproducer")
	source := filepath.Join(dir, s.sourceName())
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	if err := os.Rename(filepath.Join(s.dir, "source"), source); err != nil {
		return "", err
	}
	if err := masker.MaskFile(source); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, Script), []byte(s.script(masker.Mask)), 0o755)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Name is a folder name for a signature: its last words, which tell the most, and a short hash.
func Name(signature string) string {
	words := strings.Fields(notInName.ReplaceAllString(strings.ToLower(signature), " "))
	name := strings.Join(words[max(0, len(words)-3):], "-")
	sum := sha256.Sum256([]byte(signature))
	return strings.TrimLeft(fmt.Sprintf("%.40s-%x", name, sum[:3]), "-")
}
