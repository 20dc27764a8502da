/* From what users write to the generated messages. */
import { invalid } from "./errors.js";

export interface CallOptions {
  /** Cancels the call. */
  signal?: AbortSignal;
}

/** A message whose fields may be left out, and whose maps may be plain objects. */
export type Init<T> = T extends string | number | bigint | boolean | Uint8Array | undefined
  ? T
  : T extends Map<string, infer Value>
    ? Map<string, Value> | Record<string, Value>
    : T extends (infer Item)[]
      ? readonly Init<Item>[]
      : { [Key in keyof T]?: Init<T[Key]> };

export interface MessageType<T> {
  fromPartial(init: never): T;
}

const MAP_FIELDS = new Set(["metadata", "maxVersions"]);
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Makes a whole message, and refuses what would otherwise be silently dropped or altered. */
export function build<T>(type: MessageType<T>, init: Init<NoInfer<T>>): T {
  const prepared = prepare(init, "request");
  let message: T;
  try {
    message = type.fromPartial(prepared as never);
  } catch (error) {
    throw invalid("request", String(error));
  }
  requireKept(prepared, message);
  return message;
}

function isNested(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !(value instanceof Uint8Array);
}

function prepare(value: unknown, field: string): unknown {
  // The encoder would replace it, and so could turn one name into another.
  if (typeof value === "string" && LONE_SURROGATE.test(value))
    throw invalid(field, "has half of a surrogate pair, which UTF-8 cannot hold");
  if (field === "data" && value !== undefined && !(value instanceof Uint8Array))
    throw invalid(field, "must be a Uint8Array: see encodeJson");
  if (!isNested(value)) return value;
  if (value instanceof Date) throw invalid(field, "must be a Timestamp: see toTimestamp");
  if (Array.isArray(value)) return value.map((item) => prepare(item, field));
  if (MAP_FIELDS.has(field)) {
    const map = new Map<unknown, unknown>(value instanceof Map ? value : Object.entries(value));
    for (const entry of map) prepare(entry, field);
    return map;
  }
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[key] = prepare(value[key], key);
  return copy;
}

/** A misspelt `dryRun` or `personal` must not pass for one that was left out. */
function requireKept(given: unknown, message: unknown): void {
  if (!isNested(given) || !isNested(message)) return;
  if (Array.isArray(given)) {
    given.forEach((item, index) => requireKept(item, message[index]));
    return;
  }
  for (const key in given) {
    if (!(key in message)) throw invalid(key, "is not a field of this request");
    requireKept(given[key], message[key]);
  }
}
