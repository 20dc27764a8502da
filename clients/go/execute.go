package quipu

import (
	"context"
	"errors"
	"time"

	"quipu/quipuv1"
)

const (
	// A command loses only when another wins, so this many racers all get through.
	maxDecisions     = 256
	longestRacePause = 100 * time.Millisecond
)

// A Command is a decision about one stream.
type Command[S any] struct {
	Stream string
	// ID, if set, is the idempotency key: the command takes effect once, however often it is sent.
	ID string
	// Decide gives the events to append, if any, or an error that rejects the command. It may be
	// called again, so it must have no side effects and leave the state as it is.
	Decide func(S) ([]*NewEvent, error)
}

// A Result is what a command did.
type Result struct {
	// Version is the stream's after the command's events or, with none, the one it was decided on.
	Version uint64
	// Position is that of the command's last event; 0 if it had none.
	Position uint64
	// Duplicate is true if the command's ID had been stored before. This is then its first result.
	Duplicate bool
}

// Execute loads the command's stream, decides, and appends at the version that it read. On a
// conflict it folds the new events and decides again, up to 256 times.
//
// If Decide rejects the command, its error is returned as it is, with the Version it was decided on.
// A command whose ID is stored gets its first result, whatever it would decide now.
func Execute[S any](ctx context.Context, client *Client, aggregate Aggregate[S], command Command[S]) (Result, error) {
	f, err := aggregate.load(ctx, client, &ReadRequest{Stream: command.Stream})
	if err != nil {
		return Result{}, err
	}
	save := f.prepareSnapshot(ctx)
	defer save()

	for decisions := 1; ; decisions++ {
		events, rejection := command.Decide(f.state)
		if rejection != nil || len(events) == 0 {
			return command.unlessStored(ctx, client, Result{Version: f.version}, rejection)
		}
		result, err := command.append(ctx, client, AtVersion(f.version), events...)
		if _, lost := errors.AsType[*ConflictError](err); !lost || decisions == maxDecisions {
			return result, err
		}
		pause(ctx, decisions-1, longestRacePause)
		if err := f.catchUp(ctx); err != nil {
			return Result{}, err
		}
	}
}

// unlessStored gives the command's first result if there is one, and otherwise what it is passed.
func (c Command[S]) unlessStored(ctx context.Context, client *Client, result Result, err error) (Result, error) {
	if c.ID != "" {
		// An append of no events looks the key up without using it.
		if first, err := c.append(ctx, client, AnyVersion()); err != nil || first.Duplicate {
			return first, err
		}
	}
	return result, err
}

func (c Command[S]) append(ctx context.Context, client *Client, expect Expectation, events ...*NewEvent) (Result, error) {
	request := &AppendRequest{Streams: []*StreamAppend{To(c.Stream, expect, events...)}, IdempotencyKey: c.ID}
	response, err := client.Submit(ctx, request).Wait()
	isDuplicate := response.GetDuplicate()
	if ReasonOf(err) == quipuv1.Reason_REASON_KEY_REUSED {
		response, isDuplicate = failureOf(err).FirstAnswer, true
	}
	for _, stream := range response.GetStreams() {
		// A key that was used on another stream is not this command's, and stays an error.
		if stream.Stream == c.Stream {
			return Result{stream.Version, response.LastPosition, isDuplicate && c.ID != ""}, nil
		}
	}
	return Result{}, err
}
