package matrix

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// retrier decides whether to retry a failed job. Only failures of the infrastructure are retried, since a
// retry must never hide a real break.
type retrier struct {
	networkLeft int
	// starved is set once the job has run out of memory.
	starved bool
	delays  *backoff.ExponentialBackOff
}

func newRetrier(limits plan.Limits) *retrier {
	return &retrier{
		networkLeft: limits.Attempts - 1,
		delays: &backoff.ExponentialBackOff{
			InitialInterval:     limits.RetryDelay,
			Multiplier:          2,
			RandomizationFactor: 0.5,
			MaxInterval:         max(limits.RetryDelay, 2*time.Minute),
		},
	}
}

// next says whether to try again after an attempt that ended with this cause, and how long to wait first.
func (r *retrier) next(cause results.Cause) (delay time.Duration, again bool) {
	switch {
	case cause == results.Network && r.networkLeft > 0:
		r.networkLeft--
		return r.delays.NextBackOff(), true
	case cause == results.OutOfMemory && !r.starved:
		r.starved = true
		return 0, true
	default:
		return 0, false
	}
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return ctx.Err()
}
