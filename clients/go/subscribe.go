package quipu

import (
	"context"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"quipu/quipuv1"
)

// An Update is one step of a subscription. Exactly one field is set.
type Update struct {
	Event *Event
	// Erasure calls for deleting whatever was built from its subject's data.
	Erasure    *Erasure
	Checkpoint *Checkpoint
}

// A Checkpoint stands for all the updates before it. Commit it together with what they built.
type Checkpoint struct {
	// Token is the AfterCheckpoint to resume with.
	Token string
	// Position is how far the subscription has come, and Head how far the store has.
	Position, Head uint64
	CaughtUp       bool
	// AppendContinues is true in the middle of an append that is too large for one response.
	AppendContinues bool
}

// Subscribe gives the events that a request selects, and every erasure, in the order of their
// positions, and goes on as new ones come. A checkpoint follows each batch and each heartbeat.
//
// After a lost connection or three missed heartbeats it resumes by itself, with no gap or repeat.
// It ends when the loop is left, or with a last item whose error is that of ctx, [ErrClosed], an
// [*UpcastError] or a lasting refusal, such as REASON_HISTORY_CHANGED.
func (c *Client) Subscribe(ctx context.Context, request *SubscribeRequest) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		ctx, cancel := c.untilClosed(ctx)
		defer cancel()
		s := subscription{client: c, request: &SubscribeRequest{}, yield: yield}
		proto.Merge(s.request, request)
		err := c.follow(ctx, func(conn grpc.ClientConnInterface, heard func()) error {
			return s.run(ctx, conn, heard)
		})
		if err != nil {
			yield(Update{}, err)
		}
	}
}

type subscription struct {
	client  *Client
	request *SubscribeRequest // moves on with each response
	yield   func(Update, error) bool
}

// run makes one call. It returns nil once the user has left the loop.
func (s *subscription) run(ctx context.Context, conn grpc.ClientConnInterface, heard func()) error {
	call, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := silenceLimit(s.request.HeartbeatMs)
	watchdog := time.AfterFunc(limit, func() { cancel(errSilent) })
	defer watchdog.Stop()

	for response, err := range responses(call, s.client, quipuv1.NewEventStoreClient(conn).Subscribe, s.request) {
		watchdog.Stop()
		if err == context.Canceled && context.Cause(call) == errSilent {
			return errSilent
		} else if err != nil {
			return err
		}
		heard()
		for update, err := range updates(response.Events, response.Erasures) {
			if err != nil || !s.yield(update, nil) {
				return err
			}
		}
		s.request.AfterCheckpoint = response.Checkpoint
		s.request.AfterPosition, s.request.AfterVersion, s.request.FromNow = 0, 0, false
		if !s.yield(Update{Checkpoint: checkpointOf(response)}, nil) {
			return nil
		}
		watchdog.Reset(limit)
	}
	return errEnded
}

func checkpointOf(response *quipuv1.SubscribeResponse) *Checkpoint {
	return &Checkpoint{
		Token:           response.Checkpoint,
		Position:        response.Position,
		Head:            response.Head,
		CaughtUp:        response.CaughtUp,
		AppendContinues: response.AppendContinues,
	}
}

// updates merges the parts of a response by position. It ends at an event that was not upcast.
func updates(events []*Event, erasures []*Erasure) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		for len(events)+len(erasures) > 0 {
			var next Update
			if len(events) == 0 || len(erasures) > 0 && erasures[0].Position < events[0].Position {
				next.Erasure, erasures = erasures[0], erasures[1:]
			} else {
				next.Event, events = events[0], events[1:]
			}
			if next.Event.GetUpcastError() != "" {
				yield(Update{}, &UpcastError{next.Event})
				return
			}
			if !yield(next, nil) {
				return
			}
		}
	}
}
