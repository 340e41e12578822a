package matrix

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// memoryPerJob is what the default for jobs allows a compiler; templated HIP code does need it.
const memoryPerJob = 2 << 30

// scheduler shares a machine's compiler jobs among builds, first come first served.
type scheduler struct {
	mu             sync.Mutex
	capacity, free int
	// spare is how many jobs beyond the capacity the machine's memory has room for.
	spare int
	queue []*request
}

// request is a build's claim on compiler jobs.
type request struct {
	build     build
	scheduler *scheduler
	granted   chan struct{}
	// jobs is how many the build holds, and spare how many of them are beyond the capacity.
	jobs, spare int
	alone       bool
	// first and last mark those two of a row's builds, until they are granted.
	first, last bool
}

// schedulers holds one scheduler for each machine, since a remote engine and this machine each have
// their own cores. Rows that report the same cores and memory are taken to share a machine.
type schedulers struct {
	mu        sync.Mutex
	byMachine map[job.Machine]*scheduler
}

// on returns the scheduler of a machine. A number of jobs from the configuration holds over all of them.
func (s *schedulers) on(machine job.Machine, configured int) *scheduler {
	jobs := cmp.Or(configured, defaultJobs(machine))
	if configured > 0 {
		machine = job.Machine{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byMachine == nil {
		s.byMachine = map[job.Machine]*scheduler{}
	}
	if s.byMachine[machine] == nil {
		s.byMachine[machine] = newScheduler(jobs)
		s.byMachine[machine].spare = max(0, int(machine.Memory/memoryPerJob)-jobs)
	}
	return s.byMachine[machine]
}

func defaultJobs(machine job.Machine) int {
	jobs := machine.Cores
	if machine.Memory > 0 {
		jobs = min(jobs, int(machine.Memory/memoryPerJob))
	}
	return max(1, jobs)
}

func newScheduler(jobs int) *scheduler { return &scheduler{capacity: jobs, free: jobs} }

// request queues builds together, so that the first does not take what the others could share.
func (s *scheduler) request(builds []build) []*request {
	requests := make([]*request, len(builds))
	for i, b := range builds {
		requests[i] = &request{build: b, scheduler: s, granted: make(chan struct{}, 1), first: i == 0, last: i == len(builds)-1}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, requests...)
	s.grant()
	return requests
}

// borrow takes half of the free jobs, or overdraws by one, so that a row's setup never waits.
func (s *scheduler) borrow() *request {
	s.mu.Lock()
	defer s.mu.Unlock()
	jobs := max(1, s.free/2)
	s.free -= jobs
	return &request{scheduler: s, jobs: jobs}
}

// grant starts the builds that do not fill a whole round first. Three builds on two jobs run as one
// with both and then two with one each, which ends sooner than leaving the last beside an idle core.
func (s *scheduler) grant() {
	for len(s.queue) > 0 && s.free > 0 {
		next := s.queue[0]
		wave := (len(s.queue)-1)%s.capacity + 1
		if next.alone {
			if s.free < s.capacity {
				return
			}
			wave = 1
		}
		next.jobs = (s.free + wave - 1) / wave
		s.free -= next.jobs
		s.queue = s.queue[1:]
		// Two builds get a job for every core, memory permitting. A row's first compiles the host code
		// while the others wait for it, and the very last takes over the cores that the others leave.
		if next.first && !next.last || next.last && len(s.queue) == 0 {
			next.spare = min(s.capacity-next.jobs, s.spare)
			s.spare -= next.spare
			next.jobs += next.spare
		}
		next.first, next.last = false, false
		next.granted <- struct{}{}
	}
}

func (r *request) wait(ctx context.Context) error {
	select {
	case <-r.granted:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (r *request) release() {
	s := r.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free += r.jobs - r.spare
	s.spare += r.spare
	r.jobs, r.spare = 0, 0
	s.grant()
}

// rejoin puts a released request at the head of the queue, and waits for its turn.
func (r *request) rejoin(ctx context.Context, alone bool) error {
	s := r.scheduler
	s.mu.Lock()
	r.alone = alone
	s.queue = slices.Insert(s.queue, 0, r)
	s.grant()
	s.mu.Unlock()
	return r.wait(ctx)
}
