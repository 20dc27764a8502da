// The driver lets the shared scenarios use the Go client. tests/clients/README.md has its protocol.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"quipu"
	"quipu/quipuv1"
)

type object = map[string]any

type driver struct {
	address string
	client  *quipu.Client
	cancels sync.Map // of running operations, by id

	writing sync.Mutex
	output  *json.Encoder
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: driver ADDRESS [--ca FILE] [--token TOKEN]")
	}
	ca, token := flag.String("ca", "", "the CA's file"), flag.String("token", "", "a bearer token")
	check(flag.CommandLine.Parse(os.Args[2:]))
	options := []quipu.Option{quipu.WithToken(*token)}
	if *ca != "" {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(must(os.ReadFile(*ca)))
		options = append(options, quipu.WithTLS(&tls.Config{RootCAs: roots}))
	}
	d := &driver{
		address: os.Args[1],
		client:  must(quipu.Connect(os.Args[1], options...)),
		output:  json.NewEncoder(os.Stdout),
	}

	var running sync.WaitGroup
	for input := json.NewDecoder(os.Stdin); ; {
		op := &operation{driver: d}
		if err := input.Decode(op); err == io.EOF {
			break
		} else {
			check(err)
		}
		running.Go(op.start())
	}
	check(d.client.Close())
	running.Wait()
}

// start does what must happen in the order of the input, and gives the rest.
func (op *operation) start() func() {
	ctx, cancel := context.WithCancel(context.Background())
	op.cancels.Store(op.ID, cancel)
	if op.Op == "append" {
		op.pending = op.client.Submit(ctx, parse[quipu.AppendRequest](op))
	}
	return func() {
		defer cancel()
		defer op.cancels.Delete(op.ID)
		if done, err := op.run(ctx); err == nil {
			op.reply("done", done)
		} else if err == context.Canceled {
			op.reply("done", nil)
		} else {
			op.reply("error", describe(err))
		}
	}
}

func (op *operation) reply(kind string, value any) {
	if value == nil {
		value = object{}
	} else if message, ok := value.(proto.Message); ok {
		value = toJSON(message)
	}
	op.writing.Lock()
	defer op.writing.Unlock()
	check(op.output.Encode(object{"id": op.ID, kind: value}))
}

func toJSON(message proto.Message) json.RawMessage {
	return must(protojson.Marshal(message))
}

func describe(err error) any {
	described := struct {
		Reason   string `json:"reason"`
		Message  string `json:"message"`
		Field    string `json:"field"`
		Actual   uint64 `json:"actualVersion,string"`
		Expected uint64 `json:"expectedVersion,string"`
		Position uint64 `json:"position,string"`
	}{Message: err.Error()}
	if failed, ok := errors.AsType[*quipu.Error](err); ok && failed.Reason != quipuv1.Reason_REASON_UNSPECIFIED {
		described.Reason = strings.TrimPrefix(failed.Reason.String(), "REASON_")
		described.Field, described.Position = failed.Field, failed.Position
	}
	if conflict, ok := errors.AsType[*quipu.ConflictError](err); ok {
		described.Actual, described.Expected = conflict.Actual, conflict.Expected
	}
	if errors.Is(err, errRejected) {
		described.Reason = "REJECTED"
	}
	return described
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
