// Package crash investigates a compiler crash from the command that the agent saved. It writes a reproducer
// and confirms it in the row, finds the source line, reduces the IR, and tries flags that avoid the crash.
package crash

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/capture"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Crash is a command that crashed, and the folder that the agent saved for it.
type Crash struct {
	failed    job.Command
	saved     capture.Command
	dir       string
	signature string
}

// Load reads the folder that capture.Save filled for a command. The crash keeps its scratch files
// there too, so the folder has to stay for as long as the crash is used.
func Load(failed job.Command, dir string) (*Crash, error) {
	c := &Crash{failed: failed, dir: dir, signature: Signature(failed)}
	content, err := os.ReadFile(filepath.Join(dir, capture.CommandFile))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, &c.saved); err != nil {
		return nil, fmt.Errorf("%s: %w", capture.CommandFile, err)
	}
	return c, nil
}

// Signature returns the signature of a command's crash, or "" if it did not crash.
func Signature(command job.Command) string {
	if failure := diagnoseCommand(command); failure.Cause == results.CompilerCrash {
		return failure.Signature
	}
	return ""
}

func diagnoseCommand(command job.Command) results.Failure {
	if !command.Exit.Failed() {
		return results.Failure{}
	}
	record := job.StepRecord{Name: job.StepBuild, Exit: command.Exit, Commands: []job.Command{command}}
	faults, _ := diagnose.Record(record, strings.NewReader(command.Output), diagnose.Build, nil) // A string can be read.
	for _, fault := range faults {
		if fault.Cause == results.CompilerCrash {
			return fault.Failure
		}
	}
	return faults[0].Failure
}

// asBuild returns the build's command with a trial's output and status, so that the two signatures can be
// compared.
func (c *Crash) asBuild(t trial) job.Command {
	command := c.failed
	command.Output, command.Exit = t.output, job.Exit{Code: t.status}
	// A shell gives the number of a signal only as part of the status.
	if t.status == c.failed.Exit.Code {
		command.Exit = c.failed.Exit
	}
	return command
}

// same reports whether a trial crashed as the build did.
func (c *Crash) same(t trial) bool {
	return c.signature != "" && t.status != statusTimedOut && Signature(c.asBuild(t)) == c.signature
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Name returns a folder name for a signature: its last three words, which are the most specific, and a short
// hash.
func Name(signature string) string {
	words := strings.Fields(notInName.ReplaceAllString(strings.ToLower(signature), " "))
	name := strings.Join(words[max(0, len(words)-3):], "-")
	hash := sha256.Sum256([]byte(signature))
	return strings.TrimLeft(fmt.Sprintf("%.40s-%x", name, hash[:3]), "-")
}
