package plan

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

	"github.com/gfxmatrix/gfxmatrix/internal/ui/typo"
)

// project is the folder that is planned. Nothing outside it is read through root, even by a symlink.
type project struct{ root *os.Root }

func (p project) hasFile(name string) bool {
	info, err := p.root.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// read returns the start of a file, or nothing if there is no such file.
func (p project) read(name string) string {
	if !p.hasFile(name) {
		return ""
	}
	// What a step cannot read either is for that step to report.
	data, _ := readText(filepath.Join(p.root.Name(), name), maxFileSize)
	return string(data)
}

// local cleans a path that is relative to the folder from, and refuses one that leaves the project.
func local(key, from string, t text) (string, error) {
	if path.IsAbs(t.value) || !filepath.IsLocal(path.Join(from, t.value)) {
		return "", t.at.errorf("%s %q is outside the project; give a relative path within it", key, t.value)
	}
	return path.Clean(t.value), nil
}

func (p project) file(key string, t text) (string, error) {
	name, info, err := p.stat(key, t)
	if err == nil && !info.Mode().IsRegular() {
		return "", t.at.errorf("%s %q is not a file", key, t.value)
	}
	return name, err
}

// folder is "." for an absent value.
func (p project) folder(key string, t text) (string, error) {
	name, info, err := p.stat(key, t)
	if err == nil && !info.IsDir() {
		return "", t.at.errorf("%s %q is not a folder", key, t.value)
	}
	return name, err
}

func (p project) stat(key string, t text) (string, fs.FileInfo, error) {
	name, err := local(key, ".", t)
	if err != nil {
		return "", nil, err
	}
	info, err := p.root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, p.missing(key, t)
	} else if err != nil {
		return "", nil, t.at.errorf("%s %q: %v", key, t.value, errors.Unwrap(err))
	}
	return name, info, nil
}

func (p project) missing(key string, t text) error {
	dir := path.Dir(path.Clean(strings.ReplaceAll(t.value, `\`, "/")))
	// A folder that cannot be listed only means that there is nothing to suggest.
	entries, _ := fs.ReadDir(p.root.FS(), dir)
	var siblings []string
	for _, e := range entries {
		siblings = append(siblings, path.Join(dir, e.Name()))
	}
	if len(siblings) == 0 {
		return t.at.errorf("%s %q does not exist in the project", key, t.value)
	}
	return t.at.errorf("%s %q does not exist in the project; did you mean %q?", key, t.value, typo.Nearest(t.value, siblings))
}

func (p *Plan) setPaths(c *config, project project) (err error) {
	if p.Workdir, err = project.folder("workdir", c.Workdir); err != nil {
		return err
	}
	if p.CACerts, err = paths(c.CACerts, project.certificate); err != nil {
		return err
	}
	if p.SetupFiles, err = paths(c.SetupFiles, project.setupFile); err != nil {
		return err
	}
	if p.Ignore, err = paths(c.Ignore, ignorePattern); err != nil {
		return err
	}
	p.Artifacts, err = paths(c.Artifacts, func(t text) (string, error) { return pattern("artifacts", p.Workdir, t) })
	return err
}

func paths(l list[text], check func(text) (string, error)) ([]string, error) {
	var checked []string
	for _, t := range l.items {
		// A block of text is a list with one path on each line.
		for line := range strings.Lines(t.value) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			alternatives, err := withoutBraces(text{line, t.at})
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
func withoutBraces(t text) ([]text, error) {
	var plain []text
	for pending := []string{t.value}; len(pending) > 0; {
		value := pending[0]
		pending = pending[1:]
		at := innerBraces.FindStringIndex(value)
		if at == nil {
			plain = append(plain, text{value, t.at})
			continue
		}
		for choice := range strings.SplitSeq(value[at[0]+1:at[1]-1], ",") {
			pending = append(pending, value[:at[0]]+choice+value[at[1]:])
			if len(plain)+len(pending) > maxAlternatives {
				return nil, t.at.errorf("%q stands for more than the limit of %d patterns", t.value, maxAlternatives)
			}
		}
	}
	return plain, nil
}

func pattern(key, from string, t text) (string, error) {
	name, err := local(key, from, t)
	if err != nil {
		return "", err
	}
	if !doublestar.ValidatePattern(name) || strings.Contains(name, "{") {
		return "", t.at.errorf("%s %q is not a valid pattern; check its brackets, and that braces hold a list as in *.{o,a}", key, t.value)
	}
	return name, nil
}

func (p project) setupFile(t text) (string, error) {
	const key = "setup-files"
	name, _, err := p.stat(key, t)
	if err == nil || !strings.ContainsAny(t.value, "*?[{") {
		return name, err
	}
	if name, err = pattern(key, ".", t); err != nil {
		return "", err
	}
	if matches, _ := doublestar.Glob(p.root.FS(), name, doublestar.WithNoFollow()); len(matches) == 0 {
		return "", t.at.errorf("%s %q matches no file of the project", key, t.value)
	}
	return name, nil
}

// ignorePattern keeps the slashes at either end, which have a meaning as they do in .gitignore.
func ignorePattern(t text) (string, error) {
	if strings.HasPrefix(t.value, "!") {
		return "", t.at.errorf("ignore %q: a pattern cannot be negated", t.value)
	}
	name, err := pattern("ignore", ".", text{strings.TrimLeft(t.value, "/"), t.at})
	if err != nil {
		return "", err
	}
	if name == "." {
		return "", t.at.errorf("ignore %q would leave out the whole project", t.value)
	}
	if strings.HasPrefix(t.value, "/") || strings.HasPrefix(t.value, "./") {
		name = "/" + name
	}
	if strings.HasSuffix(t.value, "/") {
		name += "/"
	}
	return name, nil
}

// certificate may be anywhere on the machine, as a company's usually is.
func (p project) certificate(t text) (string, error) {
	name := path.Clean(t.value)
	onDisk := name
	if !path.IsAbs(name) {
		onDisk = filepath.Join(p.root.Name(), name)
	}
	data, err := readText(onDisk, maxFileSize)
	if err != nil {
		return "", t.at.errorf("ca-certs %q: %v", t.value, errors.Unwrap(err))
	}
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			return name, nil
		}
	}
	return "", t.at.errorf("ca-certs %q holds no PEM certificate; `openssl x509 -inform der` converts a binary one", t.value)
}
