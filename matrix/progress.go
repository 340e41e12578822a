package matrix

import (
	"io"
	"regexp"
)

// lookBack bounds how much of each piece of a log is searched for progress.
const lookBack = 2 << 10

// progressMark finds ninja's count, the percentage of CMake's Makefiles, and the package that apt is at.
var progressMark = regexp.MustCompile(`(?m)^(?:\[(\d+/\d+)\] |\[ *(\d+%)\] |Get:\d+ \S+ \S+ (?:amd64 )?([a-z][\w.+-]+) |(?:Unpacking|Setting up) ([\w.+-]+))`)

// liveLog passes a running job's log to the Recorder, and tells of the progress that it shows.
type liveLog struct {
	follower io.WriteCloser
	progress func(mark string)
}

// followLog is for the log of a cell, or of a row, with this id.
func (r *run) followLog(id, name string, progress func(mark string)) *liveLog {
	return &liveLog{follower: r.Recorder.FollowLog(id, name), progress: progress}
}

func (l *liveLog) Write(text []byte) (int, error) {
	if marks := progressMark.FindAllSubmatch(text[max(0, len(text)-lookBack):], -1); marks != nil {
		for _, mark := range marks[len(marks)-1][1:] {
			if mark != nil {
				l.progress(string(mark))
			}
		}
	}
	_, _ = l.follower.Write(text) // The whole log is saved when the job ends.
	return len(text), nil
}

func (l *liveLog) close() { l.follower.Close() }
