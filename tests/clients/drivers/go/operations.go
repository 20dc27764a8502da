package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"quipu"
	"quipu/quipuv1"
)

// An operation is a line of the input.
type operation struct {
	ID, Target                      int
	Op, Fail, Prefix, Subject       string
	Request                         json.RawMessage
	Stream, CommandID, SnapshotKind string
	Amount, SnapshotEvery           json.Number
	benchmark

	*driver
	pending *quipu.Pending
}

func (op *operation) run(ctx context.Context) (any, error) {
	client := op.client
	switch op.Op {
	case "append":
		return op.pending.Wait()
	case "read":
		return nil, replyEach(op, client.Read(ctx, parse[quipu.ReadRequest](op)))
	case "subscribe":
		return nil, op.subscribe(ctx)
	case "consume":
		return nil, op.consume(ctx)
	case "cancel":
		if cancel, ok := op.cancels.Load(op.Target); ok {
			cancel.(context.CancelFunc)()
		}
		return nil, nil
	case "execute":
		return op.execute(ctx)
	case "listStreams":
		return nil, replyEach(op, client.ListStreams(ctx, op.Prefix))
	case "exportSubject":
		return nil, op.exportSubject(ctx)
	case "listGroups":
		return nil, replyEach(op, client.ListGroups(ctx, parse[quipuv1.ListGroupsRequest](op)))
	case "erase":
		return client.Erase(ctx, parse[quipuv1.EraseRequest](op))
	case "applySchema":
		return client.ApplySchema(ctx, parse[quipuv1.ApplyRequest](op), nil)
	case "listSchema":
		return client.ListSchema(ctx)
	case "info":
		return client.Info(ctx)
	case "dropSnapshots":
		return client.DropSnapshots(ctx, parse[quipuv1.DropSnapshotsRequest](op))
	case "resetGroup":
		return client.ResetGroup(ctx, parse[quipuv1.ResetGroupRequest](op))
	case "releaseParked":
		return client.ReleaseParked(ctx, parse[quipuv1.ReleaseParkedRequest](op))
	case "deleteGroup":
		return client.DeleteGroup(ctx, parse[quipuv1.DeleteGroupRequest](op))
	case "backup":
		return client.Backup(ctx, nil)
	case "verify":
		result, _, err := client.Verify(ctx, parse[quipuv1.VerifyRequest](op), nil)
		return result, err
	case "bench":
		return op.measure(ctx, op.driver)
	}
	return nil, fmt.Errorf("there is no operation %q", op.Op)
}

func parse[M any](op *operation) *M {
	message := new(M)
	if op.Request != nil {
		check(protojson.Unmarshal(op.Request, any(message).(proto.Message)))
	}
	return message
}

func replyEach[M proto.Message](op *operation, items iter.Seq2[M, error]) error {
	for item, err := range items {
		if err != nil {
			return err
		}
		op.reply("item", item)
	}
	return nil
}

func (op *operation) exportSubject(ctx context.Context) error {
	for update, err := range op.client.ExportSubject(ctx, &quipuv1.ExportSubjectRequest{Subject: op.Subject}) {
		if err != nil {
			return err
		}
		if update.Event != nil {
			op.reply("item", update.Event)
		}
	}
	return nil
}

func (op *operation) subscribe(ctx context.Context) error {
	for update, err := range op.client.Subscribe(ctx, parse[quipu.SubscribeRequest](op)) {
		switch {
		case err != nil:
			return err
		case update.Event != nil:
			op.reply("item", object{"event": toJSON(update.Event)})
		case update.Erasure != nil:
			op.reply("item", object{"erasure": toJSON(update.Erasure)})
		}
	}
	return nil
}

func (op *operation) consume(ctx context.Context) error {
	return op.client.Consume(ctx, parse[quipu.Join](op), quipu.Handler{
		Event: func(_ context.Context, delivery quipu.Delivery) error {
			op.reply("item", object{"event": toJSON(delivery.Event), "redelivered": delivery.Count > 1})
			if delivery.Event.Type == op.Fail {
				return errors.New("told to fail")
			}
			return nil
		},
		Erasure: func(_ context.Context, erasure *quipu.Erasure) error {
			op.reply("item", object{"erasure": toJSON(erasure)})
			return nil
		},
	})
}

type movement struct {
	Amount int64 `json:"amount"`
}

var (
	moved       = quipu.EventType[movement]{Name: "Moved"}
	errRejected = errors.New("the sum would fall below 0")
)

func (op *operation) execute(ctx context.Context) (any, error) {
	amount := must(op.Amount.Int64())
	folded, hasDecided := 0, false
	ledger := quipu.Aggregate[int64]{Evolve: func(sum int64, event *quipu.Event) (int64, error) {
		if !hasDecided {
			folded++
		}
		payload, err := moved.Decode(event)
		return sum + payload.Amount, err
	}}
	if op.SnapshotKind != "" {
		ledger.Snapshots = quipu.JSONSnapshots[int64](op.SnapshotKind)
		ledger.Snapshots.Every, _ = strconv.Atoi(op.SnapshotEvery.String())
	}
	result, err := quipu.Execute(ctx, op.client, ledger, quipu.Command[int64]{
		Stream: op.Stream,
		ID:     op.CommandID,
		Decide: func(sum int64) ([]*quipu.NewEvent, error) {
			hasDecided = true
			if amount == 0 {
				return nil, nil
			}
			if sum+amount < 0 {
				return nil, errRejected
			}
			event, err := moved.New(movement{amount})
			return []*quipu.NewEvent{event}, err
		},
	})
	version := strconv.FormatUint(result.Version, 10)
	return object{"version": version, "duplicate": result.Duplicate, "folded": folded}, err
}
