import { Backoff } from "./backoff.js";
import { isTransient } from "./errors.js";
import { requireUpcast } from "./events.js";
import { EventStoreService } from "./stubs.js";
import type { Erasure, Event, SubscribeRequest, SubscribeResponse } from "./stubs.js";
import type { Transport } from "./transport.js";

export type SubscriptionItem =
  | { kind: "event"; event: Event }
  /** Delete whatever you hold of this subject. */
  | { kind: "erasure"; erasure: Erasure }
  /** Ends each batch. Store it with what you built from the items before it. */
  | ({ kind: "checkpoint" } & Omit<SubscribeResponse, "events" | "erasures">);

function* itemsOf(response: SubscribeResponse): Generator<SubscriptionItem, void> {
  const { events, erasures, ...progress } = response;
  const due = erasures.values();
  let erasure = due.next().value;
  for (const event of events) {
    for (; erasure && erasure.position < event.position; erasure = due.next().value)
      yield { kind: "erasure", erasure };
    yield { kind: "event", event: requireUpcast(event) };
  }
  for (; erasure; erasure = due.next().value) yield { kind: "erasure", erasure };
  yield { kind: "checkpoint", ...progress };
}

export async function* follow(
  transport: Transport,
  request: SubscribeRequest,
  onError: (error: unknown) => void,
  signal?: AbortSignal,
): AsyncGenerator<SubscriptionItem, never> {
  const options = { signal, heartbeatMs: request.heartbeatMs };
  const resuming = { ...request, afterPosition: 0n, afterVersion: 0n, fromNow: false };
  const backoff = new Backoff();
  for (;;) {
    try {
      for await (const response of transport.stream(
        EventStoreService.subscribe,
        request,
        options,
      )) {
        backoff.reset();
        for (const item of itemsOf(response)) {
          signal?.throwIfAborted();
          yield item;
        }
        request = { ...resuming, afterCheckpoint: response.checkpoint };
      }
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (backoff.isFresh) onError(new Error("resuming a lost subscription", { cause: error }));
    }
    await backoff.pause(signal);
  }
}
