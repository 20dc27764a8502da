import { UpcastError } from "./errors.js";
import { decodeJson, encodeJson } from "./json.js";
import type { Init } from "./requests.js";
import { withShortCut } from "./short-cut.js";
import type * as stubs from "./stubs.js";
import type { Event, Timestamp } from "./stubs.js";

/** An event to append. */
export type NewEvent = Init<stubs.NewEvent> & { type: string };

/** Writes and reads the events of one type, whose payload is the JSON of a `Data`. */
export interface EventType<Data> {
  readonly type: string;
  create(data: Data, fields?: Omit<NewEvent, "type" | "data" | "schemaVersion">): NewEvent;
  /**
   * The payload; undefined if the event is of another type, or its whole payload is erased or
   * withheld. Throws if it is at another schema version. The shape itself is not checked.
   */
  match(event: Event): Data | undefined;
}

export function eventType<Data>(type: string, { schemaVersion = 1 } = {}): EventType<Data> {
  return {
    type,
    create: (data, fields) => ({ ...fields, type, schemaVersion, data: encodeJson(data) }),
    match(event) {
      if (event.type !== type || event.data.length === 0) return undefined;
      if (event.schemaVersion !== schemaVersion)
        throw new TypeError(
          `the ${type} at position ${event.position} has schema version ` +
            `${event.schemaVersion}, not ${schemaVersion}: see upcasters and maxVersions`,
        );
      return decodeJson(event.data) as Data;
    },
  };
}

export function toTimestamp(date: Date): Timestamp {
  const seconds = Math.floor(date.getTime() / 1000);
  return { seconds: BigInt(seconds), nanos: date.getUTCMilliseconds() * 1e6 };
}

/** Drops what is finer than a millisecond: to bound a read, pass the timestamp itself. */
export function toDate({ seconds, nanos }: Timestamp): Date {
  return new Date(Number(seconds) * 1000 + Math.floor(nanos / 1e6));
}

export function requireUpcast(event: Event): Event {
  if (event.upcastError) throw new UpcastError(event);
  return event;
}

/** Passes responses on, but ends with the events before one that could not be upcast. */
export async function* untilUpcastError(
  responses: AsyncIterable<stubs.ReadResponse>,
): AsyncGenerator<stubs.ReadResponse, void> {
  for await (const response of responses) {
    const failed = response.events.find((event) => event.upcastError);
    if (failed) {
      const events = response.events.slice(0, response.events.indexOf(failed));
      // The checkpoint lies past the events that are cut off.
      yield { ...response, events, checkpoint: "" };
      throw new UpcastError(failed);
    }
    yield response;
  }
}

export function eventsOf(
  responses: AsyncIterable<{ events: Event[] }>,
  signal?: AbortSignal,
): AsyncGenerator<Event, void> {
  /** What is left of the response at hand, last first. */
  let left: Event[] = [];
  async function* all(): AsyncGenerator<Event, void> {
    try {
      for await (const { events } of responses) {
        left = events.reverse();
        for (let event; (event = left.pop());) {
          signal?.throwIfAborted();
          yield requireUpcast(event);
        }
      }
    } finally {
      left = [];
    }
  }
  return withShortCut(all(), () =>
    signal?.aborted || left.at(-1)?.upcastError ? undefined : left.pop(),
  );
}
