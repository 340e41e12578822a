package gpu

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// ErrNoDevice is the error for a target that none of the devices runs.
var ErrNoDevice = errors.New("no GPU of this machine runs the target")

// Lease is the sole use of one GPU, among all runs of gfxmatrix on this machine.
type Lease struct {
	device Device
	target gfx.Target
	lock   *os.File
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
			lock, err := tryLock(filepath.Join(os.TempDir(), "gfxmatrix-gpu-"+d.id()+".lock"))
			if err == nil {
				return &Lease{d, target, lock}, nil
			} else if !errors.Is(err, syscall.EWOULDBLOCK) {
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

// tryLock takes a lock that the kernel frees when this process ends, however it does.
func tryLock(name string) (*os.File, error) {
	// Linux refuses O_CREATE on another user's file in /tmp, even one that exists.
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = os.OpenFile(name, os.O_RDONLY|os.O_CREATE, 0o444)
	}
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Release frees the GPU.
func (l *Lease) Release() { _ = l.lock.Close() } // Nothing was written to it.

// Variables show a test only its GPU, with XNACK as its code was built for.
func (l *Lease) Variables() map[string]string {
	variables := map[string]string{"ROCR_VISIBLE_DEVICES": l.device.id()}
	for _, name := range hipFilters {
		// The caller's value counts among more devices than the test sees.
		if os.Getenv(name) != "" {
			variables[name] = "0"
		}
	}
	if l.target.XNACK != gfx.Any {
		variables["HSA_XNACK"] = map[gfx.Feature]string{gfx.On: "1", gfx.Off: "0"}[l.target.XNACK]
	}
	return variables
}
