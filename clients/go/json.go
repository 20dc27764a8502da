package quipu

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

// An EventType ties a type's name to the Go type of its JSON payload.
//
//	var itemAdded = quipu.EventType[ItemAdded]{Name: "ItemAdded"}
type EventType[T any] struct {
	Name string
	// SchemaVersion is the version of the shape that T has; 0 stands for 1.
	SchemaVersion uint32
}

// replaced matches the escape that encoding/json writes for a byte that is not UTF-8. A real U+FFFD
// it writes as it is.
var replaced = regexp.MustCompile(`(^|[^\\])(\\\\)*\\ufffd`)

// New makes an event with this payload. It refuses a string that is not UTF-8.
func (t EventType[T]) New(payload T) (*NewEvent, error) {
	data, err := json.Marshal(payload)
	if err == nil && bytes.Contains(data, []byte(`\ufffd`)) && replaced.Match(data) {
		err = errors.New("a string is not UTF-8")
	}
	if err != nil {
		return nil, fmt.Errorf("quipu: encoding %q: %w", t.Name, err)
	}
	return &NewEvent{Type: t.Name, SchemaVersion: t.SchemaVersion, Data: data}, nil
}

// Decode gives an event's payload. It refuses another type or schema version, whose fields would
// silently read as zero. A number that lands in an `any` is a [json.Number], and keeps its digits.
func (t EventType[T]) Decode(event *Event) (T, error) {
	var payload T
	if version := max(t.SchemaVersion, 1); event.Type != t.Name || event.SchemaVersion != version {
		return payload, fmt.Errorf("quipu: the event at position %d is %q version %d, not %q version %d",
			event.Position, event.Type, event.SchemaVersion, t.Name, version)
	}
	if err := decodeJSON(event.Data, &payload); err != nil {
		return payload, fmt.Errorf("quipu: decoding %q at position %d: %w", t.Name, event.Position, err)
	}
	return payload, nil
}

func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
