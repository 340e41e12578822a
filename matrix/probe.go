package matrix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

var (
	versionFile   = regexp.MustCompile(`^(\d+\.\d+\.\d+)`)
	versionBanner = regexp.MustCompile(`\broc-(\d+\.\d+\.\d+)`)
	clangBanner   = regexp.MustCompile(`clang version (\d+(?:\.\d+)*)`)
)

// lacks recognises a broken toolchain by what its compiler printed for an empty kernel. Some of these messages
// look like those for an unsupported target, and must not be taken for that.
var lacks = []struct {
	printed *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`cannot find ROCm device library for`), "The toolchain's device libraries lack one that its compiler needs here, so they are incomplete or of an older release. Install the rocm-device-libs of the compiler's release, or exclude the cell."},
	{regexp.MustCompile(`cannot find ROCm device library`), "The toolchain lacks ROCm's device libraries. Install rocm-device-libs, or name their folder in the row's env as HIP_DEVICE_LIB_PATH."},
	{regexp.MustCompile(`cannot find HIP runtime|'hip/[\w/]+\.h' file not found`), "The toolchain lacks HIP's headers. Install hip-dev, or on Debian libamdhip64-dev."},
	{regexp.MustCompile(`'(cmath|cstdlib|cstdint|new)' file not found|standard C\+\+ header`), "The toolchain lacks the C++ library's headers. Install libstdc++-N-dev, where N is the newest folder in /usr/lib/gcc/x86_64-linux-gnu."},
	{regexp.MustCompile(`Executable "[^"]*lld[^"]*" doesn't exist`), "The toolchain lacks lld, which links device code. Install rocm-llvm, or on Debian the lld of clang's version."},
	{regexp.MustCompile(`Executable "[^"]*bundler[^"]*" doesn't exist`), "The toolchain lacks clang-offload-bundler. Install rocm-llvm, or on Debian the clang-tools of clang's version."},
	{regexp.MustCompile(`clang[\w+-]*"?: (not found|No such file)|Can't exec "[^"]*clang`), "The toolchain lacks the clang that its hipcc calls. Install rocm-llvm, or name clang's folder in the row's env as HIP_CLANG_PATH."},
	{regexp.MustCompile(`error while loading shared libraries`), "The compiler lacks a shared library, so the installation is broken or made for another system. Install that library."},
}

// probeQuestion returns the flags that the row's compiler must accept for a cell to be built.
func probeQuestion(cell plan.Cell) string {
	if version, set := cell.Axes[codeObjectAxis]; set {
		return "--offload-arch=" + cell.GFX + " -mcode-object-version=" + version
	}
	return "--offload-arch=" + cell.GFX
}

func (r *runState) probeStage(row *row, cells []plan.Cell) stage {
	asked := map[string]bool{}
	for _, cell := range cells {
		asked[probeQuestion(cell)] = true
	}
	questions := slices.Sorted(maps.Keys(asked))
	probe := &job.Probe{GPUs: row.Installed && r.recipe.GPUTest != ""}
	for _, question := range questions {
		probe.Flags = append(probe.Flags, strings.Fields(question))
	}
	return stage{name: job.StepProbe, step: job.StepProbe, activity: "asking the compiler", run: func(ctx context.Context, a *attempt, _ *liveLog) {
		request := runner.Request{Title: row.Name + ": compiler", Job: r.rowJob(row), Keep: true}
		request.Job.Probe, request.Job.Timeout = probe, 0 // The timeout is meant for the project's steps.
		r.runJob(ctx, row, a, request)
		if a.passed() && a.Cached && slices.ContainsFunc(a.Report.Probed.Refusals, mayNotLast) {
			request.Fresh = true
			r.runJob(ctx, row, a, request)
		}
		if !a.passed() {
			a.failures[0].Failure = withWhatItLacks(a.failures[0].Failure, a.failures[0].Excerpt+"\n"+a.failures[0].Evidence)
			return
		}
		row.learnToolchain(a.Report.Probed, questions)
		r.findGPUs(ctx, row, a.Report.Probed.GPUs)
		if f := row.learnVersion(a.Report.Probed); f != nil {
			a.fail(*f)
		}
		row.known = r.policy.KnownWith(map[string]string{row.Name: row.info.Version})
	}}
}

// readRefusal turns the compiler's output for an empty kernel into a failure. The cause is UnsupportedTarget
// only if a working compiler lacks the target; anything else is the toolchain's fault.
func readRefusal(printed string) results.Failure {
	f := withWhatItLacks(diagnose.Message(printed, diagnose.Build), printed)
	if f.Step = job.StepProbe; f.Cause != results.UnsupportedTarget && f.Cause != results.Toolchain {
		f.Cause, f.Hint = results.Toolchain, "The row's compiler fails on an empty kernel for this target."
	}
	f.Location = nil
	return f
}

// mayNotLast reports whether a refusal may be temporary, as when the compiler was killed. Such a refusal must
// not come from a cache.
func mayNotLast(printed string) bool {
	return printed != "" && readRefusal(printed).Cause != results.UnsupportedTarget
}

func withWhatItLacks(f results.Failure, printed string) results.Failure {
	for _, lack := range lacks {
		if lack.printed.MatchString(printed) {
			f.Cause, f.Hint = results.Toolchain, lack.hint
			break
		}
	}
	return f
}

func (row *row) learnToolchain(found *job.Probed, questions []string) {
	row.toolchain = found.Toolchain
	row.toolchain.Fingerprint += row.info.Image
	row.info.Fingerprint = found.Toolchain.Fingerprint
	row.info.Banner, row.info.Clang = found.Banner, firstGroup(clangBanner, found.Banner)
	row.refusals = map[string]results.Failure{}
	for i, printed := range found.Refusals {
		if printed != "" {
			row.refusals[questions[i]] = readRefusal(printed)
		}
	}
}

// learnVersion sets the row's version, and returns a failure if the row is not the release that it should be.
// HIP's version shares only X.Y with ROCm's, so it is used only when nothing else gives one.
func (row *row) learnVersion(found *job.Probed) *results.Failure {
	reported := cmp.Or(firstGroup(versionFile, found.Release), firstGroup(versionBanner, found.Banner))
	var evidence string
	switch {
	case reported == "" && row.Release:
		evidence = fmt.Sprintf("the row should be ROCm %s, but does not say which release it is", row.Version)
	case reported != "" && row.Version != "" && !strings.HasPrefix(reported+".", row.Version+"."):
		evidence = fmt.Sprintf("the row should be ROCm %s, but is %s", row.Version, reported)
	default:
		row.info.Version = cmp.Or(reported, declaredVersion(row.Row), found.HIPVersion)
		return nil
	}
	row.info.Version = declaredVersion(row.Row)
	return &results.Failure{
		Cause: results.Toolchain, Evidence: evidence, Signature: evidence,
		Hint: "Check the row's image, path or version. gfxmatrix never builds on another release in its place.",
	}
}

// declaredVersion returns the version that the configuration gives for a row, as X.Y.Z, or "".
func declaredVersion(row plan.Row) string {
	if strings.Count(row.Version, ".") == 1 {
		return row.Version + ".0"
	}
	return row.Version
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
