package scratch

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const lockName = "gfxmatrix.lock"

// ErrBusy says that another run holds a folder.
var ErrBusy = errors.New("another run is using the folder")

// Lock gives a folder to one run. The kernel releases it when the process ends, however that happens.
type Lock struct {
	dir  string
	file *os.File
}

// LockFolder takes a folder, making it if need be. It does not wait.
func LockFolder(dir string) (*Lock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return lockFile(dir, lockName, os.O_CREATE)
}

// lockNew names the lock's file only once it is held, or a sweep could take the folder for abandoned.
func lockNew(dir string) (*Lock, error) {
	lock, err := lockFile(dir, lockName+".new", os.O_CREATE)
	if err != nil {
		return nil, err
	}
	if err := os.Rename(lock.file.Name(), filepath.Join(dir, lockName)); err != nil {
		lock.Release()
		return nil, err
	}
	return lock, nil
}

// lockExisting takes only a folder of this user that has been locked before.
func lockExisting(dir string) (*Lock, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(dir, &stat); err != nil || int(stat.Uid) != os.Geteuid() {
		return nil, os.ErrPermission
	}
	return lockFile(dir, lockName, 0)
}

func lockFile(dir, name string, flags int) (*Lock, error) {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil, err
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || err == nil && !stillNamed(file) {
		err = ErrBusy
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Lock{dir, file}, nil
}

// stillNamed is false if the lock's last holder removed the file after we had opened it.
func stillNamed(file *os.File) bool {
	opened, err := file.Stat()
	named, nameErr := os.Stat(file.Name())
	return err == nil && nameErr == nil && os.SameFile(opened, named)
}

// Release leaves the folder to others.
func (l *Lock) Release() { l.file.Close() }

// RemoveFolder removes the lock's file last, so that the next run finishes a removal that is cut short.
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
