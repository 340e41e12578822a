package fsutil

import "path/filepath"

// Resolve returns the absolute path of dir, without symlinks.
func Resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Within returns name relative to dir, and whether it is dir or lies under it.
func Within(dir, name string) (string, bool) {
	relative, err := filepath.Rel(dir, name)
	return relative, err == nil && filepath.IsLocal(relative)
}

// ResolveExisting follows the links in as much of an absolute path as exists.
func ResolveExisting(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil || name == filepath.Dir(name) {
		return resolved
	}
	return filepath.Join(ResolveExisting(filepath.Dir(name)), filepath.Base(name))
}
