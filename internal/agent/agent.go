// Package agent is the program that runs inside a row, in a container or on this machine. It runs a
// job's steps, intercepts the calls of compilers, and reports what happened. It only reports facts: the
// judge package turns them into a verdict.
//
// The agent is built on users' machines from its embedded source, so it may import only the standard
// library. It also starts once for each compile, so its packages must not do work when they are initialised.
package agent

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// exitStatus is an error that only sets the agent's exit status.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

// RunIfCalled does the agent's work and exits, if the program's first argument is one of its commands.
func RunIfCalled() {
	if len(os.Args) < 2 {
		return
	}
	// When a shim's #! line starts the agent, the kernel passes the command and the real program as one argument.
	command, program, fromShebang := strings.Cut(os.Args[1], " ")
	args := os.Args[2:]
	if fromShebang {
		args = append([]string{program}, args...)
	}
	var err error
	switch command {
	case job.CommandCompiler:
		err = shim.Compiler(args)
	case job.CommandHipcc:
		err = shim.Hipcc(args)
	case job.CommandGPUTool:
		err = shim.GPUTool(args)
	case job.CommandRun:
		err = runOrder(os.Stdin)
	case job.CommandFetch:
		err = fetchArchive(args[0], args[1])
	case job.CommandFollow:
		err = followLogs(args[0], args[1], args[2])
	case job.CommandAttach:
		err = attach(args[0], args[1:])
	default:
		return
	}
	if status, is := errors.AsType[exitStatus](err); is {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gfxmatrix:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
