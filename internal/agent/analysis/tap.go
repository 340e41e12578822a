package analysis

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// banner starts the line that LLVM prints before a module.
const banner = "*** IR Dump "

// Tap has a job print its IR as a by-product, so that the checks need no compile of their own.
type Tap struct {
	job    Job
	cmd    *exec.Cmd
	stderr io.Writer
	// The IR goes to a file in folder, or else to a pipe, of which printed gets the content.
	folder  string
	pipe    *os.File
	printed chan string
}

// NewTap changes a command that has not started yet, and keeps its own files in scratch. It returns nil,
// and leaves the command alone, unless that compiles a half of a HIP source. Call Close when it has ended.
func NewTap(cmd *exec.Cmd, scratch string) *Tap {
	t := &Tap{job: cmd.Args, cmd: cmd, stderr: cmd.Stderr}
	if !t.job.IsHalf() || t.job.printsIR() {
		return nil
	}
	option, toFolder := t.job.printOption()
	options := []string{"-mllvm", option}
	var err error
	if toFolder {
		t.folder, err = os.MkdirTemp(scratch, "ir")
		options = append(options, "-mllvm", "-ir-dump-directory="+t.folder)
	} else {
		err = t.openPipe()
	}
	if err != nil {
		return nil
	}
	cmd.Args = slices.Concat(cmd.Args, options)
	return t
}

// openPipe reads the job's standard error at intervals. LLVM writes there a few bytes at a time, and a
// reader that woke for each write would cost more than the printing. For the same reason the pipe is not
// one of os.Pipe's, which Go's runtime watches.
func (t *Tap) openPipe() error {
	const interval, pipeSize = 2 * time.Millisecond, 64 << 10
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	t.pipe, t.printed = os.NewFile(uintptr(ends[1]), "pipe"), make(chan string, 1)
	t.cmd.Stderr = t.pipe
	go func() {
		reader := os.NewFile(uintptr(ends[0]), "pipe")
		defer reader.Close()
		var text strings.Builder
		buffer := make([]byte, pipeSize)
		for {
			length, err := reader.Read(buffer)
			if text.Write(buffer[:length]); err != nil {
				t.printed <- text.String()
				return
			}
			if length < pipeSize/2 {
				time.Sleep(interval)
			}
		}
	}()
	return nil
}

// Close passes on what the job printed besides its IR. If the job succeeded, it returns the facts of that half.
func (t *Tap) Close(succeeded bool) []facts.Unit {
	text := t.takeIR()
	if !succeeded {
		return nil
	}
	unit, err := t.read(text)
	if err != nil {
		unit = facts.Unit{Unread: err.Error()}
	}
	return []facts.Unit{unit}
}

func (t *Tap) takeIR() string {
	if t.pipe != nil {
		_ = t.pipe.Close()
		text, messages := cutIR(<-t.printed)
		_, _ = io.WriteString(t.stderr, messages) // It is a buffer.
		return text
	}
	defer os.RemoveAll(t.folder)
	files, _ := os.ReadDir(t.folder)
	if len(files) == 0 {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(t.folder, files[len(files)-1].Name())) // No text is reported as no IR.
	return string(text)
}

// cutIR splits a compiler's standard error into the last module that it printed, and its messages.
func cutIR(stderr string) (module, messages string) {
	var rest strings.Builder
	for {
		at := strings.Index(stderr, banner)
		if at < 0 {
			return module, rest.String() + stderr
		}
		_, after, _ := strings.Cut(stderr[at:], "\n")
		if !strings.HasPrefix(after, "; ModuleID = ") {
			// A message quotes a line of the source that has these words.
			rest.WriteString(stderr[:at+len(banner)])
			stderr = stderr[at+len(banner):]
			continue
		}
		rest.WriteString(strings.TrimSuffix(stderr[:at], "; "))
		length := ir.Length(after)
		module, stderr = after[:length], after[length:]
	}
}

// read never panics, since a fault in a check must not break a build.
func (t *Tap) read(text string) (unit facts.Unit, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in gfxmatrix: %v", fault)
		}
	}()
	module := ir.Parse(text)
	if module.Triple() == "" {
		return unit, errors.New("the compiler printed no IR")
	}
	optimized := module
	if !t.job.optimizes() {
		if optimized, err = t.optimize(module); err != nil {
			return unit, err
		}
	}
	return readHalf(module, optimized)
}

func readHalf(module, optimized *ir.Module) (unit facts.Unit, err error) {
	if !strings.HasPrefix(module.Triple(), "amdgcn-") {
		unit.Host, err = readHost(module, optimized)
		return unit, err
	}
	device, err := readDevice(module, optimized)
	if err == nil && len(device.Kernels) > 0 {
		unit.Devices = []facts.Device{*device}
	}
	return unit, err
}

// optimize runs the optimizer on the functions that the checks look into. At -O0 every value goes through
// memory and every shuffle is a call, which hides all that the checks look for.
func (t *Tap) optimize(module *ir.Module) (*ir.Module, error) {
	args := []string{t.job[0], "-cc1", "-triple", module.Triple(), "-O1", "-w", "-emit-llvm", "-o", "-", "-x", "ir", "-"}
	functions := launchingFunctions(module)
	if t.job.IsDevice() {
		args, functions = append(args, "-target-cpu", t.job.value("-target-cpu")), waveFunctions(module, t.job.hasLines())
	}
	if len(functions) == 0 {
		return ir.New(nil), nil
	}
	var stdout strings.Builder
	var stderr bytes.Buffer
	optimizer := &exec.Cmd{
		Path: t.cmd.Path, Args: args, Env: t.cmd.Env, SysProcAttr: t.cmd.SysProcAttr, Stdout: &stdout, Stderr: &stderr,
		Stdin: strings.NewReader(optimizable(module, functions, t.job.hasLines()).String()),
	}
	if err := optimizer.Run(); err != nil {
		message, _, _ := strings.Cut(stderr.String(), "\n")
		return nil, fmt.Errorf("the compiler could not optimize its own IR: %w: %.200s", err, message)
	}
	return ir.Parse(stdout.String()), nil
}
