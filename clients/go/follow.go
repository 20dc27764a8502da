package quipu

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	"quipu/quipuv1"
)

var (
	errSilent = errors.New("quipu: the server has missed three heartbeats")
	errEnded  = errors.New("quipu: the server ended the call")
)

// silenceLimit is how long to wait for a response from a server that has this heartbeat.
func silenceLimit(heartbeatMs uint32) time.Duration {
	return 3 * time.Duration(cmp.Or(heartbeatMs, 5000)) * time.Millisecond
}

// A session is one call of a subscription or a member. It calls `heard` for each response.
type session func(conn grpc.ClientConnInterface, heard func()) error

// follow runs one session after another, until one ends for a lasting reason or ctx ends.
func (c *Client) follow(ctx context.Context, run session) error {
	conn := c.conn
	closeOwn := func() {
		if conn != c.conn {
			_ = conn.Close()
		}
	}
	defer closeOwn()

	for failures := 0; ; failures++ {
		err := run(conn, func() { failures = 0 })
		if !canResume(err) {
			return err
		}
		if failures == 0 {
			c.logger.WarnContext(ctx, "quipu: interrupted, and will resume", "error", err)
		}
		if err == errSilent {
			// The connection may be dead, which keepalive takes longer to find; or the server may
			// just be slow, and the other calls on it fine. So leave it to them, and make another.
			fresh, err := c.dial()
			if err != nil {
				return err
			}
			closeOwn()
			conn = fresh
		}
		pause(ctx, failures, longestPause)
		if err := c.ended(ctx); err != nil {
			return err
		}
	}
}

// canResume does not unwrap, so that an error from a handler's own calls is not taken for the
// session's.
func canResume(err error) bool {
	if failed, ok := err.(*Error); ok {
		return failed.Reason == quipuv1.Reason_REASON_GROUP_RESET || isTransient(err)
	}
	return err == errSilent || err == errEnded
}
