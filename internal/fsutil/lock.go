// Package fsutil locks, copies and replaces files.
package fsutil

import (
	"errors"
	"os"

	"github.com/gofrs/flock"
)

// ErrLocked says that another run holds a lock.
var ErrLocked = errors.New("another run holds the lock")

// Lock is an exclusive lock on a file or folder. The kernel releases it when the process ends, even
// after kill -9.
type Lock struct{ flock *flock.Flock }

// TryLock locks a file or folder that exists. It returns ErrLocked instead of waiting.
func TryLock(name string) (*Lock, error) {
	lock := newLock(name)
	locked, err := lock.flock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked || !lock.fileIsStillThere() {
		lock.Release()
		return nil, ErrLocked
	}
	return lock, nil
}

// WaitForLock locks a file or folder that exists, however long that takes.
func WaitForLock(name string) (*Lock, error) {
	lock := newLock(name)
	return lock, lock.flock.Lock()
}

// newLock needs only the right to read, so it works on a folder and on another user's file.
func newLock(name string) *Lock { return &Lock{flock.New(name, flock.SetFlag(os.O_RDONLY))} }

// fileIsStillThere is false if the previous holder removed the file after we had opened it.
func (l *Lock) fileIsStillThere() bool {
	opened, err := l.flock.Stat()
	named, nameErr := os.Stat(l.flock.Path())
	return err == nil && nameErr == nil && os.SameFile(opened, named)
}

// Release unlocks. It does nothing on a nil or released lock.
func (l *Lock) Release() {
	if l != nil {
		_ = l.flock.Unlock() // At worst the lock lasts until the process ends.
	}
}
