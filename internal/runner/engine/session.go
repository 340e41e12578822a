package engine

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"time"

	"dagger.io/dagger"
	"dagger.io/dagger/engineconn"
)

const (
	// An engine under full load answers slowly, so only a long silence means that it is gone.
	pingEvery, pingTimeout = 2 * time.Second, 2 * time.Minute
	closeTimeout           = 3 * time.Second
)

// session is one connection to an engine. Containers and directories that were made in it are valid only
// in it.
type session struct {
	link   engineconn.EngineConn
	client *dagger.Client
	// alive ends when the link is found to be broken, or is closed.
	alive context.Context
	end   context.CancelFunc
}

func openSession(ctx context.Context) (*session, error) {
	config, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{}
	s.alive, s.end = context.WithCancel(context.WithoutCancel(ctx))
	// The SDK does not return while its CLI is still starting an engine, whatever the context says.
	connected := make(chan error, 1)
	go func() {
		var err error
		if s.link, err = engineconn.Get(s.alive, config); err == nil {
			s.client, err = dagger.Connect(s.alive, dagger.WithConn(s.link))
		}
		connected <- err
	}()
	select {
	case <-ctx.Done():
		s.end()
		killSession()
		return nil, ctx.Err()
	case err := <-connected:
		if err != nil {
			s.end()
			return nil, explainConnectError(err)
		}
	}
	go s.watch()
	return s, nil
}

// watch pings the engine, and ends the session when it stops answering. A request could otherwise wait for
// ever.
func (s *session) watch() {
	for s.answers(s.version) {
		time.Sleep(pingEvery)
	}
}

func (s *session) version(ctx context.Context) (string, error) { return s.client.Version(ctx) }

// works reports whether the engine answers, and can call back to this machine. Calling back uses a second
// connection, which can drop on its own.
func (s *session) works() bool {
	return s.answers(func(ctx context.Context) (string, error) {
		return s.client.Host().FindUp(ctx, ".", dagger.HostFindUpOpts{NoCache: true})
	})
}

// answers reports whether a request succeeds in time, and ends the session if it does not.
func (s *session) answers(question func(context.Context) (string, error)) bool {
	ctx, cancel := context.WithTimeout(s.alive, pingTimeout)
	defer cancel()
	if _, err := question(ctx); err != nil {
		s.end()
	}
	return s.alive.Err() == nil
}

func (s *session) close() {
	closed := make(chan error, 1)
	go func() { closed <- s.link.Close() }()
	select {
	case <-closed: // The session is no longer needed, so an error does not matter.
	case <-time.After(closeTimeout):
		killSession()
	}
	s.end()
}

// killSession kills the `dagger session` child process, which would outlive a dead engine by minutes. It
// is found by its arguments because the SDK does not expose its process id.
func killSession() {
	_ = exec.Command("pkill", "-KILL", "-P", strconv.Itoa(os.Getpid()), "-f", " session --label ").Run() // It may be gone already.
}
