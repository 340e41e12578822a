// Package experiment runs a build's failed commands again with other flags: to see whether a flag
// cures an error, and to learn the source line of an error from the backend. It runs in the agent after
// the build step, while the build tree still exists, and writes nothing into that tree.
package experiment

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	// maxCures and maxLocated bound the commands that are run for one build, of each kind.
	maxCures   = 6
	maxLocated = 8
	// maxOutput bounds what is kept of one command's output, after the lines of no interest are dropped.
	maxOutput = 32 << 10
)

// Settings say how to run commands.
type Settings struct {
	// Env is the environment of the commands, and Scratch a folder for what they write.
	Env     []string
	Scratch string
	// Limit is the time for all of them together.
	Limit time.Duration
}

// Run fills in the Experiments and Located of the commands that failed, as far as time allows.
func Run(ctx context.Context, commands []job.Command, settings Settings) {
	ctx, cancel := context.WithTimeout(ctx, settings.Limit)
	defer cancel()
	tried, located := map[string]bool{}, 0
	for _, c := range stillFailed(commands) {
		line := cmdline.Parse(c.Args, c.Dir)
		if flags := flagsForLines(c, &line); flags != nil && located < maxLocated {
			located++
			if output, _, ended := settings.run(ctx, c, &line, flags); ended {
				c.Located = output
			}
		}
		for _, flags := range cures(c, &line) {
			// Many files often fail of one error, and what cures one cures the rest.
			key := strings.Join(flags, " ") + "\n" + firstError(c.Output)
			if tried[key] || len(tried) == maxCures {
				continue
			}
			tried[key] = true
			output, passed, ended := settings.run(ctx, c, &line, flags)
			if ended {
				c.Experiments = append(c.Experiments, job.Experiment{Flags: flags, Passed: passed, Output: output})
			}
			if passed {
				break
			}
		}
	}
}

// stillFailed returns the commands that ended with an ordinary error, and whose source no later command compiled.
func stillFailed(commands []job.Command) []*job.Command {
	var failed []*job.Command
	compiled := map[string]bool{}
	for i := len(commands) - 1; i >= 0; i-- {
		switch c := &commands[i]; {
		case c.Counts() && c.Source != "":
			compiled[c.Source] = true
		case !c.Trial && c.Exit.Code == 1 && len(c.Args) > 0 && !compiled[c.Source] && !strings.Contains(c.Output, "Stack dump"):
			failed = append(failed, c)
		}
	}
	slices.Reverse(failed)
	return failed
}

// firstError returns the message of the first error, without its position.
func firstError(output string) string {
	_, message, _ := strings.Cut(output, "error: ")
	message, _, _ = strings.Cut(message, "\n")
	return message
}

// run runs a command with more flags. ended is false if it could not be started, or was stopped.
func (s Settings) run(ctx context.Context, c *job.Command, line *cmdline.Command, flags []string) (output string, passed, ended bool) {
	dir, err := os.MkdirTemp(s.Scratch, "experiment-")
	if err != nil {
		return "", false, false
	}
	defer os.RemoveAll(dir)
	command := exec.CommandContext(ctx, c.Args[0], append(withFlags(line, flags), "-o", filepath.Join(dir, "output"))...)
	command.Dir, command.Env = c.Dir, append(slices.Clone(s.Env), "TMPDIR="+dir)
	// The driver's children must end with it.
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	printed, err := command.CombinedOutput()
	if ctx.Err() != nil || command.ProcessState == nil || command.ProcessState.ExitCode() > 1 {
		return "", false, false
	}
	return errorLines(printed), err == nil, true
}

// withFlags returns a command's arguments with flags added, and without those that write files.
func withFlags(line *cmdline.Command, flags []string) []string {
	var words []string
	setsLanguage := flags[0] == "-x"
	for _, a := range line.Arguments {
		switch {
		case a.Kind == cmdline.OutputOption, strings.Contains(a.Name, "-save-temps"), setsLanguage && a.Kind == cmdline.LanguageOption:
		case setsLanguage && a.Kind == cmdline.File && a.Language != "":
			words = slices.Concat(words, flags, a.Words, []string{"-x", "none"})
		default:
			words = append(words, a.Words...)
		}
	}
	if setsLanguage {
		return words
	}
	return append(words, flags...)
}

// errorLines keeps the lines that tell an error, its place or its function.
func errorLines(output []byte) string {
	var kept strings.Builder
	for line := range bytes.Lines(output) {
		text := string(line)
		if kept.Len()+len(text) <= maxOutput && containsAny(text, "error: ", "undefined reference", "debug-location", "Function Name: ", ">>> ") {
			kept.WriteString(text)
		}
	}
	return kept.String()
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
