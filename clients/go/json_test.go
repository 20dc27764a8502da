package quipu_test

import (
	"testing"

	"quipu"
)

func TestAnUntypedPayloadKeepsEveryDigit(t *testing.T) {
	counted := quipu.EventType[map[string]any]{Name: "Counted"}
	const data = `{"n":9007199254740993}`
	payload, err := counted.Decode(&quipu.Event{Type: "Counted", SchemaVersion: 1, Data: []byte(data)})
	check(t, err)
	event, err := counted.New(payload)
	check(t, err)
	if string(event.Data) != data {
		t.Errorf("got %s", event.Data)
	}
}

func TestAnotherTypeOrSchemaVersionIsNotDecoded(t *testing.T) {
	counted := quipu.EventType[struct{ N int }]{Name: "Counted"}
	for _, event := range []*quipu.Event{{Type: "Other", SchemaVersion: 1}, {Type: "Counted", SchemaVersion: 2}} {
		event.Data = []byte("{}")
		if _, err := counted.Decode(event); err == nil {
			t.Errorf("decoded %v", event)
		}
	}
}

func TestAStateThatJSONWouldChangeIsNoSnapshot(t *testing.T) {
	type state struct{ Shown, hidden int }
	if data, err := quipu.JSONSnapshots[state]("k").Encode(state{1, 2}); err == nil {
		t.Errorf("encoded as %s", data)
	}
}

func TestAStringThatIsNotUTF8IsRefusedRatherThanAltered(t *testing.T) {
	named := quipu.EventType[string]{Name: "Named"}
	for text, isSound := range map[string]bool{
		"caf\xe9": false, "\xed\xa0\x80": false, "\\\xff": false, "\uFFFD": true, `\ufffd`: true,
	} {
		if _, err := named.New(text); (err == nil) != isSound {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
