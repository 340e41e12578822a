package matrix

import (
	"cmp"
	"io"
	"regexp"
	"strconv"
)

// lookBack bounds how much of each piece of a log is searched for progress.
const lookBack = 2 << 10

// progressMark finds ninja's count, the percentage of CMake's Makefiles, and the package that apt is at.
var progressMark = regexp.MustCompile(`(?m)^(?:\[((\d+)/(\d+))\] |\[ *((\d+)%)\] |Get:\d+ \S+ \S+ (?:amd64 )?([a-z][\w.+-]+) |(?:Unpacking|Setting up) ([\w.+-]+))`)

// progress is how far a job has come, as its log shows it.
type progress struct {
	// text is a count, a percentage or the name of a package.
	text string
	// done and total are 0 if the log gives no numbers.
	done, total int
}

// liveLog passes a running job's log to the Recorder, and reports the progress marks in it.
type liveLog struct {
	follower io.WriteCloser
	report   func(progress)
}

// followLog starts following the log of the cell or the row with this id.
func (r *runState) followLog(id, name string, report func(progress)) *liveLog {
	return &liveLog{follower: r.Recorder.FollowLog(id, name), report: report}
}

func (l *liveLog) Write(text []byte) (int, error) {
	if marks := progressMark.FindAllStringSubmatch(string(text[max(0, len(text)-lookBack):]), -1); marks != nil {
		m := marks[len(marks)-1]
		p := progress{text: cmp.Or(m[1], m[4], m[6], m[7])}
		p.done, _ = strconv.Atoi(cmp.Or(m[2], m[5]))
		if p.total, _ = strconv.Atoi(m[3]); m[5] != "" {
			p.total = 100
		}
		l.report(p)
	}
	_, _ = l.follower.Write(text) // The whole log is saved when the job ends.
	return len(text), nil
}

func (l *liveLog) close() { l.follower.Close() }
