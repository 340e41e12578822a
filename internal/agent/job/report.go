package job

// The files that a job leaves. They travel as one archive.
const (
	ReportFile = "report.json"
	LogFile    = "log"
	// DeviceCodeFolder holds the device code that the build produced, in files named by their digests.
	DeviceCodeFolder = "device"
	ArtifactsFolder  = "artifacts"
	// CrashFolder holds a folder for each command whose Crash field is set.
	CrashFolder = "crash"
)

// NoBash is the message for an image that has no bash.
const NoBash = "the image has no bash: use one that has, or add it in a Dockerfile row"

// Report says what happened in a job. It holds only facts; package judge decides what they mean.
type Report struct {
	// Attempt names the attempt that made the report. If that is not the attempt that asked, the report came
	// from a cache.
	Attempt string
	// Steps lists the steps that were started. Only the last can have failed.
	Steps []StepRecord `json:",omitempty"`
	// Unusable says why the row can run no job, and what to do about it.
	Unusable string `json:",omitempty"`
	// Notes are remarks for the user that do not change the verdict.
	Notes []string `json:",omitempty"`

	Installed *Installed `json:",omitempty"`
	Probed    *Probed    `json:",omitempty"`
	Shell     *Shell     `json:",omitempty"`

	// Unreached says that the build failed, and that a target of CMake's Makefiles compiled nothing. Even with
	// -k, make does not start a target whose libraries failed.
	Unreached bool `json:",omitempty"`
	// DeviceFiles lists the files with device code that the build wrote, or that its programs depend on.
	DeviceFiles []DeviceFile `json:",omitempty"`
	Artifacts   []string     `json:",omitempty"`
}

// DeviceFile is a file in the build tree that may hold device code.
type DeviceFile struct {
	// Name is relative to the source.
	Name string
	// Code is the digest of its device code, and so names a file in DeviceCodeFolder.
	Code string
	// Final says that it is a program, a shared library or a static library, and not an object.
	Final bool `json:",omitempty"`
	// Needed says that it is a shared library that something linked by this build loads.
	Needed bool `json:",omitempty"`
	// Unrecorded says that clang wrote it in a command that no shim saw. That happens on an installed
	// toolchain, when a build calls clang by its full path.
	Unrecorded bool `json:",omitempty"`
}

// Step returns the record of the step with that name, or nil if that step never began.
func (r *Report) Step(name string) *StepRecord {
	for i := range r.Steps {
		if r.Steps[i].Name == name {
			return &r.Steps[i]
		}
	}
	return nil
}

// Failed returns the step that failed, or nil.
func (r *Report) Failed() *StepRecord {
	if last := len(r.Steps) - 1; last >= 0 && r.Steps[last].Exit.Failed() {
		return &r.Steps[last]
	}
	return nil
}

// Exit is how a process ended.
type Exit struct {
	// Code is the exit status. After a signal it is 128 plus the signal's number, as in a shell.
	Code int `json:",omitempty"`
	// Signal is the number of the signal that ended the process itself, if one did.
	Signal int `json:",omitempty"`
}

// Failed reports whether the process ended in any other way than with the status 0.
func (e Exit) Failed() bool { return e.Code != 0 }

// StepRecord is how one step went.
type StepRecord struct {
	Name string
	Exit Exit `json:",omitzero"`
	// LogOffset is where the step's output starts in the log.
	LogOffset int64 `json:",omitempty"`
	TimedOut  bool  `json:",omitempty"`
	// ReachedEnd says that the step got as far as its last command.
	ReachedEnd bool `json:",omitempty"`
	// OutOfMemory says that the kernel killed a process for want of memory while the step ran.
	OutOfMemory bool `json:",omitempty"`
	// SharedKillCount says that the kernel counts such kills together with those of other jobs, so
	// the killed process may not have been this step's.
	SharedKillCount bool `json:",omitempty"`
	// DiskFull says that a file system that the step writes to was seen to have no room left.
	DiskFull bool `json:",omitempty"`
	// Commands lists the compiles and links, in the order in which they ended.
	Commands []Command `json:",omitempty"`
}

// Installed is the result of an Install job.
type Installed struct {
	// MissingTools lists the tools that this machine lacks.
	MissingTools []string `json:",omitempty"`
	Machine      Machine
	// Release is the text of ROCm's version file, if the row has one yet.
	Release string `json:",omitempty"`
	// Root is where the release from Repository lies.
	Root string `json:",omitempty"`
}

// Probed is the result of a Probe job.
type Probed struct {
	Toolchain Toolchain
	// Banner is what the compiler prints for --version.
	Banner string `json:",omitempty"`
	// Release is the text of ROCm's version file, and HIPVersion HIP's own X.Y. Either may be empty.
	Release    string `json:",omitempty"`
	HIPVersion string `json:",omitempty"`
	// Refusals has an element for each of Probe.Flags: the compiler's output if the compile failed, and
	// otherwise "".
	Refusals []string `json:",omitempty"`
	// GPUs lists the targets of the machine's real GPUs.
	GPUs []string `json:",omitempty"`
}

// Shell is the result of a job that has Shell set.
type Shell struct {
	// Dir is where the steps start.
	Dir string
	// Set and Unset turn the environment that the agent was started with into the step's.
	Set   map[string]string
	Unset []string
	// StartupFile is for bash's --rcfile. It sets the unexported variables, and shows the steps.
	StartupFile string
}

// Command returns the command line that runs args in the shell's environment. With no args it starts an
// interactive bash.
func (s *Shell) Command(args []string) []string {
	if len(args) == 0 {
		return []string{"bash", "--rcfile", s.StartupFile, "-i"}
	}
	// Go through bash, so that the command is looked up on the step's PATH, and a missing one exits with 127.
	return append([]string{"bash", "-c", `exec "$@"`, "bash"}, args...)
}

// Machine describes the resources that a row's builds may use. With a remote engine, they are the engine's.
type Machine struct {
	Cores int
	// Memory is in bytes; zero where it is not known.
	Memory int64
}
