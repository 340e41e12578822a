//go:build !linux || !amd64

package cache

import "os/exec"

// On these systems Open fails, since nothing can be traced. So no file is ever examined.

func trace(*exec.Cmd, *fileStates) (*accesses, error) { return nil, errCannotTrace }

func stat(string) pathState { return pathState{} }

type statter struct{}

func (*statter) stat(string) pathState { return pathState{} }

func (*statter) close() {}

type changeFeed struct{}

func (*changeFeed) watch(input) bool { return false }

func (*changeFeed) happened() bool { return false }

func (*changeFeed) close() {}
