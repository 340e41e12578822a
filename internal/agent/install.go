package agent

import (
	"context"
	_ "embed" // For the script.
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

//go:embed install.sh
var installFunctions string

func (r *run) install(ctx context.Context) error {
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
