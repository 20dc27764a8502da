import assert from "node:assert/strict";
import { test } from "node:test";
import { OutcomeUnknownError, Reason } from "@quipu/client";
import { AppendBatchResponse, AppendResponse, grpc } from "@quipu/client/stubs";
import { latch, refusal, standIn } from "./stand-in.js";

const EVENT = { type: "Happened" };
const ANY = { expect: "any" };

/** Records the appends of each call. `before` may delay the answer, or give an error instead. */
async function recording(t, before = () => null) {
  const calls = [];
  const answer = async (appends, reply, response) =>
    reply(await before(calls.push(appends)), response);
  const open = await standIn(t, {
    append: ({ request }, reply) => answer([request], reply, AppendResponse.create()),
    appendBatch: ({ request: { appends } }, reply) =>
      answer(
        appends,
        reply,
        AppendBatchResponse.create({ results: appends.map(() => ({ response: {} })) }),
      ),
  });
  const streams = () => calls.map((appends) => appends.map((append) => append.streams[0].stream));
  return { open, calls, streams };
}

const parts = (count, events) =>
  Array.from({ length: count }, (_, n) => ({ stream: `s-${n}`, events, ...ANY }));

for (const [limit, append, count, sizes] of [
  ["appends", parts(1, [EVENT]), 2001, [1000, 1000, 1]],
  ["bytes", parts(1, [{ ...EVENT, data: new Uint8Array(1 << 20) }]), 7, [3, 3, 1]],
  ["streams", parts(2048, []), 3, [2, 1]],
  ["events", parts(1, Array(33_334).fill(EVENT)), 3, [2, 1]],
]) {
  test(`batches are split at the limit on ${limit}`, async (t) => {
    const { open, calls } = await recording(t);
    const client = open();
    await Promise.all(Array.from({ length: count }, () => client.appendStreams(append)));
    assert.deepEqual(
      calls.map((appends) => appends.length),
      sizes,
    );
  });
}

test("a retry keeps its key, and is not overtaken", async (t) => {
  let later;
  const { open, calls, streams } = await recording(t, (call) => {
    if (call > 1) return null;
    later = client.append("b", [EVENT], ANY);
    return refusal(grpc.status.RESOURCE_EXHAUSTED, { reason: Reason.OVERLOADED });
  });
  const client = open();
  await client.append("a", [EVENT], ANY);
  await later;
  assert.deepEqual(streams(), [["a"], ["a", "b"]]);
  assert.match(calls[0][0].idempotencyKey, /./);
  assert.equal(calls[1][0].idempotencyKey, calls[0][0].idempotencyKey);
});

test("cancelling leaves a sent append in doubt, drops an unsent one and touches no other", async (t) => {
  const [arrived, arrive] = latch();
  const [released, release] = latch();
  const { open, streams } = await recording(t, () => (arrive(), released));
  const client = open();
  const cancel = new AbortController();
  const options = { ...ANY, signal: cancel.signal };
  const sent = client.append("sent", [EVENT], { ...options, idempotencyKey: "k" });
  const other = client.append("other", [EVENT], ANY);
  await arrived;
  const unsent = client.append("unsent", [EVENT], options);
  cancel.abort();
  await Promise.all([
    assert.rejects(sent, { name: "OutcomeUnknownError", idempotencyKey: "k" }),
    assert.rejects(unsent, { name: "AbortError" }),
  ]);
  release();
  await other;
  await client.close();
  assert.deepEqual(streams(), [["sent", "other"]]);
});

test("a refusal after a doubtful attempt says that the outcome is unknown", async (t) => {
  const { open } = await recording(t, (call) =>
    call === 1
      ? refusal(grpc.status.UNKNOWN, { reason: Reason.OUTCOME_UNKNOWN })
      : refusal(grpc.status.INTERNAL, { reason: Reason.SYSTEM }),
  );
  await assert.rejects(open().append("a", [EVENT], ANY), OutcomeUnknownError);
});

test("an append that gets no answer ends at its timeout", async (t) => {
  const { open } = await recording(t, () => latch()[0]);
  await assert.rejects(
    open().append("a", [EVENT], { ...ANY, timeoutMs: 50 }),
    /no answer in 50 ms/,
  );
});

test("what would be silently altered is refused, and the others are sent", async (t) => {
  const { open, streams } = await recording(t);
  const client = open();
  const refused = [
    ["stream", client.append("a\ud800", [EVENT], ANY)],
    ["expect", client.append("a", [EVENT])],
    ["data", client.append("a", [{ ...EVENT, data: "{}" }], ANY)],
    ["occurredAt", client.append("a", [{ ...EVENT, occurredAt: new Date() }], ANY)],
    ["personel", client.append("a", [{ ...EVENT, personel: [] }], ANY)],
    ["dryrun", client.erase({ subject: "p-1", dryrun: true })],
  ];
  await Promise.all([
    client.append("good", [EVENT], ANY),
    ...refused.map(([field, each]) =>
      assert.rejects(each, ({ failure }) => failure.field === field),
    ),
  ]);
  assert.deepEqual(streams(), [["good"]]);
});

test("a full queue refuses, and closing sends what it holds", async (t) => {
  const { open, streams } = await recording(t);
  const client = open({ maxQueuedBytes: 1 });
  const first = client.append("a", [EVENT], ANY);
  await assert.rejects(client.append("b", [EVENT], ANY), { reason: Reason.OVERLOADED });
  await Promise.all([first, client.close({ timeoutMs: 60_000 })]);
  assert.deepEqual(streams(), [["a"]]);
  await assert.rejects(client.append("c", [EVENT], ANY), /closed/);
});

test("a reason from a newer server still gives its code and message", async (t) => {
  const failure = Uint8Array.of(8, 120, 16, 9, 26, 2, 110, 111);
  const { open } = await recording(t, () => refusal(9, failure));
  const expected = { reason: Reason.UNRECOGNIZED, code: 9, message: "no" };
  await assert.rejects(open().append("a", [EVENT], ANY), expected);
});
