package quipu

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"quipu/quipuv1"
)

// A Handler does the work of a group's member. Both functions are required, and are called one at a
// time, on the goroutine of [Client.Consume].
type Handler struct {
	// Event acknowledges its event by returning nil. An error is logged and fails the event, which
	// comes again after a back-off, ahead of the rest of its stream. See also [Park].
	Event func(context.Context, Delivery) error
	// Erasure deletes what the member keeps of a subject. An error ends Consume, and the erasure
	// stays due.
	Erasure func(context.Context, *Erasure) error
}

// A Delivery is an event for a member of a group.
type Delivery struct {
	Event *Event
	// Count is 1 the first time. If it is more, the event may have been handled before.
	Count uint32
}

// Park marks a handler's error as one that no retry would help. The event is parked at once.
func Park(err error) error {
	return fmt.Errorf("%w: %w", errParked, err)
}

var (
	errParked   = errors.New("parked")
	errPanicked = errors.New("the handler panicked")
)

// Consume makes the caller a member of a group, and blocks. It joins again after a lost connection,
// three missed heartbeats or a reset of the group. For more workers, call it more often.
//
// When ctx ends it lets the handler return, sends its last answers, and returns nil once the server
// has them on disk. It leaves in the same way before it returns [ErrClosed], an [*UpcastError] or
// the error of an erasure, or passes a panic on.
func (c *Client) Consume(ctx context.Context, join *Join, handler Handler) error {
	if handler.Event == nil || handler.Erasure == nil {
		return invalid("a Handler needs both Event and Erasure")
	}
	if !c.members.TryRLock() {
		return ErrClosed
	}
	defer c.members.RUnlock()
	ctx, cancel := c.untilClosed(ctx)
	defer cancel()

	own := &Join{}
	proto.Merge(own, join)
	err := c.follow(ctx, func(conn grpc.ClientConnInterface, heard func()) error {
		m := member{client: c, join: own, handler: handler}
		return m.run(ctx, conn, heard)
	})
	if err == ctx.Err() {
		return nil
	}
	return err
}

type member struct {
	client  *Client
	join    *Join
	handler Handler
	call    *memberCall
}

func (m *member) run(ctx context.Context, conn grpc.ClientConnInterface, heard func()) (err error) {
	m.call = startMemberCall(ctx, conn, proto.CloneOf(m.join))
	defer m.call.cancel()
	isConnected := true
	defer func() {
		if !isConnected {
			return
		}
		if failed := m.call.leave(); failed != nil {
			err = errors.Join(err, fmt.Errorf("quipu: the last answers were not confirmed: %w", failed))
		}
	}()

	for m.client.ended(ctx) == nil {
		select {
		case <-ctx.Done():
		case <-time.After(silenceLimit(m.join.GetHeartbeatMs())):
			isConnected = false
			return errSilent
		case response, isOpen := <-m.call.responses:
			if !isOpen {
				isConnected = false
				if m.call.err == nil {
					return errEnded
				}
				return m.client.explain(ctx, m.call.err)
			}
			heard()
			m.join.MustExist = true // a later join must not bring a deleted group back
			if err := m.handle(ctx, response); err != nil {
				return err
			}
			m.call.flush()
		}
	}
	return m.client.ended(ctx)
}

func (m *member) handle(ctx context.Context, response *quipuv1.ConsumeResponse) error {
	counts := make(map[uint64]uint32, len(response.Redeliveries))
	for _, again := range response.Redeliveries {
		counts[again.Position] = again.Delivery
	}
	failedStreams := map[string]bool{}
	for update, err := range updates(response.Events, response.Erasures) {
		switch event := update.Event; {
		case ctx.Err() != nil || m.call.isOver.Load():
			return nil
		case err != nil:
			return err
		case event == nil:
			if err := m.handleErasure(ctx, update.Erasure); err != nil {
				return err
			}
		case !failedStreams[event.Stream]:
			if m.handleEvent(ctx, Delivery{event, max(counts[event.Position], 1)}) != nil {
				failedStreams[event.Stream] = true
			}
		}
	}
	return nil
}

func (m *member) handleErasure(ctx context.Context, erasure *Erasure) error {
	err := m.handler.Erasure(ctx, erasure)
	switch {
	case err == nil:
		m.call.answer(&m.call.answers.ErasureAcks, erasure.Position)
	case !isInterruption(ctx, err):
		return fmt.Errorf("quipu: carrying out the erasure at position %d: %w", erasure.Position, err)
	}
	return nil
}

func (m *member) handleEvent(ctx context.Context, delivery Delivery) (err error) {
	err = errPanicked
	defer func() {
		event, answers := delivery.Event, &m.call.answers
		switch {
		case err == nil:
			m.call.answer(&answers.Acks, event.Position)
			return
		case isInterruption(ctx, err):
			return // goes to another member, and counts as no failure
		case errors.Is(err, errParked):
			m.call.answer(&answers.Parks, event.Position)
		default:
			m.call.answer(&answers.Fails, event.Position)
		}
		m.client.logger.ErrorContext(ctx, "quipu: an event failed", "group", m.join.Group,
			"stream", event.Stream, "position", event.Position, "error", err)
	}()
	return m.handler.Event(ctx, delivery)
}

func isInterruption(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, ctx.Err())
}
