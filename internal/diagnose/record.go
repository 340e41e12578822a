package diagnose

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Record lists every independent failure of a step that failed, first the one that decides. The list
// is never empty. log is that step's output alone. The only errors are those of reading it.
func Record(record job.StepRecord, log io.Reader, step Step, rules []config.LogRule) ([]Failure, error) {
	m := takeMatchers(rules)
	defer m.release()
	s := newScanner(m)
	s.recorded = newRecorded(m, record.Commands)
	if err := s.scan(log); err != nil {
		return nil, err
	}
	found := s.recorded.withHidden(s.finish(record.Exit.Code))
	record.OutOfMemory = record.OutOfMemory && (!record.SharedKillCount || showsKill(record, found))
	tested := step == Test || slices.ContainsFunc(found, func(f *candidate) bool { return f.byRunner })
	for _, f := range found {
		confirmed := f.is(results.OutOfMemory) && record.OutOfMemory || f.is(results.DiskFull) && record.DiskFull
		// On a host row some compilers run without a record, so their messages in the log are still trusted.
		trusted := f.byUserRule || f.command != nil || step == Toolchain || f.byCompiler && !tested
		if f.isShortage() && !confirmed && !trusted {
			f.demote()
		}
		if f.is(results.ConfigureError) && !f.byUserRule && compiledPattern(noHIPLanguage).MatchString(f.evidence) {
			f.identify()
			f.cause = results.Toolchain
		}
	}
	switch {
	case record.TimedOut:
		found = slices.DeleteFunc(found, func(f *candidate) bool {
			return f.is(results.Unknown, results.Network, results.OutOfMemory) || f.role == generic || f.is(results.RuntimeCrash) && !f.byRunner
		})
		found = slices.Insert(found, 0, s.cutOff(results.Timeout, "timeout"))
	case record.DiskFull:
		full := &candidate{cause: results.DiskFull, evidence: "the disk is full", excerpt: s.tail()}
		found = withShortage(found, full)
	case record.OutOfMemory, record.Exit.Code == killedStatus && !tested:
		killed := s.cutOff(results.OutOfMemory, killedSignature)
		found = withShortage(found, killed)
		for _, f := range found {
			if f.is(results.OutOfMemory) && !f.byUserRule && f.command == nil {
				f.signature, f.died = killedSignature, true
			}
		}
	}
	return m.conclude(found, step, record.Exit.Code), nil
}

// noHIPLanguage matches CMake's words for a row in which no project at all can enable the HIP language.
const noHIPLanguage = `CMakeDetermineHIPCompiler\.cmake.*(?:does not contain the HIP runtime CMake package|Failed to find ROCm root directory)`

// showsKill reports whether one of the step's own processes ended by SIGKILL. Where jobs share the
// kernel's count of kills, the count alone may be a neighbour's, and must not earn this step a retry.
func showsKill(record job.StepRecord, found []*candidate) bool {
	return record.Exit.Code == killedStatus ||
		slices.ContainsFunc(record.Commands, func(c job.Command) bool { return c.Exit.Code == killedStatus }) ||
		slices.ContainsFunc(found, func(f *candidate) bool { return f.is(results.OutOfMemory) && f.died })
}

// Command lists the failures of one compiler or linker command, first the one that decides. It lists
// none for a command that succeeded or was told to stop. Their Line and Offset are 0.
func Command(c *job.Command, rules []config.LogRule) []Failure {
	if !c.Exit.Failed() {
		return nil
	}
	m := takeMatchers(rules)
	defer m.release()
	f := readCommand(m, c)
	if f == nil {
		return nil
	}
	f.position = position{}
	return m.conclude([]*candidate{f}, Build, c.Exit.Code)
}

// recorded holds the failure of each recorded command, read from that command's own output. The log is then
// used only to tell whether the failure stopped the build.
type recorded struct {
	all []*candidate
	// lines holds all that the commands printed. In the log it may be mixed with other jobs' output.
	lines map[string]bool
	// byEvidence maps an error line to the failures that have it and that the log has not shown yet. The last one
	// stays.
	byEvidence map[string][]*candidate
	shown      map[*candidate]bool
}

func newRecorded(m *matchers, commands []job.Command) *recorded {
	r := &recorded{lines: map[string]bool{}, byEvidence: map[string][]*candidate{}, shown: map[*candidate]bool{}}
	for i := range commands {
		c := &commands[i]
		if c.Trial || !c.Exit.Failed() {
			continue
		}
		f := readCommand(m, c)
		if f == nil {
			continue
		}
		lines := newSplitter(func(text []byte, at position, continued bool) {
			text = m.withoutPrefixes(text)
			if r.lines[string(text)] = true; at.number == f.number && !continued {
				r.byEvidence[string(text)] = append(r.byEvidence[string(text)], f)
			}
		})
		_, _ = io.WriteString(lines, c.Output+"\n") // The splitter has no errors.
		f.position, f.at, r.all = position{}, window{ring: &noLines}, append(r.all, f)
	}
	return r
}

var noLines ring

