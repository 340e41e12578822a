package agent

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// toolchainForSetup finds the row's compiler and ROCm's version for setup, which runs before the probe.
// Both are empty if setup is what installs the toolchain.
func (r *jobRun) toolchainForSetup() (toolchain job.Toolchain, version string) {
	// The prober's files must not appear among the setup-files.
	inScratch := *r
	inScratch.Places.Source = r.Places.Scratch
	p := prober{jobRun: &inScratch, ctx: context.Background(), toolchain: r.locateToolchain()}
	if p.compiler() == "" || os.WriteFile(filepath.Join(r.Places.Scratch, "whole.hip"), []byte(wholeKernel), 0o644) != nil {
		return p.toolchain, ""
	}
	p.learnLayout()
	banner, _ := p.command(p.environment(p.toolchain), p.compiler(), "--version").Output() // The probe reports a broken compiler.
	// AMD's clang names its release, as in "roc-6.2.1".
	_, release, _ := strings.Cut(string(banner), " roc-")
	release = release[:len(release)-len(strings.TrimLeft(release, "0123456789."))]
	return p.toolchain, cmp.Or(release, hipVersion(p.toolchain.Root, string(banner)))
}
