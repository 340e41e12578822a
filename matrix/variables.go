package matrix

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

// rowJob returns a job for some steps, with the variables that setup and every cell of the row see.
func (r *runState) rowJob(row *row, steps ...job.Step) job.Job {
	return job.Job{Env: row.Env, Variables: map[string]string{"ROCM_VERSION": row.info.Version}, Steps: steps, Timeout: r.limits.Timeout}
}

// buildJob returns the job that builds and tests. It passes the targets in each of the variables that ROCm
// projects read.
func (r *runState) buildJob(b build) job.Job {
	j := r.rowJob(b.row, newStep(job.StepBuild, r.buildScript(b)))
	if r.recipe.Test != "" {
		j.Steps = append(j.Steps, newStep(job.StepTest, r.recipe.Test))
	}
	j.Workdir, j.Artifacts = r.workdir(b), r.recipe.Artifacts
	j.Cell = &job.Cell{CodeObjectVersion: b.cells[0].Axes[codeObjectAxis], CompilerCache: r.limits.CompilerCache, ExportHIPFlags: r.exportHIPFlags()}
	j.Cell.KeepTree, j.Cell.Facts = b.testsOnGPU(), r.wantsFacts()
	if len(b.cells) == 1 { // The failures of a fused build are thrown away.
		j.Cell.Investigate = r.limits.Investigate
	}
	var ids []string
	for _, cell := range b.cells {
		size := targetOf(cell).WavefrontSize()
		ids = append(ids, cell.GFX)
		j.Cell.Targets = append(j.Cell.Targets, job.Target{ID: cell.GFX, WavefrontSize: size})
	}
	for _, name := range []string{"GFX", "HCC_AMDGPU_TARGET"} {
		j.Variables[name] = strings.Join(ids, ",")
	}
	for _, name := range []string{"GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH"} {
		j.Variables[name] = strings.Join(ids, ";")
	}
	if size := j.Cell.Targets[0].WavefrontSize; size > 0 {
		j.Variables["WAVEFRONT_SIZE"] = strconv.Itoa(size)
	}
	for axis, value := range b.cells[0].Axes {
		j.Variables[plan.AxisVariable(axis)] = value
	}
	return j
}

func (r *runState) buildScript(b build) string {
	if b.fallback != nil {
		return b.fallback.Build
	}
	return r.plannedBuild(b).Script
}

func (r *runState) plannedBuild(b build) plan.Build { return r.recipe.BuildOf(b.row.Row, b.cells[0]) }

// workdir is the folder in which a build's steps start.
func (r *runState) workdir(b build) string { return r.plannedBuild(b).Workdir }

// largestBuildFile bounds the files that are searched for HIPFLAGS.
const largestBuildFile = 1 << 20

var (
	buildFileName = regexp.MustCompile(`(?i)^[^.]+$|makefile|^make\.|^CMakeLists\.txt$|\.(mk|mak|make|inc|cmake|sh|bash|py|am|ac|build)$`)
	hipFlagsUse   = regexp.MustCompile(`(\$[({]?|\$ENV\{|["'])HIPFLAGS\b`)
	// hipFlagsDefault matches a build file that gives HIPFLAGS a default value, or tests whether it is set.
	hipFlagsDefault = regexp.MustCompile(`\bHIPFLAGS\s*\?=|\b(ifn?def|origin)\s+HIPFLAGS\b|\bifn?eq\b.*\bHIPFLAGS\b|\$\{HIPFLAGS:?[-=+][^}]` +
		`|-[znv]\s+"?\$?\{?HIPFLAGS\b|DEFINED\s+ENV\{HIPFLAGS\}|["']HIPFLAGS["']\s*(,\s*["']?[^"')\s]|(not\s+)?in\b)|\(or \$\(HIPFLAGS\)`)
)

// needsHIPFlagsExported reports whether the project's build files read HIPFLAGS, and none of them has
// a default for it, which an exported value would silently replace.
func needsHIPFlagsExported(source string, files map[string][]string) bool {
	used := false
	for base, names := range files {
		if !buildFileName.MatchString(base) {
			continue
		}
		for _, name := range names {
			content := readSmallFile(filepath.Join(source, name))
			if !strings.Contains(content, "HIPFLAGS") {
				continue
			}
			if hipFlagsDefault.MatchString(content) {
				return false
			}
			used = used || hipFlagsUse.MatchString(content)
		}
	}
	return used
}

// readSmallFile returns a file's text. It returns "" for a link, a large file, or one that cannot be read.
func readSmallFile(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largestBuildFile {
		return ""
	}
	content, _ := os.ReadFile(name)
	return string(content)
}
