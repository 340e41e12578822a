// Package job is the protocol between a run and the agent: one Job goes in, and one Report comes
// out. It is compiled into the agent, so it imports only the standard library.
package job

import "time"

// The names of steps.
const (
	StepInstall = "install"
	StepSetup   = "setup"
	StepProbe   = "probe"
	StepBuild   = "build"
	StepTest    = "test"
	StepGPUTest = "gpu-test"
)

// Job is one run of the agent in a row. Equal jobs on the same source give the same result, so the engine may
// answer the second from its cache.
type Job struct {
	// Toolchain is what the probe found. Before the probe, only Root may be set, to say where to look.
	Toolchain Toolchain `json:",omitzero"`
	// Env holds the user's variables, which override those of gfxmatrix.
	Env map[string]string `json:",omitempty"`
	// Variables holds the variables that gfxmatrix exports.
	Variables map[string]string `json:",omitempty"`
	// Secrets names the variables whose values must not leave the job.
	Secrets []string `json:",omitempty"`

	// A job installs, probes or runs steps.
	Install *Install `json:",omitempty"`
	Probe   *Probe   `json:",omitempty"`
	Steps   []Step   `json:",omitempty"`

	// Shell makes the job set up the first step's environment and describe it, without running any step.
	Shell bool `json:",omitempty"`

	// Workdir is where steps start, relative to the source.
	Workdir string `json:",omitempty"`
	// Timeout bounds each step; zero means no bound.
	Timeout time.Duration `json:",omitempty"`
	// Cell is set if the steps build a cell. Only then are compiler commands recorded and cached.
	Cell *Cell `json:",omitempty"`
	// Artifacts are patterns, relative to Workdir, for the files to hand back if the build passes.
	Artifacts []string `json:",omitempty"`
}

// Step is shell code that bash runs with -e and pipefail. The first step that fails ends the job.
type Step struct {
	Name, Script string
	// LastCommands holds the offsets in Script, in ascending order, at which a command starts that
	// nothing follows. A script that ends in branches has several.
	LastCommands []int `json:",omitempty"`
}

// Cell holds the settings for the compilers of a cell's build.
type Cell struct {
	// Targets holds one target, or several in a fused build.
	Targets []Target
	// CodeObjectVersion is empty where the compiler's default holds.
	CodeObjectVersion string `json:",omitempty"`
	CompilerCache     bool   `json:",omitempty"`
	// Facts has the shims gather what the IR says of each HIP source that the build step compiles.
	Facts bool `json:",omitempty"`
	// ExportHIPFlags exports HIPFLAGS to the programs that a step runs. Otherwise only the step's own shell
	// code sees it.
	ExportHIPFlags bool `json:",omitempty"`
	// Investigate is the time for running the build's failed commands again with other flags.
	Investigate time.Duration `json:",omitempty"`
	// KeepTree keeps the build tree in the container, so that gpu-test can use it.
	KeepTree bool `json:",omitempty"`
}

// Target is a GPU that a build is for.
type Target struct {
	// ID is a target id, such as gfx90a:xnack-.
	ID            string
	WavefrontSize int
}

// Install lists what to install in a container. On this machine nothing is installed, and the job only reports
// what is missing.
type Install struct {
	// Certificates says that the source holds CertificatesFile, with further authorities to trust.
	Certificates bool `json:",omitempty"`
	// Repository is a further apt repository from which Packages may come.
	Repository *Repository `json:",omitempty"`
	// AptMirror replaces AMD's apt folder in the image's own sources.
	AptMirror string `json:",omitempty"`
	// Tools are commands, such as ninja.
	Tools    []string `json:",omitempty"`
	Packages []string `json:",omitempty"`
	// CMakes are installed ahead of the image's own CMake on PATH.
	CMakes []CMake `json:",omitempty"`
}

// CMake is an archive with a binary release of CMake.
type CMake struct{ Version, URL, SHA256 string }

// CertificatesFile is the only file in the source of a job that installs certificates.
const CertificatesFile = "ca-certs.pem"

// Repository is a signed apt repository that holds one ROCm release.
type Repository struct {
	URL, Suite string
	// Keys are the addresses at which the signing key may be, in the order to try them.
	Keys []string
}

// Probe asks a row for its versions, and whether its compiler can build each target.
type Probe struct {
	// Flags holds the flags of one trial compile for each question.
	Flags [][]string
	// GPUs asks for the machine's real GPUs.
	GPUs bool `json:",omitempty"`
}

// Toolchain is where a row's ROCm is.
type Toolchain struct {
	// Root becomes ROCM_PATH.
	Root string `json:",omitempty"`
	// Pinned says that the row names its Root. Any other ROCm on the machine or in the image must then not be
	// used.
	Pinned bool `json:",omitempty"`
	// Hipcc is empty in a toolchain that has only clang. Clang is the clang++ that compiles HIP.
	Hipcc string `json:",omitempty"`
	Clang string `json:",omitempty"`
	// DeviceLibraries is set where clang would not find them under Root.
	DeviceLibraries string `json:",omitempty"`
	// Fingerprint is a hash of the toolchain's files that decide what the compiler produces.
	Fingerprint string `json:",omitempty"`
}
