package quipu_test

// These tests cover what a real server cannot be made to do. The scenarios in tests/clients, which
// all clients share, cover the rest.

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"quipu"
	"quipu/quipuv1"
)

type standIn struct {
	quipuv1.UnimplementedEventStoreServer
	quipuv1.UnimplementedGroupsServer
	quipuv1.UnimplementedAdminServer

	events     []*quipu.Event               // of every read, subscription and member
	snapshot   *quipuv1.Snapshot            // for a read that asks for one
	onAppend   appendHook                   // sees the appends of each call, and may fail it
	answers    chan *quipuv1.ConsumeRequest // what members send after their joins
	readsEnded chan struct{}                // if set, a read lasts until it is cancelled
}

type appendHook func(context.Context, []*quipu.AppendRequest) error

func (s *standIn) Append(ctx context.Context, request *quipu.AppendRequest) (*quipu.AppendResponse, error) {
	return &quipu.AppendResponse{}, s.onAppend(ctx, []*quipu.AppendRequest{request})
}

func (s *standIn) AppendBatch(ctx context.Context, request *quipuv1.AppendBatchRequest) (*quipuv1.AppendBatchResponse, error) {
	response := &quipuv1.AppendBatchResponse{}
	for range request.Appends {
		stored := &quipuv1.AppendResult_Response{Response: &quipu.AppendResponse{}}
		response.Results = append(response.Results, &quipuv1.AppendResult{Outcome: stored})
	}
	return response, s.onAppend(ctx, request.Appends)
}

func (s *standIn) Read(request *quipu.ReadRequest, call quipuv1.EventStore_ReadServer) error {
	response := &quipu.ReadResponse{Events: s.events, Checkpoint: "end"}
	if request.SnapshotKind != "" && s.snapshot != nil {
		response.Snapshot, response.Events = s.snapshot, s.events[s.snapshot.Version:]
	}
	err := call.Send(response)
	if s.readsEnded != nil {
		<-call.Context().Done()
		close(s.readsEnded)
	}
	return err
}

func (s *standIn) Subscribe(_ *quipu.SubscribeRequest, call quipuv1.EventStore_SubscribeServer) error {
	return call.Send(&quipuv1.SubscribeResponse{Events: s.events, Checkpoint: "end"})
}

func (s *standIn) Consume(call quipuv1.Groups_ConsumeServer) error {
	defer close(s.answers)
	err := call.Send(&quipuv1.ConsumeResponse{Events: s.events})
	for err == nil {
		var request *quipuv1.ConsumeRequest
		if request, err = call.Recv(); err == nil && request.Join == nil {
			s.answers <- request
		}
	}
	return nil
}

func (s *standIn) serve(t *testing.T, options ...grpc.ServerOption) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := grpc.NewServer(options...)
	s.answers = make(chan *quipuv1.ConsumeRequest, 100)
	quipuv1.RegisterEventStoreServer(server, s)
	quipuv1.RegisterGroupsServer(server, s)
	quipuv1.RegisterAdminServer(server, s)
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func connect(t *testing.T, address string, options ...quipu.Option) *quipu.Client {
	client, err := quipu.Connect(address, append(options, quipu.WithLogger(slog.New(slog.DiscardHandler)))...)
	check(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func refusal(code codes.Code, reason quipuv1.Reason) error {
	failure := &quipuv1.Failure{Code: int32(code), Reason: reason, Message: "as the test wants"}
	refused, _ := status.New(code, failure.Message).WithDetails(failure)
	return refused.Err()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
