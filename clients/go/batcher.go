package quipu

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/encoding/protowire"

	"quipu/quipuv1"
)

const (
	queueBytes   = 32 << 20
	pendingBytes = 512 // about what a queued append takes beside its encoding

	appendsField        = 1 // of AppendBatchRequest
	idempotencyKeyField = 3 // of AppendRequest
)

// A load is what counts against the limits of a request.
type load struct{ appends, streams, events, bytes int }

var requestLimit = load{appends: 1000, streams: 4096, events: 100_000, bytes: 4 << 20}

func loadOf(request *AppendRequest, size int) load {
	l := load{appends: 1, bytes: protowire.SizeTag(appendsField) + protowire.SizeBytes(size)}
	for _, part := range request.GetStreams() {
		l.streams++
		l.events += len(part.GetEvents())
	}
	return l
}

func (l load) plus(m load) load {
	return load{l.appends + m.appends, l.streams + m.streams, l.events + m.events, l.bytes + m.bytes}
}

func (l load) fits(limit load) bool {
	return l.appends <= limit.appends && l.streams <= limit.streams &&
		l.events <= limit.events && l.bytes <= limit.bytes
}

// A batcher sends appends one call at a time, and finishes each batch, with its retries, before it
// starts the next. That is what keeps their order: calls side by side could overtake each other.
type batcher struct {
	client *Client
	room   *semaphore.Weighted

	mu        sync.Mutex
	queue     []*Pending
	isSending bool
}

func newBatcher(client *Client) *batcher {
	return &batcher{client: client, room: semaphore.NewWeighted(queueBytes)}
}

func (b *batcher) add(p *Pending) error {
	if err := b.room.Acquire(p.ctx, int64(p.load.bytes+pendingBytes)); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = append(b.queue, p)
	if !b.isSending {
		b.isSending = true
		go b.drain()
	}
	return nil
}

func (b *batcher) drain() {
	for {
		batch, taken := b.take()
		if len(batch) == 0 {
			return
		}
		b.deliver(batch)
		b.room.Release(int64(taken.bytes + taken.appends*pendingBytes))
		// Writers that were just answered often have their next append at hand. Letting them run
		// makes one full batch, and one sync, out of two halves that would take turns.
		runtime.Gosched()
	}
}

// take gives as much of the queue as one request holds. An append past the limits goes alone, for
// the server to refuse.
func (b *batcher) take() (batch []*Pending, taken load) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.queue {
		if taken.appends > 0 && !taken.plus(p.load).fits(requestLimit) {
			break
		}
		taken = taken.plus(p.load)
	}
	batch = slices.Clone(b.queue[:taken.appends])
	b.queue = slices.Delete(b.queue, 0, taken.appends)
	b.isSending = len(batch) > 0
	return batch, taken
}

// deliver returns once every append of the batch is settled.
func (b *batcher) deliver(batch []*Pending) {
	for failures := 0; ; failures++ {
		if b.client.life.Err() != nil {
			for _, p := range batch {
				p.abandon(ErrClosed)
			}
			return
		}
		batch = slices.DeleteFunc(batch, func(p *Pending) bool { return !p.takeOff() })
		if len(batch) > 0 {
			batch = b.attempt(batch)
		}
		if len(batch) == 0 {
			return
		}
		pause(b.client.life, failures, longestPause)
	}
}

// attempt makes one call, and gives the appends that need another.
func (b *batcher) attempt(batch []*Pending) (again []*Pending) {
	ctx, cancel := context.WithDeadline(b.client.life, lastDeadline(batch))
	defer cancel()
	var reached peer.Peer
	results, callErr := b.call(ctx, batch, grpc.Peer(&reached))
	callErr = b.client.explain(ctx, callErr)

	for i, p := range batch {
		err := callErr
		if err == nil {
			if response := results[i].GetResponse(); response != nil {
				p.settle(response, nil)
				continue
			}
			err = errorOf(results[i].GetFailure())
		}
		reason := ReasonOf(err)
		p.land(err, reason == quipuv1.Reason_REASON_OUTCOME_UNKNOWN ||
			reason == quipuv1.Reason_REASON_UNSPECIFIED && reached.Addr != nil)
		// After one that must go again, a refusal may be only for want of that one.
		if isTransient(err) || err == context.DeadlineExceeded || len(again) > 0 {
			again = append(again, p)
		} else {
			p.settle(nil, err)
		}
	}
	return again
}

// call passes the encoded appends as unknown fields, which are written as they are.
func (b *batcher) call(ctx context.Context, batch []*Pending, option grpc.CallOption) ([]*quipuv1.AppendResult, error) {
	if len(batch) == 1 {
		var request AppendRequest
		request.ProtoReflect().SetUnknown(batch[0].encoded)
		response, err := b.client.store.Append(ctx, &request, option)
		return []*quipuv1.AppendResult{{Outcome: &quipuv1.AppendResult_Response{Response: response}}}, err
	}
	size := 0
	for _, p := range batch {
		size += p.load.bytes
	}
	fields := make([]byte, 0, size)
	for _, p := range batch {
		fields = protowire.AppendTag(fields, appendsField, protowire.BytesType)
		fields = protowire.AppendBytes(fields, p.encoded)
	}
	var request quipuv1.AppendBatchRequest
	request.ProtoReflect().SetUnknown(fields)
	response, err := b.client.store.AppendBatch(ctx, &request, option)
	if err != nil {
		return nil, err
	}
	isEmpty := func(result *quipuv1.AppendResult) bool { return result.Outcome == nil }
	if len(response.Results) != len(batch) || slices.ContainsFunc(response.Results, isEmpty) {
		return nil, fmt.Errorf("the server did not give an outcome for each of %d appends", len(batch))
	}
	return response.Results, nil
}

func lastDeadline(batch []*Pending) (last time.Time) {
	for _, p := range batch {
		if deadline, _ := p.ctx.Deadline(); deadline.After(last) {
			last = deadline
		}
	}
	return last
}
