package agent

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	// A build that fails on a full disk often frees some of it, so the disk is checked throughout the step.
	watchDiskEvery = 100 * time.Millisecond
	// With less than this free, a disk counts as full.
	minFreeBytes = 256 << 10
)

// shortageWatch finds out whether memory or disk space ran out during a step. It asks the kernel, since logs often do not say.
type shortageWatch struct {
	oomKills int64
	quit     chan struct{}
	diskFull chan bool
}

func watchShortages(folders ...string) *shortageWatch {
	w := &shortageWatch{oomKills: oomKills(), quit: make(chan struct{}), diskFull: make(chan bool)}
	go func() {
		ticker := time.NewTicker(watchDiskEvery)
		defer ticker.Stop()
		full := false
		for running := true; running; {
			select {
			case <-w.quit:
				running = false
			case <-ticker.C:
			}
			full = full || slices.ContainsFunc(folders, isFull)
		}
		w.diskFull <- full
	}()
	return w
}

func (w *shortageWatch) stop() (outOfMemory, diskFull bool) {
	close(w.quit)
	return oomKills() > w.oomKills, <-w.diskFull
}

func isFull(dir string) bool {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return false
	}
	free := disk.Bavail
	if os.Geteuid() == 0 {
		free = disk.Bfree
	}
	return float64(free)*float64(disk.Bsize) < minFreeBytes || disk.Files > 0 && disk.Ffree == 0
}

// oomKills counts the processes that the kernel has killed for want of memory: those of our cgroup or,
// where it keeps no count, those of the whole machine.
func oomKills() int64 {
	for _, file := range []string{cgroupFile("memory.events"), "/proc/vmstat"} {
		if count, found := numberAfter(file, "oom_kill "); found {
			return count
		}
	}
	return 0
}

// hasOwnKillCount reports whether oomKills reads the count of a cgroup.
func hasOwnKillCount() bool {
	_, found := numberAfter(cgroupFile("memory.events"), "oom_kill ")
	return found
}

// cgroupFile is a file of this process's cgroup, in version 2 of that interface.
func cgroupFile(name string) string {
	own, _ := lineAfter("/proc/self/cgroup", "0::")
	return path.Join("/sys/fs/cgroup", own, name)
}

func thisMachine() job.Machine {
	m := job.Machine{Cores: runtime.NumCPU()}
	// A limit of "max" is no number, and means that there is none.
	limit, _ := lineAfter(cgroupFile("cpu.max"), "")
	quotaText, periodText, _ := strings.Cut(limit, " ")
	quota, _ := strconv.Atoi(quotaText)
	if period, _ := strconv.Atoi(periodText); quota > 0 && period > 0 {
		m.Cores = min(m.Cores, (quota+period-1)/period)
	}
	kibibytes, _ := numberAfter("/proc/meminfo", "MemTotal:")
	m.Memory = kibibytes << 10
	if bytes, limited := numberAfter(cgroupFile("memory.max"), ""); limited {
		m.Memory = min(m.Memory, bytes)
	}
	return m
}

// lineAfter returns the rest of a file's first line with this prefix.
func lineAfter(file, prefix string) (string, bool) {
	content, _ := os.ReadFile(file) // An absent file has no such line.
	for line := range strings.Lines(string(content)) {
		if rest, found := strings.CutPrefix(line, prefix); found {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

func numberAfter(file, prefix string) (int64, bool) {
	rest, _ := lineAfter(file, prefix)
	digits, _, _ := strings.Cut(rest, " ")
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, err == nil
}
