package matrix

import (
	"slices"
	"testing"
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
	var wide, narrow scheduler
	wide.size(8)
	wantHeld(t, wide.request(make([]build, 3)), 3, 3, 2)

	narrow.size(2)
	requests := narrow.request(make([]build, 3))
	wantHeld(t, requests, 2, 0, 0)
	requests[0].release()
	wantHeld(t, requests, 0, 1, 1)
}

func TestStarvedBuildRunsAlone(t *testing.T) {
	var s scheduler
	s.size(2)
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

func TestDefaultJobsFitTheCoresAndTheMemory(t *testing.T) {
	for want, facts := range map[int]map[string]string{
		16: {"cores": "16", "cpu-limit": "max 100000", "memory-limit": "max", "memory-kib": "67108864"},
		4:  {"cores": "16", "memory-kib": "8388608"},
		3:  {"cores": "16", "cpu-limit": "250000 100000"},
		2:  {"cores": "16", "memory-kib": "67108864", "memory-limit": "4294967296"},
		1:  {},
	} {
		if got := defaultJobs(func(name ...string) string { return facts[name[0]] }); got != want {
			t.Errorf("%v: got %d jobs, want %d", facts, got, want)
		}
	}
}
