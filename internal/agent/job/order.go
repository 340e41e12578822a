package job

// The agent's commands, each given as its first argument. They start with "agent-" because gfxmatrix's own
// binary can serve as the agent, and must tell them from its own commands.
const (
	// CommandRun reads an Order from standard input and runs it. On this machine it also prints the log as it
	// grows.
	CommandRun = "agent-run"
	// CommandFetch moves the archive of a failed job out of the spool: FROM TO.
	CommandFetch = "agent-fetch"
	// CommandFollow streams the logs of the running attempts whose names start with PREFIX, as LogChunks:
	// SPOOL PREFIX SOCKET.
	CommandFollow = "agent-follow"
	// CommandAttach runs a command whose input and output are Frames on a Unix socket: SOCKET COMMAND...
	CommandAttach = "agent-attach"
	// The shims call CommandCompiler, CommandHipcc and CommandGPUTool.
	CommandCompiler = "agent-compiler"
	CommandHipcc    = "agent-hipcc"
	CommandGPUTool  = "agent-gpu-tool"
)

// The agent's exit statuses in a container. ExitSpooled means that the job failed, and left its archive in the
// spool. ExitNotSpooled means that CommandFetch did not find the archive.
const (
	ExitSpooled    = 86
	ExitNotSpooled = 87
)

// ArchiveFile is the tar archive, in a container's Output folder, with all the files of a job.
const ArchiveFile = "job.tar"

// ContainerScratch is a container's Places.Scratch. The path is fixed, so that a shim can find it even if the
// build clears the environment.
const ContainerScratch = "/gfxmatrix/job"

// Order is a job together with what its runner adds.
type Order struct {
	Job    Job
	Places Places
	// Container is nil for a job on this machine, which must change nothing outside its Places.
	Container *Container `json:",omitempty"`
	// Attempt is empty in a container, because the order is part of the engine's cache key. There it comes in
	// Container.AttemptVariable.
	Attempt Attempt `json:",omitzero"`
}

// Places are the folders of a job, as full paths.
type Places struct {
	// Source is the job's private copy of the project.
	Source string
	Output string
	// Scratch is for the agent's temporary files. Row holds the files from preparing the row, such as its
	// shims.
	Scratch, Row string
	// Cache is the compiler cache.
	Cache string
}

// Container holds the settings that only a job in a container needs.
type Container struct {
	// AttemptVariable names the variable that holds the Attempt, as JSON.
	AttemptVariable string
	// Spool is a volume that outlives a failed exec. It holds running jobs' logs and failed jobs' archives.
	Spool string
	// User is the image's default user. Steps run as root, but keep that user's home folder.
	User string `json:",omitempty"`
}

// Attempt holds the settings that do not affect a job's result, and so are no part of its cache key.
type Attempt struct {
	// Name is unique. It names the attempt's files in the spool.
	Name string
	// Jobs becomes $JOBS.
	Jobs int
	// KeepGoing tells a default build not to stop at its first error.
	KeepGoing bool
}

// LogChunk is the next piece of a running attempt's log.
type LogChunk struct {
	Attempt string
	Text    []byte
}

// Frame is one message between an attached command and the user's terminal. If the command needs a terminal,
// the first frame to the agent has a Window. The agent's last frame has Exit.
type Frame struct {
	Stdin, Stdout, Stderr []byte  `json:",omitempty"`
	StdinClosed           bool    `json:",omitempty"`
	Window                *Window `json:",omitempty"`
	Exit                  *Exit   `json:",omitempty"`
}

// Window is a terminal's size, and its type as in $TERM.
type Window struct {
	Rows, Columns uint16
	Term          string
}
