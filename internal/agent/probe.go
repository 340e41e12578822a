package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

const (
	// bareKernel tests whether the compiler accepts a target. Without HIP's headers, that takes a tenth of the time.
	bareKernel  = `extern "C" __attribute__((global)) void empty() {}` + "\n"
	wholeKernel = "#include <hip/hip_runtime.h>\n__global__ void empty() {}\n"
	// commonTarget is a target that every release can build.
	commonTarget = "--offload-arch=gfx908"
)

// prober runs a row's compiler to learn what it is and what it can build.
type prober struct {
	*jobRun
	ctx       context.Context
	toolchain job.Toolchain
}

// probe learns what the row is and what it can compile, and then puts the shims in front of its compilers.
func (r *jobRun) probe(ctx context.Context) error {
	p := prober{jobRun: r, ctx: ctx, toolchain: r.locateToolchain()}
	if p.compiler() == "" {
		r.report.Unusable = r.noCompiler()
		return nil
	}
	r.registerLibraries(p.toolchain.Root) // setup may have installed ROCm, or more of it.
	err := errors.Join(
		os.WriteFile(filepath.Join(r.Places.Source, "bare.hip"), []byte(bareKernel), 0o644),
		os.WriteFile(filepath.Join(r.Places.Source, "whole.hip"), []byte(wholeKernel), 0o644))
	if err != nil {
		return err
	}
	jobs := p.learnLayout()
	found := &job.Probed{}
	r.report.Probed = found
	banner, _ := p.command(p.environment(p.toolchain), p.compiler(), "--version").Output() // The compile below reports a broken compiler.
	found.Banner = r.masker.Mask(strings.TrimSpace(string(banner)))
	found.Release = releaseOf(p.toolchain.Root)
	found.HIPVersion = hipVersion(p.toolchain.Root, found.Banner)
	if r.Job.Probe.GPUs {
		listed, _ := p.command(p.environment(p.toolchain), filepath.Join(p.toolchain.Root, "bin/rocm_agent_enumerator")).Output()
		found.GPUs = strings.Fields(string(listed))
	}

	working := []string{commonTarget}
	for _, flags := range r.Job.Probe.Flags {
		printed, err := p.compile(p.environment(p.toolchain), flags, "-nogpuinc", "--cuda-device-only", "bare.hip").CombinedOutput()
		refusal := ""
		if err == nil {
			working = flags
		} else {
			refusal = r.masker.Mask(cmp.Or(strings.TrimSpace(string(printed)), err.Error()))
		}
		found.Refusals = append(found.Refusals, refusal)
	}
	// A full compile with HIP's headers shows whether the compiler works at all, or only lacks these targets.
	whole := p.compile(p.environment(p.toolchain), working, "whole.hip")
	step := bash(`"$@"`, whole.Args...)
	step.Dir, step.Env = whole.Dir, whole.Env
	if err := r.step(ctx, job.StepProbe, step); err != nil || r.failed() {
		return err
	}
	p.toolchain.Fingerprint = fingerprint(p.toolchain, found.Banner, jobs)
	found.Toolchain = p.toolchain
	return p.installShims(jobs)
}

func (r *jobRun) noCompiler() string {
	switch {
	case r.Job.Toolchain.Pinned:
		return "there is no " + r.Job.Toolchain.Root + "/bin/hipcc, and no clang++ there: set the row's path to a ROCm installation"
	case r.Container == nil:
		return "there is no hipcc on PATH: install ROCm or Debian's hipcc package, or build a release row such as --rocm 6.2"
	default:
		return "the image has no hipcc, amdclang++ or clang++ with HIP, on PATH or in /opt/rocm: use an image with ROCm, or install it in setup"
	}
}

func (p *prober) compiler() string { return cmp.Or(p.toolchain.Hipcc, p.toolchain.Clang) }

func (p *prober) command(env environment, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(p.ctx, program, args...)
	command.Dir, command.Env = p.Places.Source, env.list()
	return command
}

func (p *prober) compile(env environment, flags []string, args ...string) *exec.Cmd {
	return p.command(env, p.compiler(), slices.Concat(flags, []string{"-c", "-o", "probe.o"}, args)...)
}

// clangJobs is what a compiler says that it would run.
type clangJobs struct {
	// driver is the clang that hipcc calls, programs are those that the driver calls, and
	// deviceLibraries is the folder of the bitcode that it links in.
	driver, deviceLibraries string
	programs                []string
}

