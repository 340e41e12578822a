// Package app has one function for each command, which the CLI and the Dagger module both call. It only
// wires the other packages together.
package app

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime/debug"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// The exit codes.
const (
	ExitGreen       = 0
	ExitRed         = 1
	ExitUsage       = 2
	ExitNoVerdict   = 3
	ExitInterrupted = 130
)

// version is set by the linker in a release's archives.
var version string

// Version is this program's release.
func Version() string {
	if version != "" {
		return version
	}
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// ExitCode returns the exit code for a run and its error. Either may be nil.
func ExitCode(run *results.Run, err error) int {
	_, machineFault := errors.AsType[machineError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return ExitInterrupted
	case err != nil && !machineFault && !errors.Is(err, syscall.ENOSPC):
		return ExitUsage
	case run != nil && judge.Verdict(run) == results.Red:
		return ExitRed
	case err != nil, run != nil && judge.Verdict(run) == results.NoVerdict:
		return ExitNoVerdict
	default:
		return ExitGreen
	}
}

// machineError is a problem with this machine, not with how gfxmatrix was called. It exits 3, not 2.
type machineError struct{ error }

func (e machineError) Unwrap() error { return e.error }

// DescribeRow says where a row's toolchain comes from.
func DescribeRow(row plan.Row) string {
	switch {
	case row.Path != "":
		return "installed in " + row.Path
	case row.Installed:
		return "the hipcc on PATH"
	case row.Dockerfile != "":
		return "built from " + row.Dockerfile
	case row.Apt != nil:
		return fmt.Sprintf("%s with packages from %s", row.Image, withoutPassword(row.Apt.Repository))
	default:
		return row.Image
	}
}

func withoutPassword(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	// A user name without a password is a token.
	if _, hasPassword := parsed.User.Password(); !hasPassword {
		parsed.User = nil
	}
	return parsed.Redacted()
}
