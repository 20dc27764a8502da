import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { ParkError, Reason } from "@quipu/client";
import {
  ConsumeResponse,
  ReadResponse,
  SubscribeResponse,
  VerifyResponse,
  grpc,
} from "@quipu/client/stubs";
import { latch, refusal, standIn } from "./stand-in.js";

const FAR = 9007199254740993n;
const EVENTS = [
  { position: FAR },
  { position: FAR + 1n, upcastError: "no" },
  { position: FAR + 2n },
];
const UPCAST_ERROR = { name: "UpcastError", message: /9007199254740994.*no/ };

/** A group that delivers `events` once, and gathers the answers. */
async function group(t, events) {
  const answers = { acks: [], fails: [], parks: [] };
  const open = await standIn(t, {
    consume(call) {
      call.write(ConsumeResponse.create({ events }));
      call.on("data", (request) =>
        Object.keys(answers).forEach((kind) => answers[kind].push(...request[kind])),
      );
      call.on("end", () => call.end());
    },
  });
  return { open, answers };
}

test("an upcast error is raised after the events before it, whose positions are exact", async (t) => {
  const open = await standIn(t, {
    read: (call) => call.write(ReadResponse.create({ events: EVENTS })),
    subscribe: (call) => call.write(SubscribeResponse.create({ events: EVENTS })),
  });
  const client = open();
  for (const [items, eventsIn] of [
    [client.read(), (event) => [event]],
    [client.readBatches(), (batch) => batch.events],
    [client.subscribe(), (item) => [item.event]],
  ]) {
    const seen = [];
    await assert.rejects(async () => {
      for await (const item of items) seen.push(...eventsIn(item).map((event) => event.position));
    }, UPCAST_ERROR);
    assert.deepEqual(seen, [FAR]);
  }
});

test("a member acknowledges the events before an upcast error, and raises it", async (t) => {
  const { open, answers } = await group(t, EVENTS);
  await assert.rejects(open().consume({ group: "g" }, { event() {}, erasure() {} }), UPCAST_ERROR);
  assert.deepEqual(answers, { acks: [FAR], fails: [], parks: [] });
});

test("a handler's exception is reported, and fails or parks its event", async (t) => {
  const events = [..."abac"].map((stream, n) => ({ stream, position: BigInt(n + 1) }));
  const { open, answers } = await group(t, events);
  const thrown = { a: new Error("later"), b: new ParkError("never") };
  const reported = [];
  const client = open({ onError: (error) => reported.push(error.cause) });
  const leave = new AbortController();
  const event = ({ stream }) => (thrown[stream] ? Promise.reject(thrown[stream]) : leave.abort());
  await client.consume({ group: "g" }, { event, erasure() {} }, { signal: leave.signal });
  assert.deepEqual(answers, { acks: [4n], fails: [1n], parks: [2n] });
  assert.deepEqual(reported, Object.values(thrown));
});

test("leaving a loop cancels its call", async (t) => {
  const [cancelled, cancel] = latch();
  const open = await standIn(t, {
    read: (call) => call.on("cancelled", cancel).write(ReadResponse.create({ events: EVENTS })),
  });
  for await (const event of open().read()) if (event.position === FAR) break;
  await cancelled;
});

test("a subscription hands over each checkpoint after its events", async (t) => {
  const response = { events: [EVENTS[0]], checkpoint: "c", position: FAR, caughtUp: true };
  const open = await standIn(t, {
    subscribe: (call) => call.write(SubscribeResponse.create(response)),
  });
  const items = open().subscribe();
  assert.equal((await items.next()).value.kind, "event");
  const { checkpoint, position, caughtUp } = (await items.next()).value;
  assert.deepEqual([checkpoint, position, caughtUp], ["c", FAR, true]);
});

test("a slow reader gets every response that came before an error", async (t) => {
  const open = await standIn(t, {
    verify(call) {
      for (const position of [1n, 2n, 3n]) call.write(VerifyResponse.create({ position }));
      call.emit("error", refusal(grpc.status.DATA_LOSS, { reason: Reason.DAMAGED }));
    },
  });
  const seen = [];
  await assert.rejects(
    async () => {
      for await (const { position } of open().verify()) seen.push(await setTimeout(30, position));
    },
    { reason: Reason.DAMAGED },
  );
  assert.deepEqual(seen, [1n, 2n, 3n]);
});

test("a read keeps its order when asked ahead, and gives nothing once it has ended", async (t) => {
  const open = await standIn(t, {
    read(call) {
      for (const first of [1n, 5n]) {
        const events = [0n, 1n, 2n, 3n].map((step) => ({ position: first + step }));
        call.write(ReadResponse.create({ events }));
      }
    },
  });
  const client = open();
  const positions = async (...asked) =>
    (await Promise.all(asked)).map(({ value }) => value?.position);

  const ahead = client.read();
  const [first, second, third] = [ahead.next(), ahead.next(), ahead.next()];
  const fourth = first.then(() => ahead.next());
  assert.deepEqual(await positions(first, second, third, fourth), [1n, 2n, 3n, 4n]);
  assert.deepEqual(await positions(ahead.next()), [5n]);
  assert.deepEqual(await positions(ahead.return(), ahead.next()), [undefined, undefined]);
  assert.deepEqual(await positions(ahead.next()), [undefined]);

  const stop = new AbortController();
  const aborted = client.read({}, { signal: stop.signal });
  await aborted.next();
  stop.abort();
  await assert.rejects(aborted.next(), { name: "AbortError" });
});

test("loops that share a read get its events in order", async (t) => {
  const events = Array.from({ length: 12 }, (_, index) => ({ position: BigInt(index + 1) }));
  const open = await standIn(t, {
    read(call) {
      call.write(ReadResponse.create({ events }));
      call.end();
    },
  });
  const client = open();
  for (const loops of [2, 3, 4]) {
    const shared = client.read();
    const seen = [];
    const loop = async () => {
      for await (const { position } of shared) seen.push({ position });
    };
    await Promise.all(Array.from({ length: loops }, loop));
    assert.deepEqual(seen, events);
  }
});
