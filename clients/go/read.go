package quipu

import (
	"context"
	"io"
	"iter"

	"google.golang.org/grpc"

	"quipu/quipuv1"
)

// Read gives the events that a request selects, up to the head as it was when the loop began. An
// error is the last item. Leaving the loop cancels the call.
func (c *Client) Read(ctx context.Context, request *ReadRequest) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		if request.GetSnapshotKind() != "" {
			yield(nil, invalid("Read would drop the snapshot: use Load or ReadBatches"))
			return
		}
		for response, err := range c.ReadBatches(ctx, request) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, event := range response.Events {
				if !yield(event, nil) {
					return
				}
			}
		}
	}
}

// ReadBatches is [Client.Read] by whole responses, which also have the head for an append's
// condition, the stream's version, a checkpoint and any snapshot. There is at least one. A response
// that is cut short by an [*UpcastError] has no checkpoint.
func (c *Client) ReadBatches(ctx context.Context, request *ReadRequest) iter.Seq2[*ReadResponse, error] {
	return func(yield func(*ReadResponse, error) bool) {
		for response, err := range responses(ctx, c, c.store.Read, request) {
			if err != nil {
				yield(nil, err)
				return
			}
			if response.Events, err = upcastPrefix(response.Events); err != nil {
				response.Checkpoint = ""
				if yield(response, nil) {
					yield(nil, err)
				}
				return
			}
			if !yield(response, nil) {
				return
			}
		}
	}
}

// ListStreams gives the streams whose names start with prefix, in the byte order of their names.
func (c *Client) ListStreams(ctx context.Context, prefix string) iter.Seq2[*quipuv1.StreamInfo, error] {
	return func(yield func(*quipuv1.StreamInfo, error) bool) {
		request := &quipuv1.ListStreamsRequest{Prefix: prefix}
		for {
			page, err := unary(ctx, c, c.store.ListStreams, request)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, stream := range page.Streams {
				if !yield(stream, nil) {
					return
				}
			}
			if request.After = page.NextAfter; request.After == "" {
				return
			}
		}
	}
}

// upcastPrefix gives the events before the first that could not be upcast, and that one's error.
func upcastPrefix(events []*Event) ([]*Event, error) {
	for i, event := range events {
		if event.UpcastError != "" {
			return events[:i], &UpcastError{event}
		}
	}
	return events, nil
}

// A method is one of a generated stub.
type method[Request, Result any] = func(context.Context, Request, ...grpc.CallOption) (Result, error)

func unary[Request, Response any](ctx context.Context, c *Client, call method[Request, Response], request Request) (Response, error) {
	response, err := call(ctx, request)
	return response, c.explain(ctx, err)
}

// responses makes a streaming call for each loop over it.
func responses[Request, Response any](ctx context.Context, c *Client, call method[Request, grpc.ServerStreamingClient[Response]], request Request) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := call(ctx, request)
		for err == nil {
			var response *Response
			if response, err = stream.Recv(); err == nil && !yield(response, nil) {
				return
			}
		}
		if err != io.EOF {
			yield(nil, c.explain(ctx, err))
		}
	}
}
