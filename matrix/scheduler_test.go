package matrix

import (
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

func held(requests []*request) []int {
	var jobs []int
	for _, r := range requests {
		jobs = append(jobs, r.jobs)
	}
	return jobs
}

func wantHeld(t *testing.T, requests []*request, want ...int) {
	t.Helper()
	if got := held(requests); !slices.Equal(got, want) {
		t.Errorf("the builds hold %v jobs, want %v", got, want)
	}
}

func TestJobsAreSharedSoThatNoCoreIdles(t *testing.T) {
	wide, narrow := newScheduler(8), newScheduler(2)
	wantHeld(t, wide.request(make([]build, 3)), 3, 3, 2)

	requests := narrow.request(make([]build, 3))
	wantHeld(t, requests, 2, 0, 0)
	requests[0].release()
	wantHeld(t, requests, 0, 1, 1)
}

func TestFirstAndLastBuildsUseSpareMemory(t *testing.T) {
	var all, configured schedulers
	machine := job.Machine{Cores: 2, Memory: 3 * memoryPerJob}
	requests := all.on(machine, 0).request(make([]build, 4))
	wantHeld(t, requests, 2, 1, 0, 0)
	requests[0].release()
	wantHeld(t, requests, 0, 1, 1, 0)
	requests[1].release()
	wantHeld(t, requests, 0, 0, 1, 2)

	wantHeld(t, configured.on(machine, 2).request(make([]build, 4)), 1, 1, 0, 0)
}

func TestStarvedBuildRunsAlone(t *testing.T) {
	s := newScheduler(2)
	requests := s.request(make([]build, 2))
	starved := requests[0]
	<-starved.granted
	starved.release()
	starved.alone, s.queue = true, []*request{starved}

	requests = append(requests, s.request(make([]build, 1))...)
	wantHeld(t, requests, 0, 1, 0)
	requests[1].release()
	wantHeld(t, requests, 2, 0, 0)
}

func TestEachMachineIsSizedByItsOwnCoresAndMemory(t *testing.T) {
	var all schedulers
	laptop, server := job.Machine{Cores: 16, Memory: 8 << 30}, job.Machine{Cores: 64, Memory: 512 << 30}
	for want, machine := range map[int]job.Machine{4: laptop, 64: server, 3: {Cores: 3}, 1: {}} {
		if got := all.on(machine, 0).capacity; got != want {
			t.Errorf("%v: got %d jobs, want %d", machine, got, want)
		}
	}
	if first, second := all.on(laptop, 0), all.on(laptop, 0); first != second {
		t.Error("two rows on one machine do not share its jobs")
	}
	var configured schedulers
	if shared := configured.on(laptop, 5); shared != configured.on(server, 5) || shared.capacity != 5 {
		t.Error("the configured jobs do not hold over all machines")
	}
}
