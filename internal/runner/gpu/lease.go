package gpu

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// ErrNoDevice is the error for a target that none of the devices runs.
var ErrNoDevice = errors.New("no GPU of this machine runs the target")

// Lease is the exclusive use of one GPU, among all runs of gfxmatrix on this machine.
type Lease struct {
	device Device
	target gfx.Target
	lock   *fsutil.Lock
}

// Acquire waits until one of the devices that run the target is free.
func Acquire(ctx context.Context, devices []Device, target gfx.Target) (*Lease, error) {
	const pollInterval = 100 * time.Millisecond
	devices = slices.DeleteFunc(slices.Clone(devices), func(d Device) bool { return !d.Runs(target) })
	if len(devices) == 0 {
		return nil, ErrNoDevice
	}
	for {
		for _, d := range devices {
			lock, err := tryLock(d)
			if err == nil {
				return &Lease{d, target, lock}, nil
			} else if !errors.Is(err, fsutil.ErrLocked) {
				return nil, fmt.Errorf("reserve GPU %s: %w", d.id(), err)
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// lockFolder holds a lock file for each GPU. Every run on the machine must agree on it, so it cannot
// follow TMPDIR. /tmp is the second choice: builds empty it, and systemd gives a service its own.
var lockFolder = func() string {
	if info, err := os.Stat("/dev/shm"); err == nil && info.IsDir() {
		return "/dev/shm"
	}
	return "/tmp"
}

func tryLock(d Device) (*fsutil.Lock, error) {
	name := filepath.Join(lockFolder(), "gfxmatrix-gpu-"+d.id()+".lock")
	if file, err := os.OpenFile(name, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o444); err == nil {
		// Other users must be able to open it, whatever our umask is.
		err = errors.Join(file.Chmod(0o444), file.Close())
		if err != nil {
			return nil, err
		}
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return fsutil.TryLock(name)
}

// Release frees the GPU.
func (l *Lease) Release() { l.lock.Release() }

// Variables returns the environment that hides all other GPUs from a test, and sets XNACK as the
// test's target requires.
func (l *Lease) Variables() map[string]string {
	variables := map[string]string{"ROCR_VISIBLE_DEVICES": l.device.id()}
	for _, name := range hipFilters {
		// The caller's value numbers all GPUs, but the test sees only one.
		if os.Getenv(name) != "" {
			variables[name] = "0"
		}
	}
	if l.target.XNACK != gfx.Any {
		variables["HSA_XNACK"] = map[gfx.Feature]string{gfx.On: "1", gfx.Off: "0"}[l.target.XNACK]
	}
	return variables
}
