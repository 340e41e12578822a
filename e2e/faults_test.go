package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// longSleep is a command that no other process has. It outlasts the tests, so none passes by waiting for its end.
func longSleep() string { return fmt.Sprintf("sleep 4000.%d", rand.Int32()) }

func wantEnded(t *testing.T, command string) {
	t.Helper()
	eventually(t, "the end of "+command, func() bool { return !isRunning(command) })
}

func TestStepsThatMisbehave(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		sleep := longSleep()
		o := newProject(t, config+"timeout: 4s\naxes: {does: [hang, segfault, kill, stdin, background, daemon, pipe]}\n"+
			strings.ReplaceAll(`build: |
  echo so far
  case $MATRIX_DOES in
  hang) setsid SLEEP & trap '' TERM; SLEEP ;;
  segfault) kill -SEGV $$ ;;
  kill) kill -TERM 0 ;;
  stdin) cat ;;
  background) SLEEP & ;;
  daemon) setsid SLEEP & ;;
  pipe) false | cat; echo unreached ;;
  esac
`, "SLEEP", sleep), nil).run(1)
		states := map[string]results.Status{}
		for _, cell := range o.Cells {
			states[cell.Axes["does"]] = cell.Status
			wantIn(t, o.read(cell.Log), "so far")
			wantEqual(t, "attempts of "+cell.ID, len(cell.Attempts), 1)
		}
		wantEqual(t, "statuses", states, map[string]results.Status{
			"hang": "fail", "segfault": "fail", "kill": "fail", "stdin": "pass", "background": "pass", "daemon": "pass", "pipe": "fail",
		})
		wantEqual(t, "cause", o.Cells[0].Cause, results.Timeout)
		wantEnded(t, sleep)
	})
}

// stuckProject has a cell that passes, and then one that runs until the secret $MENDED is not empty.
func stuckProject(t *testing.T, config string) (p *project, sleep string) {
	t.Helper()
	sleep = longSleep()
	p = newProject(t, config+"jobs: 1\nsecrets: MENDED\naxes: {part: [quick, stuck]}\nbuild: '[ $MATRIX_PART = quick ] || [ \"$MENDED\" ] || "+sleep+"'", nil)
	p.env = []string{"TMPDIR=" + t.TempDir(), "MENDED="}
	return p, sleep
}

func startStuck(t *testing.T, p *project, sleep string) *running {
	t.Helper()
	r := p.start("run")
	r.waitForText("part-quick  pass")
	eventually(t, "the second cell", func() bool { return isRunning(sleep) })
	return r
}

func statuses(o outcome) []results.Status {
	var list []results.Status
	for _, cell := range o.Cells {
		list = append(list, cell.Status)
	}
	return list
}

func TestInterrupt(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			p, sleep := stuckProject(t, config)
			r := startStuck(t, p, sleep)
			target := r.process.Process.Pid
			if signal == syscall.SIGINT {
				target = -target // A terminal signals the whole group.
			}
			must(t, syscall.Kill(target, signal))
			wantEqual(t, signal.String(), statuses(r.finish(130)), []results.Status{"pass", "skipped"})
			wantEnded(t, sleep)
			wantEqual(t, "temporary files", p.shell(`ls -A "$TMPDIR"`), "")
		}
	})
}

func TestMergeEndsOnASignal(t *testing.T) {
	t.Parallel()
	p := newProject(t, "", nil)
	// The shard's results never end, so the merge is still at work when the signal comes.
	p.shell("mkdir shard; mkfifo shard/results.json")
	merge := p.command("gfxmatrix", "merge", "shard")
	must(t, merge.Start())
	pipe, err := os.OpenFile(p.path("shard/results.json"), os.O_WRONLY, 0)
	must(t, err)
	defer pipe.Close()
	must(t, merge.Process.Signal(syscall.SIGTERM))
	_ = merge.Wait() // The exit code is checked next.
	wantEqual(t, "exit code", merge.ProcessState.ExitCode(), 130)
}

func TestRerunGoesOnAfterAKill(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		p, sleep := stuckProject(t, config)
		r := startStuck(t, p, sleep)
		wantIn(t, p.exec(2, "gfxmatrix", "run"), "another run is writing")
		must(t, r.process.Process.Kill())
		killed := r.finish(-1)
		wantEqual(t, "after the kill", statuses(killed), []results.Status{"pass", "skipped"})
		wantEnded(t, sleep)

		p.env = append(p.env, "MENDED=for good")
		o := p.run(0, "--rerun-failed")
		wantEqual(t, "after the rerun", statuses(o), []results.Status{"pass", "pass"})
		wantEqual(t, "the finished cell", o.Cells[0].Attempts, killed.Cells[0].Attempts)
		o.read(o.Cells[0].Log)
	})
}

