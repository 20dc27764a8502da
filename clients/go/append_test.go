package quipu_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"quipu"
	"quipu/quipuv1"
)

func appendOf(stream string, events ...*quipu.NewEvent) *quipu.AppendRequest {
	return &quipu.AppendRequest{Streams: []*quipu.StreamAppend{quipu.To(stream, quipu.AnyVersion(), events...)}}
}

// heldClient has a call under way, so that appends queue up until release is called.
func heldClient(t *testing.T) (client *quipu.Client, release func(), calls chan []*quipu.AppendRequest) {
	calls, released := make(chan []*quipu.AppendRequest, 100), make(chan struct{})
	server := &standIn{onAppend: func(_ context.Context, appends []*quipu.AppendRequest) error {
		calls <- appends
		<-released
		return nil
	}}
	client = connect(t, server.serve(t), quipu.WithRetryTimeout(time.Hour))
	client.Submit(t.Context(), appendOf("held"))
	<-calls
	return client, func() { close(released) }, calls
}

func TestQueuedAppendsGoInOrderInBatchesWithinEachLimit(t *testing.T) {
	part := quipu.To("s", quipu.AnyVersion())
	for limit, c := range map[string]struct {
		request *quipu.AppendRequest
		sizes   []int
	}{
		"appends": {appendOf("s"), []int{1000, 1000, 1}},
		"bytes":   {appendOf("s", &quipu.NewEvent{Data: make([]byte, 1<<20)}), []int{3, 3, 2}},
		"events":  {appendOf("s", slices.Repeat([]*quipu.NewEvent{{}}, 50_000)...), []int{2, 1}},
		"streams": {&quipu.AppendRequest{Streams: slices.Repeat([]*quipu.StreamAppend{part}, 1024)}, []int{4, 1}},
	} {
		t.Run(limit, func(t *testing.T) {
			client, release, calls := heldClient(t)
			var sent []string
			var last *quipu.Pending
			for _, size := range c.sizes {
				for range size {
					c.request.IdempotencyKey = strconv.Itoa(len(sent))
					sent = append(sent, c.request.IdempotencyKey)
					last = client.Submit(t.Context(), c.request)
				}
			}
			release()
			_, err := last.Wait()
			check(t, err)

			var sizes []int
			var got []string
			for len(calls) > 0 {
				batch := <-calls
				sizes = append(sizes, len(batch))
				for _, request := range batch {
					got = append(got, request.IdempotencyKey)
				}
			}
			if !slices.Equal(sizes, c.sizes) || !slices.Equal(got, sent) {
				t.Errorf("batches of %v, with the keys %v", sizes, got)
			}
		})
	}
}

func TestACancelledOrUnencodableAppendIsNotSentAndTouchesNoOther(t *testing.T) {
	client, release, calls := heldClient(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := client.Submit(ctx, appendOf("cancelled"))
	unencodable := client.Submit(t.Context(), appendOf("\xff"))
	good := client.Submit(t.Context(), appendOf("good"))
	cancel()
	release()

	_, err := good.Wait()
	check(t, err)
	if batch := <-calls; len(batch) != 1 || batch[0].Streams[0].Stream != "good" {
		t.Errorf("sent %v", batch)
	}
	if _, err := cancelled.Wait(); err != context.Canceled {
		t.Errorf("the cancelled one got %v", err)
	}
	if _, err := unencodable.Wait(); quipu.ReasonOf(err) != quipuv1.Reason_REASON_INVALID {
		t.Errorf("the unencodable one got %v", err)
	}
}

func TestAFullQueuePushesBack(t *testing.T) {
	client, release, _ := heldClient(t)
	defer release()
	large := appendOf("s", &quipu.NewEvent{Data: make([]byte, 3<<20)})
	for range 10 {
		client.Submit(t.Context(), large)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if client.Submit(ctx, large); ctx.Err() == nil {
		t.Error("more than 32 MiB were queued")
	}
}

func TestAnErrorSaysUnknownOnlyIfAnAttemptMayHaveStoredTheAppend(t *testing.T) {
	const fromANewerServer = quipuv1.Reason(999)
	lost := refusal(codes.Unknown, quipuv1.Reason_REASON_OUTCOME_UNKNOWN)
	busy := refusal(codes.ResourceExhausted, quipuv1.Reason_REASON_OVERLOADED)
	denied := refusal(codes.PermissionDenied, fromANewerServer)
	conflict := refusal(codes.Aborted, quipuv1.Reason_REASON_VERSION_CONFLICT)
	for name, c := range map[string]struct {
		first, second error
		isUnknown     bool
		text          string
	}{
		"busy, then denied":     {busy, denied, false, "PermissionDenied: as the test wants"},
		"lost, then denied":     {lost, denied, true, "PermissionDenied: as the test wants"},
		"lost, then a conflict": {lost, conflict, false, "is at version"},
	} {
		t.Run(name, func(t *testing.T) {
			keys, answers := make(chan string, 2), make(chan error, 2)
			answers <- c.first
			answers <- c.second
			server := &standIn{onAppend: func(_ context.Context, appends []*quipu.AppendRequest) error {
				keys <- appends[0].IdempotencyKey
				return <-answers
			}}
			_, err := connect(t, server.serve(t)).Append(t.Context(), "s", quipu.AnyVersion())
			key := <-keys
			if again := <-keys; key == "" || again != key {
				t.Errorf("sent under %q, and then under %q", key, again)
			}
			unknown, isUnknown := errors.AsType[*quipu.OutcomeUnknownError](err)
			if isUnknown != c.isUnknown || isUnknown && unknown.IdempotencyKey != key || !strings.Contains(err.Error(), c.text) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnAppendThatIsGivenUpInFlightHasAnUnknownOutcome(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := &standIn{onAppend: func(call context.Context, _ []*quipu.AppendRequest) error {
		cancel()
		<-call.Done()
		return nil
	}}
	_, err := connect(t, server.serve(t)).Append(ctx, "s", quipu.AnyVersion())
	if _, ok := errors.AsType[*quipu.OutcomeUnknownError](err); !ok || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
