package job

// The agent's commands, which come first among its arguments. They cannot be taken for a command of
// gfxmatrix, whose own binary can serve as the agent.
const (
	// CommandRun does the Order on its standard input. On this machine it also prints the log as it grows.
	CommandRun = "agent-run"
	// CommandFetch moves the archive of a failed job out of the spool: FROM TO.
	CommandFetch = "agent-fetch"
	// CommandFollow sends the growing logs of the attempts whose names have a prefix, as LogChunks: SPOOL PREFIX SOCKET.
	CommandFollow = "agent-follow"
	// CommandAttach runs a command whose input and output are Frames on a Unix socket: SOCKET COMMAND...
	CommandAttach = "agent-attach"
	// CommandCompiler, CommandHipcc and CommandGPUTool are what the agent's stand-ins for those programs call.
	CommandCompiler = "agent-compiler"
	CommandHipcc    = "agent-hipcc"
	CommandGPUTool  = "agent-gpu-tool"
)

// The exit statuses by which the agent in a container tells of a job that failed and left its archive
// in the spool, and of a spool that lacks the archive asked for.
const (
	ExitSpooled    = 86
	ExitNotSpooled = 87
)

// ArchiveFile is the tar archive in which a container's Output folder holds all that a job left.
const ArchiveFile = "job.tar"

// ContainerScratch is a container's Places.Scratch. It is fixed, so that a compiler finds it also in a
// build that clears the environment.
const ContainerScratch = "/gfxmatrix/job"

// Order is a job together with what its runner adds.
type Order struct {
	Job    Job
	Places Places
	// Container is nil on this machine, where nothing outside the Places may change.
	Container *Container `json:",omitempty"`
	// Attempt is not used in a container, where it would become part of the engine's cache key.
	Attempt Attempt `json:",omitzero"`
}

// Places are the folders of a job, as full paths.
type Places struct {
	// Source is the job's private copy of the project.
	Source string
	Output string
	// Scratch is the agent's own, and Row holds what preparing the row has left.
	Scratch, Row string
	// Cache is the compiler cache.
	Cache string
}

// Container is what an order needs only there.
type Container struct {
	// AttemptVariable names the variable that holds the Attempt, as JSON.
	AttemptVariable string
	// Spool is a volume that outlives a failed exec. It holds running jobs' logs and failed jobs' archives.
	Spool string
	// User is the image's own, whose home the steps keep although they run as root.
	User string `json:",omitempty"`
}

// Attempt is what may differ between two runs of one job without changing what a pass means.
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

// Frame is one message between an attached command and the user's terminal. The first to the agent
// has a Window if the command is to have a terminal. The last from the agent has Exit.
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
