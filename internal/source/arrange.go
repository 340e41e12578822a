package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// layout maps the paths under a folder to what each must be.
type layout map[string]*entry

// put adds an entry, and the folders above it.
func (l layout) put(name string, e *entry) {
	l[name] = e
	for above := path.Dir(name); l[above] == nil; above = path.Dir(above) {
		l[above] = &entry{kind: folder}
	}
}

// arrange removes everything from dir that is not in the layout, and creates the layout's folders and
// links. Afterwards the layout holds only the entries that were missing from dir.
func (l layout) arrange(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err := filepath.WalkDir(dir, func(onDisk string, found fs.DirEntry, err error) error {
		if err != nil || onDisk == dir {
			return err
		}
		name := onDisk[len(dir)+1:]
		if e := l[name]; e != nil && e.matchesOnDisk(onDisk, found) {
			delete(l, name)
			return nil
		}
		if err := os.RemoveAll(onDisk); err != nil {
			return err
		}
		return skipEntry(found)
	})
	// Folders come first, so that none is made through a link whose name differs only in case.
	for name, e := range l {
		if err == nil && e.kind == folder {
			err = os.MkdirAll(filepath.Join(dir, name), 0o755)
		}
	}
	for name, e := range l {
		if err == nil && e.kind == link {
			err = ignoreExists(os.Symlink(e.target, filepath.Join(dir, name)))
		}
	}
	return err
}

// matchesOnDisk compares the kind and a link's target, but not a file's content.
func (e *entry) matchesOnDisk(onDisk string, found fs.DirEntry) bool {
	switch e.kind {
	case folder:
		return found.IsDir()
	case link:
		target, err := os.Readlink(onDisk)
		return err == nil && target == e.target
	default:
		return found.Type().IsRegular()
	}
}
