package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// layout maps the paths under a folder to what each must be.
type layout map[string]*entry

// put adds the folders above the name too.
func (l layout) put(name string, e *entry) {
	l[name] = e
	for above := path.Dir(name); l[above] == nil; above = path.Dir(above) {
		l[above] = &entry{kind: folder}
	}
}

// arrange removes from dir what the layout does not have, and makes its folders and links. It leaves
// in the layout what dir lacked.
func (l layout) arrange(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err := filepath.WalkDir(dir, func(onDisk string, found fs.DirEntry, err error) error {
		if err != nil || onDisk == dir {
			return err
		}
		name := onDisk[len(dir)+1:]
		if e := l[name]; e != nil && e.isLike(onDisk, found) {
			delete(l, name)
			return nil
		}
		if err := os.RemoveAll(onDisk); err != nil {
			return err
		}
		return passOver(found)
	})
	// Folders come first, so that none is made through a link whose name differs only in case.
	for name, e := range l {
		if err == nil && e.kind == folder {
			err = os.MkdirAll(filepath.Join(dir, name), 0o755)
		}
	}
	for name, e := range l {
		if err == nil && e.kind == link {
			err = unlessExists(os.Symlink(e.target, filepath.Join(dir, name)))
		}
	}
	return err
}

// isLike compares all but a file's content.
func (e *entry) isLike(onDisk string, found fs.DirEntry) bool {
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
