package matrix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/scratch"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// memoryPerJob is what the default for jobs allows a compiler; templated HIP code does need it.
const memoryPerJob = 2 << 30

var (
	versionFile   = regexp.MustCompile(`^(\d+\.\d+\.\d+)`)
	versionBanner = regexp.MustCompile(`\broc-(\d+\.\d+\.\d+)`)
	clangBanner   = regexp.MustCompile(`clang version (\d+(?:\.\d+)*)`)
)

// learnMachine reads what install_tools found.
func (r *run) learnMachine(row *row, a *attempt) {
	row.compilerCache = r.plan.CompilerCache && a.read("ccache") != ""
	row.missingTools = strings.Fields(a.read("missing"))
	row.info.Version = cmp.Or(firstGroup(versionFile, a.read("version")), row.info.Version)
	r.slots.size(cmp.Or(r.plan.Jobs, defaultJobs(a.read)))
}

// defaultJobs goes by the machine that builds, which with a remote engine is not this one.
func defaultJobs(fact func(name ...string) string) int {
	number := func(text string) int {
		n, _ := strconv.Atoi(text) // "max" and absent files mean no limit.
		return n
	}
	jobs := number(fact("cores"))
	quota, period, _ := strings.Cut(fact("cpu-limit"), " ")
	if number(quota) > 0 && number(period) > 0 {
		jobs = min(jobs, (number(quota)+number(period)-1)/number(period))
	}
	for _, bytes := range []int{number(fact("memory-kib")) << 10, number(fact("memory-limit"))} {
		if bytes > 0 {
			jobs = min(jobs, bytes/memoryPerJob)
		}
	}
	return max(1, jobs)
}

// probeFlags is the question that a cell needs answered: can the compiler build with these?
func probeFlags(cell plan.Cell) string {
	return strings.TrimSpace("--offload-arch=" + cell.GFX + " " + codeObjectFlag(cell))
}

func (r *run) probeStage(ctx context.Context, row *row, cells []plan.Cell) stage {
	var questions []string
	for _, cell := range cells {
		questions = append(questions, probeFlags(cell))
	}
	slices.Sort(questions)
	questions = slices.Compact(questions)

	return stage{
		step: "probe", activity: "asking the compiler",
		run: func(a *attempt) {
			spec := runner.Spec{Title: row.Name + ": compiler", Script: "probe.sh", Env: r.rowVariables(row), Keep: true}
			delete(spec.Env, "GFXMATRIX_TIMEOUT") // It is meant for the project's steps.
			spec.Env["GFXMATRIX_PROBES"] = strings.Join(questions, "\n")
			if row.Installed && r.plan.GPUTest != "" {
				spec.Env["GFXMATRIX_LIST_GPUS"] = "on"
			}
			a.run(ctx, row.env, spec)
			if a.Cached && slices.ContainsFunc(slices.Collect(maps.Values(r.refusals(a, questions))), isFailure) {
				spec.Fresh = true
				scratch.Remove(a.path())
				a.run(ctx, row.env, spec)
			}
			if a.has("no-hipcc") {
				a.broken = runner.Unusable(noHipcc(row.Row))
			}
		},
		learn: func(a *attempt) {
			r.learnToolchain(row, a)
			row.refusals = r.refusals(a, questions)
		},
	}
}

func (r *run) refusals(a *attempt, questions []string) map[string]diagnose.Diagnosis {
	refusals := map[string]diagnose.Diagnosis{}
	for i, question := range questions {
		if answer := "probe-" + strconv.Itoa(i); a.has(answer) {
			refusals[question] = diagnose.Text(r.masker.Mask(a.read(answer)), diagnose.Options{})
		}
	}
	return refusals
}

// isFailure reports whether a refusal is more than an answer, and so may not come from a cache.
func isFailure(refusal diagnose.Diagnosis) bool { return refusal.Cause != results.UnsupportedTarget }

func noHipcc(row plan.Row) string {
	switch {
	case row.Path != "":
		return fmt.Sprintf("there is no %s/bin/hipcc: set the row's path to a ROCm installation", row.Path)
	case row.Installed:
		return "there is no hipcc on PATH: install ROCm or Debian's hipcc package, or build a release row such as --rocm 6.2"
	default:
		return "the image has no hipcc on PATH or in /opt/rocm/bin: use an image with ROCm, or install it in setup"
	}
}

func (r *run) learnToolchain(row *row, a *attempt) {
	row.info.Banner = r.masker.Mask(a.read("banner"))
	row.info.Clang = firstGroup(clangBanner, row.info.Banner)
	row.fingerprint = digest(row.info.Image + a.read("fingerprint"))
	row.headers = a.read("headers")
	for _, name := range strings.Fields(a.read("gpus")) {
		if target, err := gfx.Parse(name); err == nil {
			row.gpus = append(row.gpus, target)
		}
	}

	reported := cmp.Or(firstGroup(versionFile, a.read("version")), firstGroup(versionBanner, row.info.Banner))
	row.info.Version = cmp.Or(reported, declaredVersion(row.Row))
	const hint = "Check the row's image, path or version. gfxmatrix never builds on another release in its place."
	switch {
	case reported == "" && row.Release:
		a.failure = ownFailure(a.step, results.Toolchain, fmt.Sprintf("the row should be ROCm %s, but does not say which release it is", row.Version), hint)
	case reported != "" && row.Version != "" && !strings.HasPrefix(reported+".", row.Version+"."):
		a.failure = ownFailure(a.step, results.Toolchain, fmt.Sprintf("the row should be ROCm %s, but is %s", row.Version, reported), hint)
		row.info.Version = declaredVersion(row.Row)
	}
}

// declaredVersion is X.Y.Z or empty.
func declaredVersion(row plan.Row) string {
	if strings.Count(row.Version, ".") == 1 {
		return row.Version + ".0"
	}
	return row.Version
}

// hasGPU reports whether the cell's code runs on a GPU that the row lists.
func (row *row) hasGPU(cell plan.Cell) bool {
	return slices.ContainsFunc(row.gpus, func(gpu gfx.Target) bool { return gpu.MetBy(targetOf(cell)) })
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
