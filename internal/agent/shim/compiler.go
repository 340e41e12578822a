package shim

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/capture"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// keptOutput is how many bytes are recorded from the start of a command's output, and how many from its end.
const keptOutput = 64 << 10

// Compiler runs a compiler or a linker, and exits with its status. args are the real program's path, the
// name by which it was called, and its arguments. The path is empty when CMake calls the shim as its launcher.
func Compiler(args []string) error {
	if len(args) < 2 {
		return errors.New("no compiler was named")
	}
	program, args := args[0], args[1:]
	if program == "" {
		var err error
		if program, err = exec.LookPath(args[0]); err != nil {
			return err
		}
		if !isRealCompiler(program) {
			return become(program, args)
		}
	}
	if os.Getenv(nestedVariable) != "" {
		return become(program, args)
	}
	if handled, err := answerHipcc(program, args); handled {
		return err
	}
	settings, scratch, inCell := load()
	if !inCell {
		return become(program, args)
	}
	exit, err := runCompiler(program, args, settings, scratch)
	if err != nil || !exit.Failed() {
		return err
	}
	return endAs(exit)
}

// runCompiler runs one command of a cell, through the cache if there is one, and records it. A failure of
// the command is returned as its exit status, not as an error.
func runCompiler(program string, args []string, settings Settings, scratch string) (job.Exit, error) {
	stopClangLog(scratch)
	for i, arg := range args {
		args[i] = withoutMirrors(arg, settings.Row)
	}
	args = settings.withTarget(args, askedForGPU(scratch))
	dir, _ := os.Getwd() // A build may have removed it.
	line, started := cmdline.Parse(args, dir), time.Now()

	output := &outputCopy{realName: []byte(program), name: []byte(strings.TrimSuffix(program, realSuffix))}
	command := newCommand(program, args)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, output
	if wantsFacts(&line, dir) {
		settings.Cache.Analyzer = settings.Analyzer
	}
	var units []facts.Unit
	var err error
	if (settings.Cache.Dir != "" || settings.Cache.Analyzer != "") && kindOf(args[0], compilers) != "" {
		units, err = cache.Run(settings.Cache, command)
	} else {
		err = command.Run()
	}
	var exit job.Exit
	if ended, failed := errors.AsType[*exec.ExitError](err); failed {
		exit = ExitOf(ended.ProcessState)
	} else if err != nil {
		return exit, err
	}
	if isRecorded(&line, dir, exit) {
		args[0], _ = filepath.Abs(args[0])
		record := newRecord(&line, job.Command{Args: args, Dir: dir, Output: output.text(), OutputCut: output.cut, Exit: exit})
		name := fmt.Sprintf("%d-%d", started.UnixNano(), os.Getpid())
		if exit.Failed() && capture.Save(record, newCommand(program, args), filepath.Join(settings.Crashes, name)) {
			record.Crash = name
		}
		if record.Counts() && settings.DeviceCode != "" {
			saveDeviceCode(&record, &line, started, settings.DeviceCode)
		}
		if record.Counts() && settings.Cache.Analyzer != "" {
			addFacts(&record, &line, units, settings.Cache.Source)
		}
		appendRecord(scratch, record)
	}
	return exit, nil
}

func newCommand(program string, args []string) *exec.Cmd {
	return &exec.Cmd{Path: pathByName(program, args[0]), Args: slices.Clone(args), Env: append(os.Environ(), nestedVariable+"=1"), SysProcAttr: dieWithParent()}
}

// become replaces this process with a program. It returns only if the program could not be started.
func become(program string, args []string) error {
	return fmt.Errorf("run %s: %w", program, syscall.Exec(pathByName(program, args[0]), args, os.Environ()))
}

// endAs ends this process with a compiler's exit status or signal. It becomes a shell to raise the signal,
// since Go's runtime would catch it.
func endAs(exit job.Exit) error {
	if exit.Signal != 0 {
		return become("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(exit.Signal) + " $$; exit " + strconv.Itoa(exit.Code)})
	}
	os.Exit(exit.Code)
	return nil
}

// ExitOf says how a process ended.
func ExitOf(state *os.ProcessState) job.Exit {
	if status, known := state.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return job.Exit{Code: 128 + int(status.Signal()), Signal: int(status.Signal())}
	}
	return job.Exit{Code: state.ExitCode()}
}

// outputCopy passes a compiler's messages on, and keeps their start and their end. It removes realSuffix
// from the compiler's name in them.
type outputCopy struct {
	realName, name []byte
	start, end     []byte
	cut            bool
}

func (o *outputCopy) Write(text []byte) (int, error) {
	renamed := bytes.ReplaceAll(text, o.realName, o.name)
	_, _ = os.Stderr.Write(renamed) // Like a compiler, the shim ignores a closed stream.
	room := min(keptOutput-len(o.start), len(renamed))
	o.start, o.end = append(o.start, renamed[:room]...), append(o.end, renamed[room:]...)
	if len(o.end) > 2*keptOutput {
		o.end, o.cut = slices.Clone(o.end[len(o.end)-keptOutput:]), true
	}
	return len(text), nil
}

func (o *outputCopy) text() string {
	if !o.cut {
		return string(o.start) + string(o.end)
	}
	start := o.start[:bytes.LastIndexByte(o.start, '\n')+1]
	return string(start) + string(o.end[bytes.IndexByte(o.end, '\n')+1:])
}
