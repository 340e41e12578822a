package e2e_test

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

// flakyRelay passes connections on to the engine. After drop it goes on taking new ones.
func flakyRelay(t *testing.T) (address string, drop func()) {
	t.Helper()
	socket := engineSocket(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var open sync.Map
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			engine, err := net.Dial("unix", socket)
			if err != nil {
				return
			}
			open.Store(client, engine)
			for _, ends := range [][2]net.Conn{{client, engine}, {engine, client}} {
				go func() {
					_, _ = io.Copy(ends[0], ends[1])
					ends[0].Close()
				}()
			}
		}
	}()
	drop = func() {
		for client := range open.Range {
			client.(net.Conn).Close()
		}
	}
	t.Cleanup(func() { listener.Close(); drop() })
	return "tcp://" + listener.Addr().String(), drop
}

func TestRunGoesOnAfterADroppedConnection(t *testing.T) {
	engineTest(t)
	address, drop := flakyRelay(t)
	p := newProject(t, oneImage+noKernels+`jobs: 1
secrets: TOKEN
setup-files: unique
setup: cat /proc/sys/kernel/random/uuid unique >/usr/local/from-setup
axes: {part: [before, during, after]}
build: cat /usr/local/from-setup; echo " $TOKEN in $MATRIX_PART"; [ $MATRIX_PART != during ] || sleep 5
`, nil)
	p.env = []string{"_EXPERIMENTAL_DAGGER_RUNNER_HOST=" + address, "TOKEN=a-secret"}
	r := p.start("run", "--verbose", "--cache-dir", t.TempDir())
	r.waitForText("in during")
	drop()
	o := r.finish(0)
	fromSetup, _, _ := strings.Cut(o.read(o.Cells[0].Log), " *** in")
	for _, cell := range o.Cells {
		wantIn(t, o.read(cell.Log), fromSetup+" *** in "+cell.Axes["part"])
	}
	wantIn(t, strings.Join(o.Cells[1].Notes, "\n"), "dropped")
	wantEqual(t, "complaints about the cache", strings.Count(o.printed, "compiler cache:"), 0)
}
