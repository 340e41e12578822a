package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"dagger.io/dagger"
	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

const (
	// reconnectFor is how long to keep trying to reconnect to an engine.
	reconnectFor = 10 * time.Second
	// maxDrops is how many times one job is restarted after a dropped connection.
	maxDrops = 3
)

var tracer = otel.Tracer("gfxmatrix")

var (
	errGone    = runner.Unusable("the Dagger engine went away: start it again, then go on with --rerun-failed")
	errDropped = runner.Unusable("the connection to the Dagger engine keeps dropping: look at the engine's log and the network, " +
		"then go on with --rerun-failed")
)

// connection is a client of an engine that survives reconnecting. Its requests go to the newest session.
type connection struct {
	*dagger.Client
	newest atomic.Pointer[session]

	// mu is held while a session is replaced.
	mu   sync.Mutex
	gone bool
}

// route implements the SDK's EngineConn by forwarding to the newest session.
type route struct{ newest *atomic.Pointer[session] }

func (r route) Do(request *http.Request) (*http.Response, error) {
	return r.newest.Load().link.Do(request)
}
func (r route) Host() string { return r.newest.Load().link.Host() }
func (route) Close() error   { return nil }

func connect(ctx context.Context) (*connection, error) {
	s, err := openSession(ctx)
	if err != nil {
		return nil, err
	}
	c := &connection{}
	c.newest.Store(s)
	c.Client, err = dagger.Connect(ctx, dagger.WithConn(route{&c.newest}))
	return c, err
}

// liveSession returns the newest session, and reconnects first if that has ended.
func (c *connection) liveSession(ctx context.Context) (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.newest.Load()
	switch {
	case last.alive.Err() == nil:
		return last, nil
	case c.gone:
		return nil, errGone
	}
	last.close()
	s, err := backoff.Retry(ctx, func() (*session, error) {
		s, err := openSession(ctx)
		// Under `dagger call` the session is the caller's, so connecting succeeds even if it is dead.
		if err == nil && !s.works() {
			s.close()
			err = errGone
		}
		return s, err
	}, backoff.WithMaxElapsedTime(reconnectFor))
	if c.gone = err != nil; c.gone {
		return nil, cmp.Or(ctx.Err(), error(errGone))
	}
	c.newest.Store(s)
	return s, nil
}

// withReconnect calls work, and calls it again in a new session if the connection drops. Work must not use
// objects from an earlier session.
func (c *connection) withReconnect(ctx context.Context, work func(*session) error) error {
	for range 1 + maxDrops {
		s, err := c.liveSession(ctx)
		if err != nil {
			return err
		}
		if err := work(s); err == nil || ctx.Err() != nil || s.alive.Err() == nil {
			return err
		}
	}
	return errDropped
}

// do runs requests to the engine, cancels them if the session ends, and rewrites their error so that it
// can be diagnosed. Under `dagger call` they appear as one line with this title.
func (c *connection) do(ctx context.Context, title string, requests func(context.Context) error) error {
	s := c.newest.Load()
	bounded, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.alive, cancel)()
	bounded, span := tracer.Start(bounded, title, trace.WithAttributes(attribute.Bool("dagger.io/ui.encapsulate", true)))
	defer span.End()
	err := requests(bounded)
	if err != nil && ctx.Err() == nil && !s.works() {
		return errGone
	}
	if failed, is := errors.AsType[*dagger.ExecError](err); is {
		// The error's own message quotes the command line, which would mislead the diagnosis.
		return fmt.Errorf("a command in the container exited with %d\n%s\n%s", failed.ExitCode, failed.Stdout, failed.Stderr)
	}
	return err
}

func (c *connection) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.gone {
		c.gone = true
		c.newest.Load().close()
	}
}
