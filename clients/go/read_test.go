package quipu_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"quipu"
	"quipu/quipuv1"
)

const beyondFloats = 9007199254740993

func ignoreErasure(context.Context, *quipu.Erasure) error { return nil }

// answered sums up what a member that has left sent.
func (s *standIn) answered() string {
	var acks, fails, parks []uint64
	for request := range s.answers {
		acks, fails = append(acks, request.Acks...), append(fails, request.Fails...)
		parks = append(parks, request.Parks...)
	}
	return fmt.Sprint("acks ", acks, " fails ", fails, " parks ", parks)
}

func TestAnUpcastErrorIsRaisedAfterTheEventsBeforeIt(t *testing.T) {
	server := &standIn{events: []*quipu.Event{
		{Position: beyondFloats}, {Position: beyondFloats + 1, UpcastError: "no price"}, {Position: beyondFloats + 2},
	}}
	client := connect(t, server.serve(t))
	var seen []uint64
	verify := func(way string, err error) {
		failed, ok := errors.AsType[*quipu.UpcastError](err)
		if !ok || failed.Event.Position != beyondFloats+1 || !slices.Equal(seen, []uint64{beyondFloats}) {
			t.Errorf("%s gave %v, and then %v", way, seen, err)
		}
		seen = nil
	}

	var last error
	for event, err := range client.Read(t.Context(), &quipu.ReadRequest{}) {
		if last = err; err == nil {
			seen = append(seen, event.Position)
		}
	}
	verify("Read", last)
	for update, err := range client.Subscribe(t.Context(), &quipu.SubscribeRequest{}) {
		if last = err; err == nil {
			seen = append(seen, update.Event.GetPosition()) // a checkpoint would show as 0
		}
	}
	verify("Subscribe", last)
	verify("Consume", client.Consume(t.Context(), &quipu.Join{}, quipu.Handler{
		Event: func(_ context.Context, delivery quipu.Delivery) error {
			seen = append(seen, delivery.Event.Position)
			return nil
		},
		Erasure: ignoreErasure,
	}))
	if got := server.answered(); got != "acks [9007199254740993] fails [] parks []" {
		t.Error(got)
	}
}

func TestLeavingAReadCancelsItsCall(t *testing.T) {
	server := &standIn{events: []*quipu.Event{{}}, readsEnded: make(chan struct{})}
	for range connect(t, server.serve(t)).Read(t.Context(), &quipu.ReadRequest{}) {
		break
	}
	select {
	case <-server.readsEnded:
	case <-time.After(time.Minute):
		t.Error("the call is still open")
	}
}

func TestAMemberParksFailsAndLeavesBeforeItPassesAPanicOn(t *testing.T) {
	server := &standIn{events: []*quipu.Event{
		{Position: 1, Stream: "a", Type: "park"}, {Position: 2, Stream: "a"},
		{Position: 3, Stream: "b"}, {Position: 4, Stream: "b", Type: "panic"},
	}}
	defer func() {
		if got := fmt.Sprint(recover(), ": ", server.answered()); got != "bug: acks [3] fails [4] parks [1]" {
			t.Error(got)
		}
	}()
	connect(t, server.serve(t)).Consume(t.Context(), &quipu.Join{}, quipu.Handler{
		Event: func(_ context.Context, delivery quipu.Delivery) error {
			switch delivery.Event.Type {
			case "park":
				return quipu.Park(errors.New("hopeless"))
			case "panic":
				panic("bug")
			}
			return nil
		},
		Erasure: ignoreErasure,
	})
}

func TestASlowHandlerDoesNotHoldBackEarlierAcknowledgements(t *testing.T) {
	server := &standIn{events: []*quipu.Event{{Position: 1}, {Position: 2}}}
	ctx, cancel := context.WithCancel(t.Context())
	check(t, connect(t, server.serve(t)).Consume(ctx, &quipu.Join{}, quipu.Handler{
		Event: func(_ context.Context, delivery quipu.Delivery) error {
			if delivery.Event.Position == 2 {
				defer cancel()
				select {
				case <-server.answers:
				case <-time.After(time.Minute):
					t.Error("the first event is not acknowledged")
				}
			}
			return nil
		},
		Erasure: ignoreErasure,
	}))
}

func TestASnapshotThatCannotBeUsedOrSavedDoesNotFailTheCommand(t *testing.T) {
	server := &standIn{
		events:   []*quipu.Event{{Version: 1}, {Version: 2}},
		snapshot: &quipuv1.Snapshot{Version: 1, Data: []byte("{")},
	}
	count := quipu.Aggregate[int]{
		Evolve:    func(count int, _ *quipu.Event) (int, error) { return count + 1, nil },
		Snapshots: quipu.JSONSnapshots[int]("count/1"),
	}
	count.Snapshots.Every = 1
	var decidedOn int
	_, err := quipu.Execute(t.Context(), connect(t, server.serve(t)), count, quipu.Command[int]{
		Stream: "s",
		Decide: func(count int) ([]*quipu.NewEvent, error) { decidedOn = count; return nil, nil },
	})
	if err != nil || decidedOn != 2 {
		t.Errorf("decided on %d, with %v", decidedOn, err)
	}
}
