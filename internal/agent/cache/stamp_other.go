//go:build !linux

package cache

import "syscall"

// stampOf is never called, since the cache opens only on Linux.
func stampOf(*syscall.Stat_t) stamp { return stamp{} }
