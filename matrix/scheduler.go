package matrix

import (
	"context"
	"slices"
	"sync"
)

// scheduler shares the run's compiler jobs among builds, first come first served.
type scheduler struct {
	mu             sync.Mutex
	capacity, free int
	queue          []*request
}

// request is a build's claim on compiler jobs.
type request struct {
	build     build
	scheduler *scheduler
	granted   chan struct{}
	// jobs is how many the build holds.
	jobs  int
	alone bool
}

// size sets the number of jobs. Only the first call counts.
func (s *scheduler) size(jobs int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.capacity == 0 {
		s.capacity, s.free = jobs, jobs
	}
}

// request queues builds together, so that the first does not take what the others could share.
func (s *scheduler) request(builds []build) []*request {
	requests := make([]*request, len(builds))
	for i, b := range builds {
		requests[i] = &request{build: b, scheduler: s, granted: make(chan struct{}, 1)}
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

// grant starts the short wave first. Three builds on two jobs run as one with both and then two with
// one each, which ends sooner than leaving the last to run beside an idle core.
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
	s.free += r.jobs
	r.jobs = 0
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
