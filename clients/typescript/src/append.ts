/* Checks and encodes one append, so that nothing wrong with it can show up in a batch. */
import { randomUUID } from "node:crypto";
import { invalid } from "./errors.js";
import type { NewEvent } from "./events.js";
import { build, type CallOptions, type Init } from "./requests.js";
import { AppendRequest, type AppendCondition } from "./stubs.js";

export interface StreamAppend {
  stream: string;
  /** The version that the stream must be at, where `0n` is "no events yet". */
  expect: bigint | "any";
  /** With none, the stream is only checked. */
  events: readonly NewEvent[];
}

export interface AppendOptions extends CallOptions {
  /** Stores the append once, however often it is sent. Random by default. */
  idempotencyKey?: string;
  /** Fails the append if an event after `afterPosition` matches `query`. */
  condition?: Init<AppendCondition>;
  /** How long to keep trying. 30,000 by default. */
  timeoutMs?: number;
}

export interface EncodedAppend {
  key: string;
  bytes: Uint8Array;
  streams: number;
  events: number;
}

export const DEFAULT_TIMEOUT_MS = 30_000;
export const REQUEST_LIMITS = { bytes: 4 << 20, appends: 1000, streams: 4096, events: 100_000 };

function expectation(expect: unknown) {
  if (expect === "any") return { anyVersion: true };
  if (typeof expect === "bigint" && expect >= 0n) return { expectedVersion: expect };
  throw invalid("expect", 'is required: a version as a bigint, such as 0n, or "any"');
}

export function encodeAppend(
  parts: readonly StreamAppend[],
  options: AppendOptions,
): EncodedAppend {
  const key = options.idempotencyKey || randomUUID();
  const request = build(AppendRequest, {
    streams: parts.map(({ stream, expect, events }) => ({
      stream,
      events,
      ...expectation(expect),
    })),
    condition: options.condition,
    idempotencyKey: key,
  });
  let bytes: Uint8Array;
  try {
    bytes = AppendRequest.encode(request).finish();
  } catch (error) {
    throw invalid("request", String(error));
  }
  if (bytes.length > REQUEST_LIMITS.bytes)
    throw invalid("request", `is ${bytes.length} bytes, and the limit is 4 MiB`);
  const events = parts.reduce((sum, part) => sum + part.events.length, 0);
  return { key, bytes, streams: parts.length, events };
}
