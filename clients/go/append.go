package quipu

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"quipu/quipuv1"
)

// An Expectation is what a writer expects of a stream. The zero value is refused, so that no update
// is lost by omission.
type Expectation struct {
	version      uint64
	exact, isAny bool
}

// AtVersion expects a stream to be at exactly this version; 0 means that it has no events.
func AtVersion(version uint64) Expectation { return Expectation{version: version, exact: true} }

// AnyVersion appends at whatever version a stream has.
func AnyVersion() Expectation { return Expectation{isAny: true} }

// To makes one stream's part of an [AppendRequest]. With no events, the stream is only checked.
func To(stream string, expect Expectation, events ...*NewEvent) *StreamAppend {
	part := &StreamAppend{Stream: stream, Events: events}
	if expect.exact {
		part.Expectation = &quipuv1.StreamAppend_ExpectedVersion{ExpectedVersion: expect.version}
	} else if expect.isAny {
		part.Expectation = &quipuv1.StreamAppend_AnyVersion{AnyVersion: true}
	}
	return part
}

// Append stores events in one stream, and returns once they are on disk. For several streams, a
// condition or a key of your own, and for how it is sent, see [Client.Submit].
func (c *Client) Append(ctx context.Context, stream string, expect Expectation, events ...*NewEvent) (*AppendResponse, error) {
	return c.Submit(ctx, &AppendRequest{Streams: []*StreamAppend{To(stream, expect, events...)}}).Wait()
}

// Submit queues an append. It blocks only while 32 MiB are queued, and does not keep the request.
//
// Appends are decided in the order of their submission. Those that queue up while a call is under
// way share the next one, and each succeeds or fails on its own. A request without an idempotency
// key gets a random one. Through an outage it is sent again under that key, until ctx ends or, if
// ctx has no deadline, for the retry timeout.
//
// A failed append is not stored, unless its error is an [*OutcomeUnknownError].
func (c *Client) Submit(ctx context.Context, request *AppendRequest) *Pending {
	p := &Pending{key: request.GetIdempotencyKey(), done: make(chan struct{})}
	p.ctx, p.cancel = c.withDeadline(ctx)
	err := p.encode(request)
	if err == nil {
		err = c.batcher.add(p)
	}
	if err != nil {
		p.settle(nil, err)
	}
	return p
}

// A Pending is an append that has been submitted.
type Pending struct {
	key     string
	encoded []byte
	load    load
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{}

	mu         sync.Mutex
	isSettled  bool
	isInFlight bool
	isDoubtful bool  // an attempt may have stored it
	setback    error // why the last attempt failed
	response   *AppendResponse
	err        error
}

// Wait blocks until the append has an outcome, or its context ends.
func (p *Pending) Wait() (*AppendResponse, error) {
	select {
	case <-p.done:
	case <-p.ctx.Done():
		p.abandon(p.ctx.Err())
	}
	return p.response, p.err
}

// Encoding each append by itself keeps a bad string in one from failing a batch.
func (p *Pending) encode(request *AppendRequest) (err error) {
	// The key goes first, as a field of its own: an empty one in the request takes no bytes.
	var keyField []byte
	if p.key == "" {
		p.key = rand.Text()
		keyField = protowire.AppendTag(make([]byte, 0, 32), idempotencyKeyField, protowire.BytesType)
		keyField = protowire.AppendString(keyField, p.key)
	}
	p.encoded, err = proto.MarshalOptions{}.MarshalAppend(keyField, request)
	if err != nil {
		return invalid("the append cannot be encoded: %v", err)
	}
	if len(p.encoded) > requestLimit.bytes {
		return invalid("the append has %d bytes, and a request may have %d", len(p.encoded), requestLimit.bytes)
	}
	p.load = loadOf(request, len(p.encoded))
	return nil
}

// takeOff marks the start of an attempt, unless the append is no longer wanted.
func (p *Pending) takeOff() bool {
	if err := p.ctx.Err(); err != nil {
		p.abandon(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isInFlight = !p.isSettled
	return p.isInFlight
}

// land records a failed attempt.
func (p *Pending) land(err error, mayBeStored bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isInFlight = false
	p.isDoubtful = p.isDoubtful || mayBeStored
	p.setback = err
}

// abandon gives the append up without an answer.
func (p *Pending) abandon(cause error) {
	p.mu.Lock()
	if p.setback != nil && p.setback != cause {
		cause = fmt.Errorf("%w, after: %w", cause, p.setback)
	}
	p.mu.Unlock()
	p.settle(nil, cause)
}

// settle sets the outcome, unless there is one.
func (p *Pending) settle(response *AppendResponse, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isSettled {
		return
	}
	if err != nil && (p.isInFlight || p.isDoubtful && !provesNotStored(err)) {
		err = &OutcomeUnknownError{p.key, err}
	}
	p.isSettled, p.response, p.err = true, response, err
	close(p.done)
	p.cancel()
}

// provesNotStored says whether a refusal also holds for the attempts before it: the server gives
// these after it has looked the key up, or gives them every time.
func provesNotStored(err error) bool {
	switch ReasonOf(err) {
	case quipuv1.Reason_REASON_VERSION_CONFLICT, quipuv1.Reason_REASON_CONDITION_FAILED,
		quipuv1.Reason_REASON_KEY_REUSED, quipuv1.Reason_REASON_INVALID:
		return true
	}
	return false
}
