//go:build !linux

package shim

import "syscall"

// dieWithParent can do nothing here. ROCm exists only for Linux, so this only lets gfxmatrix compile.
func dieWithParent() *syscall.SysProcAttr { return nil }
