package shim

import "syscall"

// dieWithParent ends a compiler whose shim is killed, as by `timeout`.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
