package scratch

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

const lockName = "gfxmatrix.lock"

// Lock reserves a folder for one run.
type Lock struct {
	*fsutil.Lock
	dir string
}

// LockFolder creates a folder if needed, and locks it. It returns fsutil.ErrLocked instead of waiting.
func LockFolder(dir string) (*Lock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return createAndLock(dir, lockName)
}

// lockNew locks a folder that was just created. The lock file gets its name only once it is locked.
// Otherwise another run's sweep could find it unlocked, and remove the folder.
func lockNew(dir string) (*Lock, error) {
	const temporary = lockName + ".new"
	lock, err := createAndLock(dir, temporary)
	if err != nil {
		return nil, err
	}
	if err := os.Rename(filepath.Join(dir, temporary), filepath.Join(dir, lockName)); err != nil {
		lock.Release()
		return nil, err
	}
	return lock, nil
}

// lockExisting locks a folder only if it belongs to this user and already has a lock file.
func lockExisting(dir string) (*Lock, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(dir, &stat); err != nil || int(stat.Uid) != os.Geteuid() {
		return nil, os.ErrPermission
	}
	return lockFile(dir, lockName)
}

func createAndLock(dir, name string) (*Lock, error) {
	if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
		return nil, err
	}
	return lockFile(dir, name)
}

func lockFile(dir, name string) (*Lock, error) {
	lock, err := fsutil.TryLock(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	return &Lock{lock, dir}, nil
}

// RemoveFolder removes the folder and releases the lock. The lock file goes last, so that the next
// run's sweep finishes a removal that was interrupted.
func (l *Lock) RemoveFolder() {
	entries, _ := os.ReadDir(l.dir) // What cannot be listed cannot be removed.
	for _, entry := range entries {
		if entry.Name() != lockName {
			Remove(filepath.Join(l.dir, entry.Name()))
		}
	}
	_ = os.Remove(filepath.Join(l.dir, lockName))
	l.Release()
	_ = os.Remove(l.dir)
}
