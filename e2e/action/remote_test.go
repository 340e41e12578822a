package action_test

import (
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

func TestARemoteEngineByItsAddress(t *testing.T) {
	r := newRepository(t, project(".", "gfx: [gfx90a]"))
	socket, local := strings.CutPrefix(os.Getenv("_EXPERIMENTAL_DAGGER_RUNNER_HOST"), "unix://")
	if !local {
		t.Skip("_EXPERIMENTAL_DAGGER_RUNNER_HOST does not name an engine's socket")
	}
	port, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer port.Close()
	var connections atomic.Int32
	go func() {
		for client, err := port.Accept(); err == nil; client, err = port.Accept() {
			connections.Add(1)
			go forward(client, socket)
		}
	}()

	run := r.push(defaultBranch, "remote.yml", "--var=ENGINE=tcp://"+port.Addr().String())
	same(t, "passed", run.passed, true)
	same(t, "cells", run.cells(run.firstArtifact()), []string{"gfx90a pass"})
	// The first connection only asks whether anything listens.
	same(t, "the build went through the address", connections.Load() > 1, true)
}

// forward leaves it to the client to complain of a broken connection.
func forward(client net.Conn, socket string) {
	defer client.Close()
	engine, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(engine, client)
		engine.Close()
	}()
	_, _ = io.Copy(client, engine)
}