// readCommand returns the failure that decides a compiler or linker command, with its others under it.
// It returns nil if it was told to stop.
func readCommand(m *matchers, c *job.Command) *candidate {
	signal := signalOfStatus(c.Exit.Code)
	if c.Exit.Signal != 0 && signal == "" {
		return nil
	}
	s := newScanner(m)
	_ = s.scan(strings.NewReader(c.Output)) // Reading a string cannot fail.
	found := s.finish(0)
	// A compiler that ran out of memory or disk may have printed misleading errors first.
	f := found[max(0, slices.IndexFunc(found, (*candidate).isShortage))]
	if first := rank(found)[0]; first.byUserRule || !f.isShortage() {
		f = first
	}
	if f.number == 0 {
		f.evidence = fmt.Sprintf("%s ended with the status %d and no output", programOf(c), c.Exit.Code)
	}
	switch {
	case f.byUserRule, f.isShortage():
	case signal != "" && (c.Exit.Code == killedStatus || !f.is(results.CompilerCrash, results.UnsupportedTarget, results.ConfigureError)):
		f = &candidate{cause: results.CompilerCrash, died: true, excerpt: s.tail()}
		if f.evidence = fmt.Sprintf("%s terminated with signal %d [%s]", programOf(c), c.Exit.Code-128, signal); c.Exit.Code == killedStatus {
			f.cause = results.OutOfMemory
		}
	case f.is(results.RuntimeCrash):
		f.cause = results.CompilerCrash
	case f.is(results.Unknown, results.TestFailure, results.Network) && (c.Source != "" || slices.Contains(c.Args, "-c")):
		f.cause = results.CompileError
	case f.is(results.Unknown, results.TestFailure, results.Network):
		f.cause = results.LinkError
	}
	f.adopt(found)
	f.command, f.source, f.role, f.byCompiler, f.claimed = c, cmp.Or(c.Source, f.source), fatal, true, false
	return f
}

func programOf(c *job.Command) string {
	if len(c.Args) == 0 {
		return "the compiler"
	}
	return path.Base(c.Args[0])
}

// outputOf returns the full path of the file that a command was told to write, or "".
func outputOf(c *job.Command) string {
	output := ""
	for _, a := range cmdline.Group(c.Args) {
		if a.Name == "-o" && a.Value != "" {
			output = cmdline.FullPath(path.Join("/", c.Dir), a.Value)
		}
	}
	return output
}

// meet gives a recorded failure its position in the log, when the scanner reaches its error line.
func (r *recorded) meet(s *scanner, w window) {
	l := w.line(0)
	waiting := r.byEvidence[string(l.raw)]
	if len(waiting) == 0 {
		if r.lines[string(l.raw)] && l.kind == 0 {
			l.kind = aside
		}
		return
	}
	f := waiting[0]
	if len(waiting) > 1 {
		r.byEvidence[string(l.raw)] = waiting[1:]
	}
	if l.kind |= compilerError; !r.shown[f] {
		f.position, r.shown[f] = l.position, true
	} else if slices.ContainsFunc(s.open, func(o openFailure) bool { return o.candidate == f }) {
		return // One command printed it twice.
	}
	if !s.make.tolerates(f.source) {
		s.fail(f)
	}
}

// covers reports whether a candidate is from the output of a recorded command.
func (r *recorded) covers(f *candidate) bool {
	return r != nil && f.command == nil && r.lines[string(f.at.line(0).raw)]
}

// offerHidden lists the failure of the command that builds a target, if the build redirected that command's
// output.
func (r *recorded) offerHidden(s *scanner, target string) {
	if r == nil {
		return
	}
	for _, f := range r.all {
		if !r.shown[f] && (openFailure{candidate: f, source: f.source}).makes(target) {
			r.shown[f] = true
			s.fail(f)
			return
		}
	}
}

// dropTolerated drops the failed commands that make or ninja ignored. They were ignored if it later reported
// other recipes as failed, and never theirs.
func (r *recorded) dropTolerated(s *scanner) {
	if r == nil {
		return
	}
	for _, f := range s.listed {
		if f.byCompiler && !f.byUserRule && !f.claimed && f.number < s.make.lastLine {
			f.occurrences = 0
		}
	}
}

// withHidden adds the recorded failures that the log does not show, if the log leaves a failure unexplained. A
// compiler that died of a signal is always added, and replaces the shell's message about it.
func (r *recorded) withHidden(found []*candidate) []*candidate {
	unexplained := func(f *candidate) bool {
		return !f.byUserRule && !f.byRunner && f.command == nil && (f.is(results.Unknown) || f.role == generic)
	}
	needed := slices.ContainsFunc(found, unexplained)
	var hidden []*candidate
	for _, f := range r.all {
		if !r.shown[f] && (f.command.Exit.Signal != 0 && f.died || needed && !isProbe(f.command)) {
			hidden = append(hidden, f)
		}
	}
	died := slices.ContainsFunc(slices.Concat(found, hidden), func(f *candidate) bool { return f.command != nil && f.command.Exit.Signal != 0 })
	// Each hidden command accounts for one recipe that failed with no output.
	spare := len(hidden)
	found = slices.DeleteFunc(found, func(f *candidate) bool {
		if unexplained(f) {
			spare--
			return spare >= 0
		}
		return died && f.died && f.command == nil && !f.byRunner && f.trace == ""
	})
	return append(found, hidden...)
}

// isProbe reports whether a command has no file to work on, and so only asks what the tool accepts.
func isProbe(c *job.Command) bool {
	isInput := func(a cmdline.Argument) bool { return a.Kind == cmdline.File && a.Value != "-" }
	return c.Source == "" && !slices.ContainsFunc(cmdline.Group(c.Args), isInput) || slices.Contains(c.Args, "/dev/null")
}

// endedOtherwise reports whether a script went on after this failure and then failed for another reason. It
// did if it printed more, and ended with a status that neither a compiler nor make uses.
func (f *candidate) endedOtherwise(status int, w window) bool {
	return f.command != nil && f.command.Exit.Code == 1 && status > 2 && w.line(-1).kind == 0
}
