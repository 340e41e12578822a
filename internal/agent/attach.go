package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// Linux's requests to unlock a pseudo-terminal and to tell its number.
const (
	ioctlUnlockPTY = 0x40045431
	ioctlPTYNumber = 0x80045430
)

// frameWriter sends what is written to it in frames.
type frameWriter func(text []byte) error

func (send frameWriter) Write(text []byte) (int, error) { return len(text), send(text) }

// attach runs a command, and connects its input and output to the user's terminal through a socket. The
// engine's own terminal cannot be used: it works only in Dagger's CLI, and returns no exit status.
func attach(socket string, args []string) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	var sending sync.Mutex
	send := func(frame job.Frame) error {
		sending.Lock()
		defer sending.Unlock()
		return json.NewEncoder(conn).Encode(frame)
	}
	frames := json.NewDecoder(conn)
	var first job.Frame
	if err := frames.Decode(&first); err != nil {
		return err
	}

	command := exec.Command(args[0], args[1:]...)
	stdout := frameWriter(func(text []byte) error { return send(job.Frame{Stdout: text}) })
	if first.Window != nil {
		err = runInTerminal(command, *first.Window, frames, stdout)
	} else {
		command.Stdout, command.Stderr = stdout, frameWriter(func(text []byte) error { return send(job.Frame{Stderr: text}) })
		err = runWithPipes(command, frames)
	}
	if command.ProcessState == nil {
		return err
	}
	exit := shim.ExitOf(command.ProcessState)
	return send(job.Frame{Exit: &exit})
}

func runWithPipes(command *exec.Cmd, frames *json.Decoder) error {
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	go receive(frames, func(frame job.Frame) {
		if _, err := input.Write(frame.Stdin); err != nil || frame.StdinClosed {
			input.Close()
		}
	})
	command.WaitDelay = daemonGrace
	return command.Run()
}

func runInTerminal(command *exec.Cmd, window job.Window, frames *json.Decoder, output io.Writer) error {
	control, terminal, err := openTerminal()
	if err != nil {
		return err
	}
	defer control.Close()
	command.Stdin, command.Stdout, command.Stderr = terminal, terminal, terminal
	command.Env = append(os.Environ(), "TERM="+window.Term)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := errors.Join(resize(control, window), command.Start(), terminal.Close()); err != nil {
		return err
	}
	go receive(frames, func(frame job.Frame) {
		_, _ = control.Write(frame.Stdin) // The command may have ended.
		if frame.Window != nil {
			_ = resize(control, *frame.Window)
		}
	})
	shown := make(chan struct{})
	go func() {
		_, _ = io.Copy(output, control) // Reading fails once every process has closed the terminal.
		close(shown)
	}()
	err = command.Wait()
	select {
	case <-shown:
	case <-time.After(daemonGrace):
	}
	return err
}

// receive handles each frame from the user. When they disconnect, it ends the agent and so the container.
func receive(frames *json.Decoder, handle func(job.Frame)) {
	for {
		var frame job.Frame
		if frames.Decode(&frame) != nil {
			os.Exit(0)
		}
		handle(frame)
	}
}

func openTerminal() (control, terminal *os.File, err error) {
	if control, err = os.OpenFile("/dev/ptmx", os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	var locked, number uint32
	if err := errors.Join(ioctl(control, ioctlUnlockPTY, unsafe.Pointer(&locked)), ioctl(control, ioctlPTYNumber, unsafe.Pointer(&number))); err != nil {
		return nil, nil, err
	}
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	return control, terminal, err
}

func resize(control *os.File, window job.Window) error {
	size := [4]uint16{window.Rows, window.Columns}
	return ioctl(control, syscall.TIOCSWINSZ, unsafe.Pointer(&size))
}

func ioctl(file *os.File, request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, file.Fd(), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
