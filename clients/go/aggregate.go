package quipu

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"google.golang.org/protobuf/proto"

	"quipu/quipuv1"
)

const saveTimeout = 5 * time.Second

// An Aggregate says how a stream's events fold into a state of the type S.
type Aggregate[S any] struct {
	// Initial gives the state of an empty stream. If it is nil, that is the zero value.
	Initial func() S
	// Evolve gives the state after an event. It may change the one that it gets. Required.
	Evolve func(S, *Event) (S, error)
	// MaxVersions caps types at the schema versions that Evolve knows.
	MaxVersions map[string]uint32
	// Snapshots, if set, spares loads most of the fold.
	Snapshots *Snapshots[S]
}

// Snapshots says how an aggregate's state is kept on the server.
type Snapshots[S any] struct {
	// Kind names the fold and the form of its state, such as "order/3". Change it when they do.
	Kind string
	// Every is how many events [Execute] must have folded to save a snapshot; 100 if it is 0.
	Every int
	// Encode and Decode are required, and must keep all of the state. See [JSONSnapshots].
	Encode func(S) ([]byte, error)
	Decode func([]byte) (S, error)
}

// JSONSnapshots keeps states as JSON. A state that does not come back from JSON as it was, such as
// one with an unexported field, is not saved, since later commands would be decided on a wrong one.
func JSONSnapshots[S any](kind string) *Snapshots[S] {
	decode := func(data []byte) (S, error) {
		var state S
		err := decodeJSON(data, &state)
		return state, err
	}
	encode := func(state S) ([]byte, error) {
		data, err := json.Marshal(state)
		if err != nil {
			return nil, err
		}
		if back, err := decode(data); err != nil || !reflect.DeepEqual(back, state) {
			return nil, fmt.Errorf("quipu: this %T does not come back from JSON as it was", state)
		}
		return data, nil
	}
	return &Snapshots[S]{Kind: kind, Encode: encode, Decode: decode}
}

// Load folds a stream, and gives the state and its version. The request names the stream, and may
// bound it by ToVersion, ToPosition or RecordedUntil to get an earlier state.
func (a Aggregate[S]) Load(ctx context.Context, client *Client, request *ReadRequest) (S, uint64, error) {
	f, err := a.load(ctx, client, request)
	if err != nil {
		var none S
		return none, 0, err
	}
	return f.state, f.version, nil
}

// A fold is a stream's state, which can be brought up to date.
type fold[S any] struct {
	Aggregate[S]
	client  *Client
	request *ReadRequest
	state   S
	version uint64
	folded  int    // events since the snapshot
	token   string // of the read that the fold began with
}

func (a Aggregate[S]) load(ctx context.Context, client *Client, request *ReadRequest) (*fold[S], error) {
	own := &ReadRequest{
		Stream: request.Stream, WithholdPersonal: request.WithholdPersonal,
		ToVersion: request.ToVersion, ToPosition: request.ToPosition, RecordedUntil: request.RecordedUntil,
	}
	if own.Stream == "" || !proto.Equal(own, request) {
		return nil, invalid("a load needs a Stream, and takes only ToVersion, ToPosition, RecordedUntil and WithholdPersonal beside it")
	}
	if s := a.Snapshots; a.Evolve == nil || s != nil && (s.Encode == nil || s.Decode == nil) {
		return nil, invalid("an Aggregate needs Evolve, and its Snapshots need Encode and Decode")
	}
	f := &fold[S]{Aggregate: a, client: client, request: own}
	if a.Initial != nil {
		f.state = a.Initial()
	}
	own.MaxVersions = a.MaxVersions
	if a.Snapshots != nil {
		own.SnapshotKind = a.Snapshots.Kind
	}
	return f, f.catchUp(ctx)
}

// catchUp folds the events that are new to it, and bridges outages as an append does.
func (f *fold[S]) catchUp(ctx context.Context) error {
	err := f.read(ctx)
	if !canResume(err) {
		return err
	}
	patience, cancel := f.client.withDeadline(ctx)
	defer cancel()
	for failures := 0; canResume(err) && patience.Err() == nil; failures++ {
		pause(patience, failures, longestPause)
		err = f.read(ctx)
	}
	return err
}

func (f *fold[S]) read(ctx context.Context) error {
	if f.version > 0 {
		f.request.SnapshotKind, f.request.AfterVersion = "", f.version
	}
	for response, err := range f.client.ReadBatches(ctx, f.request) {
		if err != nil {
			return err
		}
		f.token = cmp.Or(f.token, response.SnapshotToken)
		if snapshot := response.Snapshot; snapshot != nil {
			state, err := f.Snapshots.Decode(snapshot.Data)
			if err != nil {
				f.warn(ctx, "quipu: passing over a snapshot that does not decode", err)
				f.request.SnapshotKind = ""
				return f.read(ctx)
			}
			f.state, f.version = state, snapshot.Version
		}
		for _, event := range response.Events {
			if f.state, err = f.Evolve(f.state, event); err != nil {
				return fmt.Errorf("quipu: folding version %d of %q: %w", event.Version, event.Stream, err)
			}
			f.version = event.Version
			f.folded++
		}
	}
	return nil
}

// prepareSnapshot encodes the state now, if a snapshot is due, and gives the function that saves it.
// The state has only events as they were read: those about to be written may yet be upcast.
func (f *fold[S]) prepareSnapshot(ctx context.Context) (save func()) {
	if f.Snapshots == nil || f.folded < cmp.Or(f.Snapshots.Every, 100) {
		return func() {}
	}
	data, err := f.Snapshots.Encode(f.state)
	request := &quipuv1.SaveSnapshotRequest{
		Stream: f.request.Stream, Kind: f.Snapshots.Kind, Version: f.version, Data: data, SnapshotToken: f.token,
	}
	return func() {
		if err == nil {
			ctx, cancel := context.WithTimeout(ctx, saveTimeout)
			defer cancel()
			_, err = f.client.SaveSnapshot(ctx, request)
		}
		if err != nil {
			f.warn(ctx, "quipu: a snapshot was not saved", err)
		}
	}
}

func (f *fold[S]) warn(ctx context.Context, message string, err error) {
	f.client.logger.WarnContext(ctx, message, "stream", f.request.Stream, "kind", f.Snapshots.Kind, "error", err)
}
