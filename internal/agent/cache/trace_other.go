//go:build !linux || !amd64

package cache

import "os/exec"

func trace(*exec.Cmd) (*accesses, error) { return nil, errCannotTrace }
