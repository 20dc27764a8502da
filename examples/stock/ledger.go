package main

import (
	"context"
	"errors"

	"quipu"
)

type movement struct {
	Amount int64 `json:"amount"`
}

var (
	stockMoved = quipu.EventType[movement]{Name: "StockMoved"}
	errSoldOut = errors.New("sold out")
)

// The level of stock is stored nowhere: it is the sum of the movements.
var level = quipu.Aggregate[int64]{
	Evolve: func(units int64, event *quipu.Event) (int64, error) {
		moved, err := stockMoved.Decode(event)
		return units + moved.Amount, err
	},
}

type ledger struct {
	store  *quipu.Client
	stream string
}

// move adds or takes units. A buyer who loses a race is decided again, and finds them gone.
func (l ledger) move(ctx context.Context, amount int64) error {
	_, err := quipu.Execute(ctx, l.store, level, quipu.Command[int64]{
		Stream: l.stream,
		Decide: func(units int64) ([]*quipu.NewEvent, error) {
			if units+amount < 0 {
				return nil, errSoldOut
			}
			event, err := stockMoved.New(movement{amount})
			return []*quipu.NewEvent{event}, err
		},
	})
	return err
}

// units gives the level as of a version, or now if that is nil.
func (l ledger) units(ctx context.Context, version *uint64) (int64, error) {
	units, _, err := level.Load(ctx, l.store, &quipu.ReadRequest{Stream: l.stream, ToVersion: version})
	return units, err
}
