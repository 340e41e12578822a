package shim

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/collect"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	// recordsFile, in the job's scratch folder, has one job.Command on each line.
	recordsFile = "commands"
	// maxWarningBytes bounds what the successful commands of a step add to its report.
	maxWarningBytes = 64 << 20
)

// isRecorded leaves out the tests that build systems run on a compiler, and the commands that
// succeeded without making code.
func isRecorded(line *cmdline.Command, dir string, exit job.Exit) bool {
	isTest := func(s cmdline.Source) bool { return s.Path == os.DevNull || collect.IsCompilerTest(s.Path) }
	if line.Stdin || collect.IsCompilerTest(dir) || collect.IsCompilerTest(line.Output) || slices.ContainsFunc(line.Sources, isTest) {
		return false
	}
	return exit.Failed() || makesCode(line)
}

func makesCode(line *cmdline.Command) bool {
	return line.Mode != cmdline.Preprocess && line.Mode != cmdline.Query
}

// newRecord adds to a record what the command line says.
func newRecord(line *cmdline.Command, record job.Command) job.Command {
	record.Targets = line.Targets
	if len(line.Sources) == 1 {
		record.Source = line.Sources[0].Path
	}
	if line.Mode == cmdline.Link {
		record.Linked = outputOf(line, record.Dir, "a.out")
	}
	forGPU := false
	for _, source := range line.Sources {
		if makesCode(line) {
			record.Sources = append(record.Sources, job.Source{Path: source.Path, Device: source.Device, Assembly: line.Mode == cmdline.Assemble})
			forGPU = forGPU || source.Device
		}
	}
	// A successful host compile decides nothing, so it is spared the look at its ancestors.
	record.Trial = line.Output == os.DevNull || (forGPU || record.Exit.Failed()) && runsUnderConfigure()
	if !record.Exit.Failed() && record.Output == "" {
		record.Args = nil
	}
	return record
}

func outputOf(line *cmdline.Command, dir, byDefault string) string {
	if line.Output != "" {
		return line.Output
	}
	return filepath.Join(dir, byDefault)
}

// saveDeviceCode keeps the device code that a command has just compiled. It is saved now because the
// build may later move the file, remove it, or put another in its place.
func saveDeviceCode(record *job.Command, line *cmdline.Command, started time.Time, folder string) {
	digests := map[string]string{}
	save := func(file string) string {
		if _, saved := digests[file]; !saved && filepath.IsAbs(file) {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				digests[file], _ = collect.SaveDeviceCode(file, folder) // Code that cannot be read proves nothing.
			}
		}
		return digests[file]
	}
	for i := range record.Sources {
		source := &record.Sources[i]
		if !source.Device {
			continue
		}
		object := objectOf(line, source.Path, record.Dir, started)
		if source.Code = save(object); source.Code != "" {
			source.Object = object
		}
	}
	if len(digests) == 0 || line.Mode != cmdline.Link {
		return
	}
	for _, input := range line.Inputs {
		if digest := save(input); digest != "" && !strings.Contains(filepath.Base(input), ".so") {
			record.InputCode = append(record.InputCode, digest)
		}
	}
}

// objectOf returns the file in which a command put a source's code.
func objectOf(line *cmdline.Command, source, dir string, started time.Time) string {
	stem := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	if line.Output == "" && line.DeviceOnly {
		// clang makes up a name here, such as k-hip-amdgcn-amd-amdhsa-gfx90a.o or k.hip-hip-amdgcn-amd-amdhsa.hipfb.
		entries, _ := os.ReadDir(dir)
		for _, entry := range slices.Backward(entries) {
			name, _, madeUp := strings.Cut(entry.Name(), "-hip-")
			if info, err := entry.Info(); err == nil && madeUp && (name == stem || name == filepath.Base(source)) &&
				info.ModTime().After(started.Add(-time.Second)) {
				return filepath.Join(dir, entry.Name())
			}
		}
	}
	switch {
	case line.Mode == cmdline.Link:
		return outputOf(line, dir, "a.out")
	case line.Has("-emit-llvm"):
		return outputOf(line, dir, stem+".bc")
	default:
		return outputOf(line, dir, stem+".o")
	}
}

// appendRecord ignores errors: the build must go on as it would without the shim.
func appendRecord(scratch string, record job.Command) {
	line, _ := json.Marshal(record)
	if file, err := os.OpenFile(filepath.Join(scratch, recordsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil {
		_, _ = file.Write(append(line, '\n'))
		file.Close()
	}
}

// TakeRecords returns what the shims have recorded since it was last called.
func TakeRecords(scratch string) (commands []job.Command) {
	name := filepath.Join(scratch, recordsFile)
	content, _ := os.ReadFile(name) // A step that ran no compiler has no such file.
	_ = os.Remove(name)
	room := maxWarningBytes
	for line := range strings.Lines(string(content)) {
		var command job.Command
		if json.Unmarshal([]byte(line), &command) != nil {
			continue // The shim was killed while it wrote.
		}
		if !command.Exit.Failed() {
			if room -= len(command.Output); room < 0 {
				command.Args, command.Output = nil, ""
			}
		}
		commands = append(commands, command)
	}
	return commands
}
