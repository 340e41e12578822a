package engine

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	socketPath = "/gfxmatrix/run.sock"
	// followAfter is how long a job runs before its log is followed. Quick and cached jobs thus start no
	// follower.
	followAfter = time.Second
)

// runPrefix starts the name of each attempt of this process. It separates their logs from those of other
// runs in the shared spool.
var runPrefix = rand.Text() + "-"

// liveLogs streams the logs of running jobs, because the engine returns an exec's output only when it
// ends. One extra container, the follower, reads the logs in the spool and sends them to a socket of this
// process. The jobs cannot use the socket themselves, since it would become part of their cache keys.
type liveLogs struct {
	mu       sync.Mutex
	logs     map[string]*liveLog
	listener net.Listener
	conn     net.Conn
	closed   bool
}

// liveLog is the log of one attempt.
type liveLog struct {
	all   *liveLogs
	name  string
	timer *time.Timer

	mu      sync.Mutex
	to      io.Writer
	written int64
}

func (l *liveLogs) newName() string { return runPrefix + rand.Text() }

// follow passes an attempt's log to a writer, which may be nil. The follower runs in the given container.
func (l *liveLogs) follow(r *Runner, container *dagger.Container, attempt string, to io.Writer) *liveLog {
	if to == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.logs == nil {
		l.logs = map[string]*liveLog{}
	}
	l.logs[attempt] = &liveLog{all: l, name: attempt, to: to, timer: time.AfterFunc(followAfter, func() { l.runFollower(r, container) })}
	return l.logs[attempt]
}

// runFollower runs the follower until the run ends, unless one is running already. If it fails, the logs
// of the running jobs arrive when they end, and the next job starts a new follower.
func (l *liveLogs) runFollower(r *Runner, container *dagger.Container) {
	socket := filepath.Join(r.Scratch, "logs.sock")
	l.mu.Lock()
	var listener net.Listener
	if l.listener == nil && !l.closed {
		listener, _ = net.Listen("unix", socket)
		l.listener = listener
	}
	l.mu.Unlock()
	if listener == nil {
		return
	}
	go l.receive(listener)
	c := r.connection
	_, _ = container.WithUnixSocket(socketPath, c.Host().UnixSocket(socket)).
		WithEnvVariable(neverCachedVariable, rand.Text()).
		WithExec([]string{agentPath, job.CommandFollow, spoolPath, runPrefix, socketPath}).Sync(c.newest.Load().alive)
	l.mu.Lock()
	defer l.mu.Unlock()
	listener.Close()
	// Forget the running jobs, because a new follower would send their logs again from the start.
	l.listener, l.logs = nil, nil
}

func (l *liveLogs) receive(listener net.Listener) {
	conn, err := listener.Accept()
	if err != nil {
		return
	}
	defer conn.Close()
	l.mu.Lock()
	l.conn = conn
	l.mu.Unlock()
	for chunks := json.NewDecoder(conn); ; {
		var chunk job.LogChunk
		if chunks.Decode(&chunk) != nil {
			return
		}
		l.mu.Lock()
		log := l.logs[chunk.Attempt]
		l.mu.Unlock()
		if log != nil {
			log.write(chunk.Text)
		}
	}
}

func (l *liveLogs) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.listener != nil {
		l.listener.Close()
	}
	if l.conn != nil {
		l.conn.Close()
	}
}

func (l *liveLog) write(text []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.to.Write(text)
	l.written += int64(len(text))
}

// finish stops following, and writes the part of the finished log file that has not been streamed yet.
func (l *liveLog) finish(logFile string) {
	if l == nil {
		return
	}
	l.timer.Stop()
	l.all.mu.Lock()
	delete(l.all.logs, l.name)
	l.all.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if file, err := os.Open(logFile); err == nil {
		if _, err := file.Seek(l.written, io.SeekStart); err == nil {
			_, _ = io.Copy(l.to, file)
		}
		file.Close()
	}
	l.to = io.Discard
}
