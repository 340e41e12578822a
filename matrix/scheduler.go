package matrix

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// memoryPerJob is the memory that the default for jobs sets aside for each compiler. Heavily templated HIP
// code needs that much.
const memoryPerJob = 2 << 30

// scheduler shares a machine's compiler jobs among builds, in the order in which they ask.
type scheduler struct {
	mu             sync.Mutex
	capacity, free int
	// spare is the number of further jobs, beyond the capacity, that the machine has memory for.
	spare int
	queue []*request
}

// request is a build's claim on compiler jobs.
type request struct {
	build     build
	scheduler *scheduler
	granted   chan struct{}
	// jobs is the number of jobs that the build holds. spare of them are beyond the capacity.
	jobs, spare int
	alone       bool
	// first and last mark the first and the last build of a row, until they start.
	first, last bool
}

// schedulers holds one scheduler for each machine, since a remote engine and this machine each have
// their own cores. Rows that report the same cores and memory are taken to share a machine.
type schedulers struct {
	mu        sync.Mutex
	byMachine map[job.Machine]*scheduler
}

// on returns the scheduler of a machine. If the configuration sets jobs, all machines share one scheduler.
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

// request queues several builds at once, so that the first does not take all the free jobs.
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

// borrow takes half of the free jobs, or one job if none is free, so that a row's setup never waits.
func (s *scheduler) borrow() *request {
	s.mu.Lock()
	defer s.mu.Unlock()
	jobs := max(1, s.free/2)
	s.free -= jobs
	return &request{scheduler: s, jobs: jobs}
}

// grant starts as many queued builds as there are free jobs. The builds that do not fill a whole round go
// first, and get more jobs each. With two jobs and three builds, one build runs with both jobs, and then the
// other two with one each. That ends sooner than leaving a core idle during the last build.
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
		// Two builds get extra jobs, if there is memory for them. A row's first build compiles the host code,
		// for which the others wait. The very last build can use the cores that the others free.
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
