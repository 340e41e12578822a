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
	// followAfter spares a run whose jobs are all quick or cached the cost of following them.
	followAfter = time.Second
)

// runPrefix starts the name of each attempt of this process, which tells its logs in the spool from
// those of other runs.
var runPrefix = rand.Text() + "-"

// liveLogs brings the logs of running jobs out of the engine, which gives an exec's output only when
// it has ended. One more container follows them in the spool, and sends them to a socket of ours. The
// jobs themselves cannot use that socket, since it would become part of their cache keys.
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

// runFollower returns at once if a follower is running. Should it fail, logs arrive when their jobs end,
// and the next job tries again.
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
	// A new follower would send the logs of running jobs from their start.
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

// finish passes on the rest of the log, from the file in which the job left all of it.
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
