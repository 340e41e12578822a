package shim

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// Shims write their records in the job's scratch folder. One that cannot be written is done without,
// since the build must go on as it would have, and its log still tells.
const (
	// compilesFile has a job.Compiles for each command, one to a line.
	compilesFile = "compiles"
	// failedFolder has a job.Command in each file, named so that they sort by time.
	failedFolder = "failed"
)

func (in invocation) record(scratch string) {
	if in.trial || !in.makesCode || len(in.sources) == 0 {
		return
	}
	line, _ := json.Marshal(job.Compiles{
		Host: len(in.sources) - in.hip, HIP: in.hip, Targets: in.targets, DefaultTarget: in.hip > 0 && len(in.targets) == 0,
	})
	if file, err := os.OpenFile(filepath.Join(scratch, compilesFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil {
		_, _ = file.Write(append(line, '\n'))
		file.Close()
	}
}

func recordFailure(scratch, name string, command job.Command) {
	if dir := filepath.Join(scratch, failedFolder); os.MkdirAll(dir, 0o755) == nil {
		_ = writeJSON(filepath.Join(dir, name), command)
	}
}

// TakeRecords returns what the shims have recorded since it was last called.
func TakeRecords(scratch string) (failed []job.Command, sum job.Compiles) {
	dir, compiles := filepath.Join(scratch, failedFolder), filepath.Join(scratch, compilesFile)
	defer os.RemoveAll(dir)
	defer os.Remove(compiles)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if command, err := readJSON[job.Command](filepath.Join(dir, entry.Name())); err == nil {
			failed = append(failed, command)
		}
	}
	file, err := os.Open(compiles)
	if err != nil {
		return failed, sum
	}
	defer file.Close()
	for lines := json.NewDecoder(file); ; {
		var one job.Compiles
		if lines.Decode(&one) != nil {
			break
		}
		sum.Host, sum.HIP, sum.DefaultTarget = sum.Host+one.Host, sum.HIP+one.HIP, sum.DefaultTarget || one.DefaultTarget
		sum.Targets = append(sum.Targets, one.Targets...)
	}
	slices.Sort(sum.Targets)
	sum.Targets = slices.Compact(sum.Targets)
	return failed, sum
}
