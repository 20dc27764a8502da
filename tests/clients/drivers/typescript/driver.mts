/* Speaks the protocol of tests/clients/README.md. */
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import {
  Client,
  decodeJson,
  encodeJson,
  eventType,
  QuipuError,
  Reason,
  toDate,
} from "@quipu/client";
import type { Aggregate } from "@quipu/client";
import * as api from "@quipu/client/stubs";
import { bench, type BenchRequest } from "./bench.mjs";

interface Line extends BenchRequest {
  id: number;
  op: string;
  request: unknown;
  target: number;
  fail?: string;
  prefix?: string;
  subject: string;
  stream: string;
  amount: number;
  commandId?: string;
  snapshotKind?: string;
  snapshotEvery?: number;
}

type Operation = (line: Line, emit: (item: unknown) => void, signal: AbortSignal) => unknown;

class Rejected extends Error {}

const { values: flags, positionals } = parseArgs({
  options: { ca: { type: "string" }, token: { type: "string" } },
  allowPositionals: true,
});
const [address = ""] = positionals;
const tls = flags.ca === undefined ? false : { ca: readFileSync(flags.ca) };
const client = new Client({
  address,
  tls,
  token: flags.token,
  onError: (error) => console.error(String(error)),
});
const running = new Map<number, AbortController>();
const Moved = eventType<{ amount: number }>("Moved");

async function execute({ stream, amount, commandId, snapshotKind, snapshotEvery }: Line) {
  let folded = 0;
  let foldedAtFirst: number | undefined;
  const ledger: Aggregate<number> = {
    initial: () => 0,
    evolve(sum, event) {
      folded++;
      return sum + (Moved.match(event)?.amount ?? 0);
    },
    snapshot: snapshotKind
      ? {
          kind: snapshotKind,
          every: snapshotEvery,
          encode: encodeJson,
          decode: (data) => decodeJson(data) as number,
        }
      : undefined,
  };
  const decide = (sum: number) => {
    foldedAtFirst ??= folded;
    if (sum + amount < 0) throw new Rejected("the sum would fall below 0");
    return amount === 0 ? [] : [Moved.create({ amount })];
  };
  return {
    ...(await client.execute(stream, ledger, decide, { commandId })),
    folded: foldedAtFirst,
  };
}

async function lastOf<Response>(responses: AsyncIterable<Response>) {
  let last: Response | undefined;
  for await (const response of responses) last = response;
  return last;
}

const operations: Record<string, Operation> = {
  append({ request }) {
    const { streams, ...options } = api.AppendRequest.fromJSON(request);
    const parts = streams.map(({ stream, events, expectedVersion }) => ({
      stream,
      events,
      expect: expectedVersion ?? ("any" as const),
    }));
    return client.appendStreams(parts, options);
  },
  async read({ request }, emit, signal) {
    for await (const event of client.read(api.ReadRequest.fromJSON(request), { signal }))
      emit(event);
  },
  async subscribe({ request }, emit, signal) {
    for await (const item of client.subscribe(api.SubscribeRequest.fromJSON(request), { signal })) {
      if (item.kind === "event") emit({ event: item.event });
      if (item.kind === "erasure") emit({ erasure: item.erasure });
    }
  },
  consume: ({ request, fail }, emit, signal) =>
    client.consume(
      api.Join.fromJSON(request),
      {
        event(event, { delivery }) {
          emit({ event, redelivered: delivery > 1 });
          if (event.type === fail) throw new Error("failing, as asked");
        },
        erasure: (erasure) => emit({ erasure }),
      },
      { signal },
    ),
  cancel: ({ target }) => running.get(target)?.abort(),
  execute,
  async listStreams({ prefix }, emit) {
    for await (const stream of client.listStreams({ prefix })) emit(stream);
  },
  async exportSubject({ subject }, emit) {
    for await (const event of client.exportSubject({ subject })) emit(event);
  },
  async listGroups(_, emit) {
    for await (const group of client.listGroups()) emit(group);
  },
  erase: ({ request }) => client.erase(api.EraseRequest.fromJSON(request)),
  applySchema: ({ request }) => client.applySchema(api.ApplyRequest.fromJSON(request)),
  listSchema: () => client.listSchema(),
  info: () => client.info(),
  dropSnapshots: ({ request }) => client.dropSnapshots(api.DropSnapshotsRequest.fromJSON(request)),
  resetGroup: ({ request }) => client.resetGroup(api.ResetGroupRequest.fromJSON(request)),
  releaseParked: ({ request }) => client.releaseParked(api.ReleaseParkedRequest.fromJSON(request)),
  deleteGroup: ({ request }) => client.deleteGroup(api.DeleteGroupRequest.fromJSON(request)),
  backup: async () => (await lastOf(client.backup()))?.generation,
  verify: async ({ request }) =>
    (await lastOf(client.verify(api.VerifyRequest.fromJSON(request))))?.result,
  bench: (line) => bench(client, address, line),
};

/** Protobuf's JSON form. The generator's own would drop microseconds. */
function protobufJson(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (typeof original === "bigint") return String(original);
  if (original instanceof Uint8Array) return Buffer.from(original).toString("base64");
  if (original instanceof Map) return Object.fromEntries(original);
  if (original instanceof Object && "nanos" in original) {
    const time = original as api.Timestamp;
    return `${toDate(time).toISOString().slice(0, 20)}${String(time.nanos).padStart(9, "0")}Z`;
  }
  return value;
}

function describe(error: unknown) {
  if (error instanceof Rejected) return { reason: "REJECTED", message: error.message };
  if (!(error instanceof QuipuError)) return { reason: "", message: String(error) };
  const reason = error.reason === Reason.UNSPECIFIED ? "" : error.reason.replace("REASON_", "");
  return { ...error.failure, reason };
}

async function run(line: Line): Promise<void> {
  const reply = (fields: object) =>
    console.log(JSON.stringify({ id: line.id, ...fields }, protobufJson));
  const cancel = new AbortController();
  running.set(line.id, cancel);
  try {
    const operation = operations[line.op];
    if (!operation) throw new Error(`there is no operation ${line.op}`);
    reply({ done: (await operation(line, (item) => reply({ item }), cancel.signal)) ?? {} });
  } catch (error) {
    reply(error === cancel.signal.reason ? { done: {} } : { error: describe(error) });
  } finally {
    running.delete(line.id);
  }
}

for await (const text of createInterface({ input: process.stdin }))
  void run(JSON.parse(text) as Line);
await client.close();
