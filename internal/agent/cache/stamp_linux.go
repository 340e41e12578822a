package cache

import "syscall"

func stampOf(stat *syscall.Stat_t) stamp {
	return stamp{
		mode: stat.Mode, device: uint64(stat.Dev), inode: stat.Ino, //nolint:unconvert // Dev is narrower on some processors.
		size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(),
	}
}
