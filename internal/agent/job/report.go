package job

// The files that a job leaves. They travel as one archive.
const (
	ReportFile = "report.json"
	LogFile    = "log"
	// DeviceCodeFolder holds the device code of each file in Report.DeviceCode, named by its index.
	DeviceCodeFolder = "device"
	ArtifactsFolder  = "artifacts"
	// CrashFolder holds a folder for each command whose Crash field is set.
	CrashFolder = "crash"
)

// NoBash is why an image without bash is unusable.
const NoBash = "the image has no bash: use one that has, or add it in a Dockerfile row"

// Report is what happened in a job. It holds facts; what they mean is for the run to decide.
type Report struct {
	// Attempt names the attempt that made the report. Another name than the one sent means a cached result.
	Attempt string
	// Steps are those that were begun. Only the last can have failed.
	Steps []StepRecord `json:",omitempty"`
	// Unusable says why the row can run no job, and what to do about it.
	Unusable string `json:",omitempty"`
	// Notes tell the user of something that does not change the verdict.
	Notes []string `json:",omitempty"`

	Installed *Installed `json:",omitempty"`
	Probed    *Probed    `json:",omitempty"`
	Shell     *Shell     `json:",omitempty"`

	// Compiles sums up the build's compiler commands, less those by which build systems test a compiler.
	Compiles Compiles `json:",omitzero"`
	// Unreached says that the build failed, and CMake's Makefiles have a target that compiled nothing.
	// Even with -k, make begins no target whose libraries failed.
	Unreached bool `json:",omitempty"`
	// DeviceCode lists the files that the build wrote and that may hold device code, each content once.
	DeviceCode []DeviceFile `json:",omitempty"`
	Artifacts  []string     `json:",omitempty"`
}

// DeviceFile is a file that may hold device code.
type DeviceFile struct {
	// Name is relative to the source.
	Name string
	// Prebuilt says that the source already held the same code, so the build may only have copied it.
	Prebuilt bool `json:",omitempty"`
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
	// Code is the exit status, or as in a shell 128 plus the number of the signal.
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
	// OutOfMemory says that the kernel killed a process for want of memory while the step ran.
	OutOfMemory bool `json:",omitempty"`
	// DiskFull says that a file system that the step writes to was seen to have no room left.
	DiskFull bool `json:",omitempty"`
	// Failed lists the compiler and linker commands that failed, in the order in which they ended. A
	// build may have expected some of them to fail, as configure does.
	Failed []Command `json:",omitempty"`
}

// Command is a compiler or linker command that failed.
type Command struct {
	// Args starts with the program's full path. They are the final ones, after hipcc has added its own.
	Args []string
	Dir  string
	// Output is what the command wrote to its standard error: all of it, or else its start and its end.
	Output string `json:",omitempty"`
	Exit   Exit
	// Source is the file that it compiled, as a full path; empty for a link, or for several files.
	Source string `json:",omitempty"`
	// Trial says that a build system ran it to test the compiler, as in CMake's try_compile.
	Trial bool `json:",omitempty"`
	// Crash names the folder under CrashFolder with what a reproducer needs; empty if there is none.
	Crash string `json:",omitempty"`
}

// Compiles sums up compiler commands, whether they passed or failed.
type Compiles struct {
	// Host counts the sources that were compiled as plain C or C++, and HIP those with device code.
	Host int `json:",omitempty"`
	HIP  int `json:",omitempty"`
	// Targets lists, sorted, the targets that commands named. DefaultTarget says that one named none.
	Targets       []string `json:",omitempty"`
	DefaultTarget bool     `json:",omitempty"`
}

// Installed answers Install.
type Installed struct {
	// MissingTools are those that an installed toolchain lacks.
	MissingTools []string `json:",omitempty"`
	Machine      Machine
	// Release is the text of ROCm's version file, if the row has one yet.
	Release string `json:",omitempty"`
	// Root is where the release from Repository lies.
	Root string `json:",omitempty"`
}

// Probed answers Probe.
type Probed struct {
	Toolchain Toolchain
	// Banner is what the compiler prints for --version.
	Banner string `json:",omitempty"`
	// Release is the text of ROCm's version file, and HIPVersion HIP's own X.Y. Either may be empty.
	Release    string `json:",omitempty"`
	HIPVersion string `json:",omitempty"`
	// Refusals holds, for each question, what the compiler printed if it refused; else it is empty.
	Refusals []string `json:",omitempty"`
	// GPUs lists the targets of the machine's real GPUs.
	GPUs []string `json:",omitempty"`
}

// Shell answers a job with Shell set.
type Shell struct {
	// Dir is where the steps start.
	Dir string
	// Set and Unset turn the environment that the agent was started with into the step's.
	Set   map[string]string
	Unset []string
	// StartupFile is for bash's --rcfile. It sets the unexported variables, and shows the steps.
	StartupFile string
}

// Command runs a command in the shell's environment, or else an interactive bash.
func (s *Shell) Command(args []string) []string {
	if len(args) == 0 {
		return []string{"bash", "--rcfile", s.StartupFile, "-i"}
	}
	// By way of bash, so that the step's own PATH finds the command, and 127 says that it did not.
	return append([]string{"bash", "-c", `exec "$@"`, "bash"}, args...)
}

// Machine is what the row's builds may use. With a remote engine it is not the machine of the run.
type Machine struct {
	Cores int
	// Memory is in bytes; zero where it is not known.
	Memory int64
}
