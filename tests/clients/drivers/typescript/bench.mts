/* The same work through the library and through the bare generated stubs. */
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import type { Client, Event } from "@quipu/client";
import { AppendRequest, EventStoreClient, grpc, ReadRequest } from "@quipu/client/stubs";
import type { AppendResponse, ReadResponse } from "@quipu/client/stubs";

export interface BenchRequest {
  via: "library" | "stubs";
  action: "append" | "load" | "replay";
  inFlight: number;
  streams?: string[];
  payloads?: string[];
  seconds: number;
}

interface Way {
  append(stream: string, version: bigint, data: Uint8Array): Promise<unknown>;
  /** Gives the number of events. An empty name reads everything. */
  read(stream: string): Promise<number>;
  close(): void;
}

const touch = (event: Event) => Number(event.version > 0n && event.data.length > 0);

function viaLibrary(client: Client): Way {
  return {
    append: (stream, expect, data) =>
      client.append(stream, [{ type: "ItemAdded", data }], { expect }),
    async read(stream) {
      let events = 0;
      for await (const event of client.read({ stream })) events += touch(event);
      return events;
    },
    close: () => undefined,
  };
}

function viaStubs(address: string): Way {
  const stub = new EventStoreClient(address, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  const append = promisify<AppendRequest, AppendResponse>(stub.append.bind(stub));
  return {
    append(stream, expectedVersion, data) {
      const streams = [{ stream, expectedVersion, events: [{ type: "ItemAdded", data }] }];
      return append(AppendRequest.create({ streams, idempotencyKey: randomUUID() }));
    },
    async read(stream) {
      let events = 0;
      const responses: AsyncIterable<ReadResponse> = stub.read(ReadRequest.create({ stream }));
      for await (const response of responses)
        for (const event of response.events) events += touch(event);
      return events;
    },
    close: () => stub.close(),
  };
}

export async function bench(client: Client, address: string, request: BenchRequest) {
  const { action, inFlight, streams = [], seconds } = request;
  const way = request.via === "library" ? viaLibrary(client) : viaStubs(address);
  const payloads = (request.payloads ?? []).map((text) => Buffer.from(text));
  const latenciesMs: number[] = [];
  const start = performance.now();
  let events = 0;

  async function operate(own: string[], turn: number): Promise<number> {
    if (action === "replay") return way.read("");
    const stream = own[turn % own.length] ?? "";
    if (action === "load") return way.read(stream);
    const data = payloads[turn % payloads.length] ?? Buffer.alloc(0);
    await way.append(stream, BigInt(Math.floor(turn / own.length)), data);
    return 1;
  }

  async function work(worker: number): Promise<void> {
    const own = streams.filter((_, index) => index % inFlight === worker);
    for (let turn = 0; performance.now() - start < seconds * 1000; turn++) {
      const began = performance.now();
      const count = await operate(own, turn);
      events += count;
      latenciesMs.push(performance.now() - began);
    }
  }

  await Promise.all(Array.from({ length: inFlight }, (_, worker) => work(worker))).finally(() =>
    way.close(),
  );
  const elapsed = (performance.now() - start) / 1000;
  const sorted = Float64Array.from(latenciesMs).sort();
  const percentile = (share: number) => sorted[Math.floor(sorted.length * share)];
  return { events, seconds: elapsed, p50Ms: percentile(0.5), p99Ms: percentile(0.99) };
}
