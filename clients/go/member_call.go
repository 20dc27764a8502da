package quipu

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"quipu/quipuv1"
)

const (
	// Answers go at the end of a response, or after this long, so that a slow handler does not make
	// the events before it time out.
	answerDelay  = 20 * time.Millisecond
	leaveTimeout = 5 * time.Second
)

// A memberCall is one call of Consume. It outlives the user's context, in order to leave cleanly.
type memberCall struct {
	responses chan *quipuv1.ConsumeResponse // closed when the call ends
	err       error                         // set by then; nil for OK
	isOver    atomic.Bool                   // what the member holds is no longer its own
	cancel    context.CancelFunc

	mu      sync.Mutex
	stream  quipuv1.Groups_ConsumeClient // set before the first response
	answers struct{ Acks, Fails, Parks, ErasureAcks []uint64 }
	due     *time.Timer // set while there are answers to send
	hasSent bool
}

func startMemberCall(ctx context.Context, conn grpc.ClientConnInterface, join *Join) *memberCall {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	call := &memberCall{responses: make(chan *quipuv1.ConsumeResponse), cancel: cancel}
	go func() {
		if err := call.receive(ctx, conn, join); err != io.EOF {
			call.err = err
		}
		call.isOver.Store(true)
		close(call.responses)
	}()
	return call
}

func (c *memberCall) receive(ctx context.Context, conn grpc.ClientConnInterface, join *Join) error {
	stream, err := quipuv1.NewGroupsClient(conn).Consume(ctx)
	if err != nil {
		return err
	}
	// With io.EOF, the cause comes from Recv.
	if err := stream.Send(&quipuv1.ConsumeRequest{Join: join}); err != nil && err != io.EOF {
		return err
	}
	c.mu.Lock()
	c.stream = stream
	c.mu.Unlock()
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		select {
		case c.responses <- response:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// answer adds a position to one of the lists in c.answers.
func (c *memberCall) answer(list *[]uint64, position uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*list = append(*list, position)
	if c.due == nil {
		c.due = time.AfterFunc(answerDelay, c.flush)
	}
}

func (c *memberCall) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.due == nil {
		return
	}
	c.due.Stop()
	a := &c.answers
	request := &quipuv1.ConsumeRequest{Acks: a.Acks, Fails: a.Fails, Parks: a.Parks, ErasureAcks: a.ErasureAcks}
	a.Acks, a.Fails, a.Parks, a.ErasureAcks = nil, nil, nil, nil
	c.due, c.hasSent = nil, true
	if c.stream.Send(request) != nil {
		c.isOver.Store(true)
	}
}

// leave sends the last answers, and waits until the server has them on disk.
func (c *memberCall) leave() error {
	defer time.AfterFunc(leaveTimeout, c.cancel).Stop()
	c.flush()
	c.mu.Lock()
	hasSent := c.hasSent
	if hasSent {
		_ = c.stream.CloseSend() // never fails
	}
	c.mu.Unlock()
	if !hasSent {
		return nil
	}
	for range c.responses {
	}
	return c.err
}
