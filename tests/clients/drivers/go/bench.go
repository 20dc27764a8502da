package main

import (
	"context"
	"crypto/rand"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"quipu"
	"quipu/quipuv1"
)

type benchmark struct {
	Via, Action       string
	InFlight          int
	Streams, Payloads []string
	Seconds           float64
}

// A path is a way to the server. A read of "" is of everything.
type path interface {
	append(ctx context.Context, stream string, version uint64, event *quipu.NewEvent) error
	read(ctx context.Context, stream string, touch func(*quipu.Event)) error
}

type library struct{ client *quipu.Client }

func (l library) append(ctx context.Context, stream string, version uint64, event *quipu.NewEvent) error {
	_, err := l.client.Append(ctx, stream, quipu.AtVersion(version), event)
	return err
}

func (l library) read(ctx context.Context, stream string, touch func(*quipu.Event)) error {
	for event, err := range l.client.Read(ctx, &quipu.ReadRequest{Stream: stream}) {
		if err != nil {
			return err
		}
		touch(event)
	}
	return nil
}

type stubs struct{ store quipuv1.EventStoreClient }

func (s stubs) append(ctx context.Context, stream string, version uint64, event *quipu.NewEvent) error {
	_, err := s.store.Append(ctx, &quipuv1.AppendRequest{
		Streams:        []*quipuv1.StreamAppend{quipu.To(stream, quipu.AtVersion(version), event)},
		IdempotencyKey: rand.Text(),
	})
	return err
}

func (s stubs) read(ctx context.Context, stream string, touch func(*quipu.Event)) error {
	call, err := s.store.Read(ctx, &quipuv1.ReadRequest{Stream: stream})
	for err == nil {
		var response *quipuv1.ReadResponse
		response, err = call.Recv()
		for _, event := range response.GetEvents() {
			touch(event)
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

type worker struct {
	events    int
	checksum  uint64
	latencies []time.Duration
}

func (w *worker) touch(event *quipu.Event) {
	w.events++
	w.checksum += event.Version + uint64(len(event.Data))
}

func (b benchmark) measure(ctx context.Context, d *driver) (any, error) {
	var via path = library{d.client}
	if b.Via == "stubs" {
		conn := must(grpc.NewClient(d.address, grpc.WithTransportCredentials(insecure.NewCredentials())))
		defer conn.Close()
		via = stubs{quipuv1.NewEventStoreClient(conn)}
	}
	if err := via.read(ctx, "connect-first", func(*quipu.Event) {}); err != nil {
		return nil, err
	}

	workers := make([]worker, b.InFlight)
	var group errgroup.Group
	start := time.Now()
	for w := range workers {
		group.Go(func() (err error) {
			workers[w], err = b.work(ctx, via, w, start.Add(time.Duration(b.Seconds*float64(time.Second))))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	seconds := time.Since(start).Seconds()

	var all worker
	for _, w := range workers {
		all.events += w.events
		all.latencies = append(all.latencies, w.latencies...)
	}
	slices.Sort(all.latencies)
	ms := func(percent int) float64 { return all.latencies[len(all.latencies)*percent/100].Seconds() * 1000 }
	return object{"events": all.events, "seconds": seconds, "p50Ms": ms(50), "p99Ms": ms(99)}, nil
}

func (b benchmark) work(ctx context.Context, via path, number int, end time.Time) (w worker, err error) {
	var streams []string
	for i := number; i < len(b.Streams); i += b.InFlight {
		streams = append(streams, b.Streams[i])
	}
	for round := 0; err == nil && (round == 0 || time.Now().Before(end)); round++ {
		start := time.Now()
		switch b.Action {
		case "append":
			event := &quipu.NewEvent{Type: "ItemAdded", Data: []byte(b.Payloads[round%len(b.Payloads)])}
			err = via.append(ctx, streams[round%len(streams)], uint64(round/len(streams)), event)
			w.events++
		case "load":
			err = via.read(ctx, streams[round%len(streams)], w.touch)
		default:
			err = via.read(ctx, "", w.touch)
		}
		w.latencies = append(w.latencies, time.Since(start))
	}
	return w, err
}
