package config

import (
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gfxmatrix/gfxmatrix/internal/text/typo"
)

// Folder is the project, in which the file's paths are looked up. Nothing outside it is reached
// through Root, even by a symlink.
type Folder struct{ Root *os.Root }

// Paths are the keys that name files, checked and cleaned.
type Paths struct {
	CACerts, SetupFiles, Ignore, Artifacts []string
}

// Workdirs checks and cleans the value of workdir. It is empty where the key is absent.
func (c *File) Workdirs(project Folder) ([]Text, error) {
	var folders []Text
	for _, t := range c.Workdir.Items {
		if t.Value == "" {
			continue
		}
		name, err := project.Subfolder("workdir", t)
		if err != nil {
			return nil, err
		}
		folders = append(folders, Text{name, t.At})
	}
	return folders, nil
}

// Paths checks the other keys that name files. The patterns of artifacts are relative to each of workdirs.
func (c *File) Paths(project Folder, workdirs []string) (p Paths, err error) {
	if p.CACerts, err = paths(c.CACerts, project.certificate); err != nil {
		return p, err
	}
	if p.SetupFiles, err = paths(c.SetupFiles, project.setupFile); err != nil {
		return p, err
	}
	if p.Ignore, err = c.IgnorePatterns(); err != nil {
		return p, err
	}
	for _, workdir := range workdirs {
		if p.Artifacts, err = paths(c.Artifacts, func(t Text) (string, error) { return pattern("artifacts", workdir, t) }); err != nil {
			break
		}
	}
	return p, err
}

// IgnorePatterns checks and returns the value of ignore.
func (c *File) IgnorePatterns() ([]string, error) { return paths(c.Ignore, ignorePattern) }

// local cleans a path that is relative to the folder from, and refuses one that leaves the project.
func local(key, from string, t Text) (string, error) {
	if path.IsAbs(t.Value) || !filepath.IsLocal(path.Join(from, t.Value)) {
		return "", t.At.Errorf("%s %q is outside the project; give a relative path within it", key, t.Value)
	}
	return path.Clean(t.Value), nil
}

// File checks that the value of key names a file of the project.
func (p Folder) File(key string, t Text) (string, error) {
	name, info, err := p.stat(key, t)
	if err == nil && !info.Mode().IsRegular() {
		return "", t.At.Errorf("%s %q is not a file", key, t.Value)
	}
	return name, err
}

// Subfolder checks that the value of key names a folder of the project. It is "." for an absent value.
func (p Folder) Subfolder(key string, t Text) (string, error) {
	name, info, err := p.stat(key, t)
	if err == nil && !info.IsDir() {
		return "", t.At.Errorf("%s %q is not a folder", key, t.Value)
	}
	return name, err
}

func (p Folder) stat(key string, t Text) (string, fs.FileInfo, error) {
	name, err := local(key, ".", t)
	if err != nil {
		return "", nil, err
	}
	info, err := p.Root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, p.missing(key, t)
	} else if err != nil {
		return "", nil, t.At.Errorf("%s %q: %v", key, t.Value, errors.Unwrap(err))
	}
	return name, info, nil
}

func (p Folder) missing(key string, t Text) error {
	dir := path.Dir(path.Clean(strings.ReplaceAll(t.Value, `\`, "/")))
	// A folder that cannot be listed only means that there is nothing to suggest.
	entries, _ := fs.ReadDir(p.Root.FS(), dir)
	var siblings []string
	for _, e := range entries {
		siblings = append(siblings, path.Join(dir, e.Name()))
	}
	return t.At.Errorf("%s %q does not exist in the project%s", key, t.Value, typo.Suggestion(t.Value, siblings))
}

func paths(l List[Text], check func(Text) (string, error)) ([]string, error) {
	var checked []string
	for _, t := range l.Items {
		// A block of text is a list with one path on each line.
		for line := range strings.Lines(t.Value) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			alternatives, err := withoutBraces(Text{line, t.At})
			if err != nil {
				return nil, err
			}
			for _, alternative := range alternatives {
				name, err := check(alternative)
				if err != nil {
					return nil, err
				}
				checked = append(checked, name)
			}
		}
	}
	return distinct(checked), nil
}

var innerBraces = regexp.MustCompile(`\{[^{}]*,[^{}]*\}`)

// withoutBraces writes *.{o,a} as two patterns, since neither git nor a step's glob reads braces.
func withoutBraces(t Text) ([]Text, error) {
	var plain []Text
	for pending := []string{t.Value}; len(pending) > 0; {
		value := pending[0]
		pending = pending[1:]
		at := innerBraces.FindStringIndex(value)
		if at == nil {
			plain = append(plain, Text{value, t.At})
			continue
		}
		for choice := range strings.SplitSeq(value[at[0]+1:at[1]-1], ",") {
			pending = append(pending, value[:at[0]]+choice+value[at[1]:])
			if len(plain)+len(pending) > maxAlternatives {
				return nil, t.At.Errorf("%q stands for more than the limit of %d patterns", t.Value, maxAlternatives)
			}
		}
	}
	return plain, nil
}

func pattern(key, from string, t Text) (string, error) {
	name, err := local(key, from, t)
	if err != nil {
		return "", err
	}
	if !doublestar.ValidatePattern(name) || strings.Contains(name, "{") {
		return "", t.At.Errorf("%s %q is not a valid pattern; check its brackets, and that braces hold a list as in *.{o,a}", key, t.Value)
	}
	return name, nil
}

func (p Folder) setupFile(t Text) (string, error) {
	const key = "setup-files"
	name, _, err := p.stat(key, t)
	if err == nil || !strings.ContainsAny(t.Value, "*?[{") {
		return name, err
	}
	if name, err = pattern(key, ".", t); err != nil {
		return "", err
	}
	if matches, _ := doublestar.Glob(p.Root.FS(), name, doublestar.WithNoFollow()); len(matches) == 0 {
		return "", t.At.Errorf("%s %q matches no file of the project", key, t.Value)
	}
	return name, nil
}

// ignorePattern keeps the slashes at either end, which have a meaning as they do in .gitignore.
func ignorePattern(t Text) (string, error) {
	if kept, negated := strings.CutPrefix(t.Value, "!"); negated {
		if strings.Trim(kept, "!./") == "" {
			return "", t.At.Errorf("ignore %q names no file to keep", t.Value)
		}
		name, err := ignorePattern(Text{kept, t.At})
		return "!" + name, err
	}
	name, err := pattern("ignore", ".", Text{strings.TrimLeft(t.Value, "/"), t.At})
	if err != nil {
		return "", err
	}
	if name == "." {
		return "", t.At.Errorf("ignore %q would leave out the whole project", t.Value)
	}
	if strings.HasPrefix(t.Value, "/") || strings.HasPrefix(t.Value, "./") {
		name = "/" + name
	}
	if strings.HasSuffix(t.Value, "/") {
		name += "/"
	}
	return name, nil
}

// certificate may be anywhere on the machine, as a company's usually is.
func (p Folder) certificate(t Text) (string, error) {
	name := path.Clean(t.Value)
	onDisk := name
	if !path.IsAbs(name) {
		onDisk = filepath.Join(p.Root.Name(), name)
	}
	data, err := ReadText(onDisk, maxFileSize)
	if err != nil {
		return "", t.At.Errorf("ca-certs %q: %v", t.Value, errors.Unwrap(err))
	}
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			return name, nil
		}
	}
	return "", t.At.Errorf("ca-certs %q holds no PEM certificate; `openssl x509 -inform der` converts a binary one", t.Value)
}
