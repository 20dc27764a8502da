// Linearizable reads a history of appends and reads as JSON, and fails unless each can be given one
// moment, between its call and its answer, at which a plain map of streams would have answered so.
package main

import (
	"encoding/json"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/anishathalye/porcupine"
)

type part struct {
	Stream   string
	IDs      []string
	Expected *int
}

type operation struct {
	Began, Ended int64
	Parts        []part
	Outcome      string
	At           map[string]int // the versions that the answer named
}

// streams holds the ids of each stream's events.
type streams map[string][]string

func (s streams) isAt(versions map[string]int) bool {
	for stream, version := range versions {
		if len(s[stream]) != version {
			return false
		}
	}
	return true
}

func (s streams) allows(parts []part) bool {
	return !slices.ContainsFunc(parts, func(p part) bool {
		return p.Expected != nil && *p.Expected != len(s[p.Stream])
	})
}

func (s streams) with(parts []part) streams {
	next := maps.Clone(s)
	for _, p := range parts {
		next[p.Stream] = slices.Concat(s[p.Stream], p.IDs)
	}
	return next
}

func (s streams) step(op operation) (bool, streams) {
	first := op.Parts[0]
	ids := s[first.Stream]
	isStored := slices.Contains(ids, first.IDs[0])
	switch {
	case op.Outcome == "read":
		return s.isAt(op.At) && slices.Equal(ids[max(0, len(ids)-len(first.IDs)):], first.IDs), s
	case op.Outcome == "conflict":
		return !isStored && !s.allows(op.Parts) && s.isAt(op.At), s
	case isStored:
		return op.Outcome != "stored", s
	default:
		next := s.with(op.Parts)
		return op.Outcome != "duplicate" && s.allows(op.Parts) && next.isAt(op.At), next
	}
}

var model = porcupine.Model{
	Init:  func() any { return streams{} },
	Step:  func(state, op, _ any) (bool, any) { return state.(streams).step(op.(operation)) },
	Equal: func(a, b any) bool { return maps.EqualFunc(a.(streams), b.(streams), slices.Equal) },
}

func main() {
	log.SetFlags(0)
	var operations []operation
	if err := json.NewDecoder(os.Stdin).Decode(&operations); err != nil {
		log.Fatal(err)
	}
	var history []porcupine.Operation
	for _, op := range operations {
		history = append(history, porcupine.Operation{Input: op, Call: op.Began, Return: op.Ended})
	}
	if !porcupine.CheckOperations(model, history) {
		log.Fatalf("no order explains these %d appends and reads", len(history))
	}
}
