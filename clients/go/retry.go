package quipu

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"

	"quipu/quipuv1"
)

const (
	firstPause   = 2 * time.Millisecond
	longestPause = 500 * time.Millisecond
)

// isTransient says whether the same call may well succeed later.
func isTransient(err error) bool {
	failure := failureOf(err)
	switch failure.GetReason() {
	case quipuv1.Reason_REASON_UNAVAILABLE, quipuv1.Reason_REASON_OVERLOADED,
		quipuv1.Reason_REASON_OUTCOME_UNKNOWN:
		return true
	case quipuv1.Reason_REASON_UNSPECIFIED:
		code := codes.Code(failure.GetCode())
		return code == codes.Unavailable || code == codes.Canceled
	}
	return false
}

// pause waits for a random time, whose bound doubles with each failure up to `longest`, or until
// ctx ends.
func pause(ctx context.Context, failures int, longest time.Duration) {
	select {
	case <-time.After(rand.N(min(firstPause<<min(failures, 16), longest))):
	case <-ctx.Done():
	}
}
