package agent

import (
	"context"
	_ "embed" // For the script.
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

//go:embed install.sh
var installFunctions string

func (r *jobRun) install(ctx context.Context) error {
	wanted := r.Job.Install
	env := r.environment(r.Job.Toolchain)
	missing := slices.DeleteFunc(slices.Clone(wanted.Tools), func(tool string) bool { return env.find(tool) != "" })
	r.report.Installed = &job.Installed{Machine: thisMachine()}
	r.report.Installed.Release = releaseOf(r.locateToolchain().Root)

	var calls []string
	call := func(words ...string) {
		for i, word := range words {
			words[i] = shim.Quote(word)
		}
		calls = append(calls, strings.Join(words, " "))
	}
	if wanted.Certificates {
		call("bundle_certificates", filepath.Join(r.Places.Source, job.CertificatesFile))
	}
	if r.Container == nil {
		r.report.Installed.MissingTools = missing
	} else {
		if wanted.Certificates {
			call("trust_certificates")
		}
		if repository := wanted.Repository; repository != nil {
			call(append([]string{"add_repository", repository.URL, repository.Suite}, repository.Keys...)...)
		}
		if i := slices.Index(missing, "ninja"); i >= 0 {
			missing[i] = "ninja-build"
		}
		if packages := slices.Concat(missing, wanted.Packages); len(packages) > 0 {
			call(append([]string{"add_packages"}, packages...)...)
		}
		for _, cmake := range wanted.CMakes {
			call("add_cmake", cmake.Version, cmake.URL, cmake.SHA256)
		}
		// Deferred, so that it sees the libraries that this job installs.
		defer func() { r.registerLibraries(r.locateToolchain().Root) }()
	}
	if len(calls) == 0 {
		return nil
	}
	command := bash(environment{"row": r.Places.Row, "apt_mirror": wanted.AptMirror}.shellCode() + installFunctions + strings.Join(calls, "\n"))
	command.Env = env.list()
	err := r.step(ctx, job.StepInstall, command)
	if wanted.Repository != nil {
		// The base image may have a hipcc of its own on PATH.
		r.report.Installed.Root = firstWithCompiler(usualRoots())
	}
	return err
}

// registerLibraries tells a container's dynamic loader about ROCm's libraries, as AMD's installation
// guide has users do. ROCm 7.14 and 10.0 give programs no rpath, and AMD's packages of libraries run no
// ldconfig, so a test would otherwise fail to start. LD_LIBRARY_PATH is no alternative: it would take
// precedence over the rpath of a project that builds one of these libraries itself.
func (r *jobRun) registerLibraries(root string) {
	folder := filepath.Join(root, "lib")
	if runtimes, _ := filepath.Glob(filepath.Join(folder, "libamdhip64.so*")); r.Container == nil || root == "" || len(runtimes) == 0 {
		return
	}
	// An image without glibc's ldconfig can still compile.
	if os.WriteFile("/etc/ld.so.conf.d/gfxmatrix-rocm.conf", []byte(folder+"\n"), 0o644) == nil {
		_ = exec.Command("/sbin/ldconfig").Run()
	}
}
