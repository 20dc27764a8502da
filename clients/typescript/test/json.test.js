import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { decodeJson, encodeJson, eventType, toDate, toTimestamp } from "@quipu/client";

test("long integers survive both ways, and nothing else is touched", () => {
  const text =
    '{"big":9007199254740993,"low":[-18446744073709551615],"safe":9007199254740991,' +
    '"text":"\\" 9007199254740993","fraction":0.30000000000000004,"__proto__":1}';
  const value = decodeJson(Buffer.from(text));
  assert.deepEqual(Object.values(value), [
    9007199254740993n,
    [-18446744073709551615n],
    9007199254740991,
    '" 9007199254740993',
    0.30000000000000004,
    1,
  ]);
  assert.equal(encodeJson(value).toString(), text);
});

test("what JSON cannot hold is refused", () => {
  for (const value of [{ a: NaN }, { a: new Map() }, undefined])
    assert.throws(() => encodeJson(value), /JSON cannot hold/);
});

test("an event type matches only its own type and version", () => {
  const Added = eventType("Added", { schemaVersion: 2 });
  const event = Added.create({ n: 1 });
  assert.deepEqual(Added.match(event), { n: 1 });
  assert.equal(Added.match({ ...event, type: "Removed" }), undefined);
  assert.throws(() => Added.match({ ...event, schemaVersion: 1 }), /version 1, not 2/);
});

test("a date before 1970 becomes a valid timestamp", () => {
  assert.deepEqual(toTimestamp(new Date(-1)), { seconds: -1n, nanos: 999_000_000 });
  assert.deepEqual(toDate(toTimestamp(new Date(-1))), new Date(-1));
});
