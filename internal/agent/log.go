package agent

import (
	"fmt"
	"io"
	"os"
)

// stepLog is a job's log. Writing to it never fails, so that a full disk does not block a step. The first
// error is kept in err.
type stepLog struct {
	file *os.File
	echo bool
	size int64
	err  error
}

// openLog appends to an existing log, since gpu-test continues that of the build.
func openLog(name string, echo bool) (*stepLog, error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	return &stepLog{file: file, echo: echo, size: size}, err
}

func (l *stepLog) Write(text []byte) (int, error) {
	if l.err == nil {
		var n int
		n, l.err = l.file.Write(text)
		l.size += int64(n)
	}
	if l.echo {
		_, _ = os.Stdout.Write(text) // The log file is what counts.
	}
	return len(text), nil
}

// say adds a message from gfxmatrix itself.
func (l *stepLog) say(text string) { fmt.Fprintln(l, "gfxmatrix:", text) }

func (l *stepLog) close() { l.file.Close() }
