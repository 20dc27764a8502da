// The stock ledger folds movements into a level, and lets buyers race for the last unit.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"quipu"
)

const buyers = 50

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "Usage: stock SKU")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, sku string) error {
	store, err := quipu.Connect("")
	if err != nil {
		return err
	}
	defer store.Close()
	stock := ledger{store, "stock-" + sku}

	// With no events, an append only checks the version.
	if _, err := store.Append(ctx, stock.stream, quipu.AtVersion(0)); err != nil {
		return fmt.Errorf("this needs a SKU with no ledger yet: %w", err)
	}
	for _, amount := range []int64{+100, -2, +2, -1, 0} {
		if err := stock.move(ctx, amount); err != nil {
			return err
		}
	}
	now, err := stock.units(ctx, nil)
	if err != nil {
		return err
	}
	earlier, err := stock.units(ctx, new(uint64(2)))
	if err != nil {
		return err
	}
	fmt.Printf("in stock: %d\nas of version 2: %d\n", now, earlier)

	if err := stock.move(ctx, 1-now); err != nil {
		return err
	}
	return race(ctx, stock)
}

func race(ctx context.Context, stock ledger) error {
	var served, turnedAway atomic.Int32
	var group errgroup.Group
	for range buyers {
		group.Go(func() error {
			switch err := stock.move(ctx, -1); {
			case err == nil:
				served.Add(1)
			case errors.Is(err, errSoldOut):
				turnedAway.Add(1)
			default:
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf("%d buyers raced for the last unit: %d got it, %d found it sold out\n",
		buyers, served.Load(), turnedAway.Load())
	return nil
}