func engineSocket(t *testing.T) string {
	t.Helper()
	socket, local := strings.CutPrefix(os.Getenv("_EXPERIMENTAL_DAGGER_RUNNER_HOST"), "unix://")
	if !local {
		t.Skip("needs an engine at a unix:// address")
	}
	return socket
}

// The relay also makes this a run on a remote engine, by its address.
func TestEngineGoesAway(t *testing.T) {
	engineTest(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	cut := relay(t, listener, engineSocket(t))
	p, sleep := stuckProject(t, oneImage+noKernels)
	p.env = append(p.env, "_EXPERIMENTAL_DAGGER_RUNNER_HOST=tcp://"+listener.Addr().String())
	r := startStuck(t, p, sleep)
	cut()
	o := r.finish(3).want(grid{"6.2_gfx90a_part-quick": "pass", "6.2_gfx90a_part-stuck": "error toolchain"})
	wantIn(t, o.Cells[1].Evidence, "engine went away")
}

func TestNoEngineAndNoHipcc(t *testing.T) {
	t.Parallel()
	p := newProject(t, oneImage+"build: 'true'", nil)
	p.env = []string{"_EXPERIMENTAL_DAGGER_RUNNER_HOST=unix://" + p.path("absent"), "DAGGER_SESSION_PORT="}
	wantIn(t, p.run(3).only("error toolchain").Evidence, "no Dagger engine answers", "start it")
	wantIn(t, p.exec(3, "gfxmatrix", "doctor"), "problem", "no Dagger engine answers", "GB free")

	p.configure(scriptedRow(t, nil) + oneTarget + noKernels + "build: 'true'")
	p.run(0).only("pass")
	p.exec(0, "gfxmatrix", "doctor")

	p.shell(`mkdir tools; IFS=:; for dir in /usr/bin /bin; do ln -s $dir/* tools/ 2>/dev/null || true; done; rm -f tools/hipcc tools/clang*`)
	p.env = append(p.env, "PATH="+p.path("tools"))
	wantIn(t, p.run(3, "--rocm", "host").only("error toolchain").Evidence, "no hipcc on PATH: install")
}

func TestVastLog(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		p := newProject(t, config+`build: |
  flood() { head -c 500000000 < <(yes 'a line that says nothing, and goes on saying it for quite a while'); echo; }
  echo the start; flood; echo 'main.cpp:3:1: error: the evidence'; flood; echo the end; false
`, nil)
		p.program = withoutRaceDetector
		r := p.start("run")
		o := r.finish(1)
		log := o.read(o.only("fail compile-error").Log)
		wantIn(t, log, "the start", "error: the evidence", "the end", "bytes left out")
		if len(log) > 9<<20 {
			t.Errorf("the kept log has %d bytes", len(log))
		}
		// This is the peak of the largest process, the engine's client included.
		if kib := r.process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kib > 200_000 {
			t.Errorf("the run took %d KiB of memory", kib)
		}
	})
}

// smallDisk runs a script in which ./disk is a file system of the given size.
func smallDisk(t *testing.T, p *project, size, script string) {
	t.Helper()
	if p.command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", p.dir).Run() != nil {
		t.Skip("needs unshare, and the right to mount")
	}
	must(t, os.Mkdir(p.path("disk"), 0o755))
	p.exec(0, "unshare", "-rm", "bash", "-ec", "mount -t tmpfs -o size="+size+" tmpfs disk\n"+script)
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	config := scriptedRow(t, nil) + oneTarget + noKernels + "jobs: 1\nignore: disk\naxes: {size: [1, 9000000, 2]}\n" +
		"build: head -c $MATRIX_SIZE /dev/urandom >data\nartifacts: data\n"
	want := grid{"here_gfx90a_size-1": "pass", "here_gfx90a_size-9000000": "error disk-full", "here_gfx90a_size-2": "pass"}
	for name, script := range map[string]string{
		"in the build":     "TMPDIR=$PWD/disk gfxmatrix run --out kept || [ $? = 3 ]",
		"under the output": "gfxmatrix run --out disk || [ $? = 3 ]; cp -r disk kept",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, config, nil)
			smallDisk(t, p, "4m", script)
			p.results("kept").want(want)
		})
	}
	t.Run("to the last byte", func(t *testing.T) {
		p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels, nil)
		p.configure(p.read("gfxmatrix.yaml") + "build: echo filling; cat /dev/zero >" + filepath.Join(p.dir, "disk", "filler") + " || true\n")
		smallDisk(t, p, "1m", "gfxmatrix run --out disk || [ $? = 3 ]; cp -r disk kept")
		p.results("kept").only("error disk-full")
	})
}