func (p *prober) listJobs(env environment) clangJobs {
	env["HIPCC_VERBOSE"] = "1"
	printed, _ := p.compile(env, []string{commonTarget}, "-###", "whole.hip").CombinedOutput() // A failure lists no jobs.
	var jobs clangJobs
	for line := range strings.Lines(string(printed)) {
		if command, found := strings.CutPrefix(line, "hipcc-cmd: "); found {
			driver, _, _ := strings.Cut(command, " ")
			jobs.driver = strings.Trim(driver, `"`)
		}
		if command, found := strings.CutPrefix(line, ` "`); found {
			words := strings.Split(command, `" "`)
			jobs.programs = append(jobs.programs, words[0])
			if i := slices.IndexFunc(words, func(word string) bool { return filepath.Base(word) == "ocml.bc" }); i >= 0 {
				jobs.deviceLibraries = filepath.Dir(words[i])
			}
		}
	}
	return jobs
}

// learnLayout finds the clang that hipcc calls, and the device libraries. If ROCM_PATH is set, clang looks
// for those only under it, but Debian keeps them with clang. Steps are then given their folder.
func (p *prober) learnLayout() clangJobs {
	jobs := p.listJobs(p.environment(p.toolchain))
	if jobs.deviceLibraries == "" {
		plain := p.environment(p.toolchain)
		delete(plain, "ROCM_PATH")
		// Without ROCM_PATH, hipcc may use another installation.
		if without := p.listJobs(plain); !p.toolchain.Pinned || strings.HasPrefix(without.deviceLibraries, p.toolchain.Root) {
			jobs, p.toolchain.DeviceLibraries = without, without.deviceLibraries
		}
	}
	if p.toolchain.Clang == "" {
		candidates := []string{jobs.driver, filepath.Join(p.toolchain.Root, "llvm/bin/clang++")}
		if len(jobs.programs) > 0 {
			candidates = append(candidates, filepath.Join(filepath.Dir(jobs.programs[0]), "clang++"))
		}
		if i := slices.IndexFunc(candidates, func(file string) bool { return strings.Contains(file, "clang++") && shim.IsProgram(file) }); i >= 0 {
			p.toolchain.Clang = candidates[i]
		}
	}
	return jobs
}

// hipVersion returns X.Y from hipcc's banner or, in a toolchain without hipcc, from HIP's header.
func hipVersion(root, banner string) string {
	if _, version, found := strings.Cut(banner, "HIP version: "); found {
		if parts := strings.SplitN(version, ".", 3); len(parts) == 3 {
			return parts[0] + "." + parts[1]
		}
	}
	header := filepath.Join(root, "include/hip/hip_version.h")
	major, found := lineAfter(header, "#define HIP_VERSION_MAJOR ")
	if minor, too := lineAfter(header, "#define HIP_VERSION_MINOR "); found && too {
		return major + "." + minor
	}
	return ""
}

// enumeratorListsCPU reports whether the row's rocm_agent_enumerator prints gfx000 before the GPUs, as it
// does up to ROCm 6.2. It is given a list of targets, so that it does not look for real GPUs.
func (p *prober) enumeratorListsCPU() bool {
	env := p.environment(p.toolchain)
	env["ROCM_TARGET_LST"] = filepath.Join(p.Places.Source, "targets")
	if os.WriteFile(env["ROCM_TARGET_LST"], []byte("gfx908\n"), 0o644) != nil {
		return false
	}
	listed, _ := p.command(env, env.find("rocm_agent_enumerator")).Output() // A row may have none.
	return strings.HasPrefix(string(listed), shim.CPUAgent)
}

func (p *prober) installShims(jobs clangJobs) error {
	agent, err := os.Executable()
	if err != nil {
		return err
	}
	env := p.environment(p.toolchain)
	installer := shim.Installer{Agent: agent, Row: p.Places.Row, Path: env.path(), Toolchain: p.toolchain, EnumeratorListsCPU: p.enumeratorListsCPU()}
	if p.Container != nil {
		return installer.InPlace(jobs.driver)
	}
	return installer.Beside(func(clangFolder string) bool {
		if _, own := p.Job.Env["HIP_CLANG_PATH"]; own {
			return false
		}
		env["HIP_CLANG_PATH"] = clangFolder
		jobs := p.listJobs(env)
		return strings.HasPrefix(jobs.driver, clangFolder) && len(jobs.programs) > 0
	})
}
