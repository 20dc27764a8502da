/* Commands: load, decide, append at the version that was read. */
import { DEFAULT_TIMEOUT_MS } from "./append.js";
import { Backoff } from "./backoff.js";
import type { Client } from "./client.js";
import { ConflictError, invalid, isTransient, KeyReusedError } from "./errors.js";
import type { NewEvent } from "./events.js";
import type { CallOptions, Init } from "./requests.js";
import type { AppendResponse, Event, ReadRequest } from "./stubs.js";

/** How a stream's events fold into a state. */
export interface Aggregate<State> {
  initial(): State;
  evolve(state: State, event: Event): State;
  /** By type, the highest schema version that `evolve` knows. */
  maxVersions?: Record<string, number>;
  snapshot?: {
    /** Such as "order/3". Change it whenever the fold or the encoding changes. */
    kind: string;
    /** `execute` saves one when it had to fold this many events. 100 by default. */
    every?: number;
    encode(state: State): Uint8Array;
    decode(data: Uint8Array): State;
  };
}

export type LoadOptions = CallOptions &
  Init<Pick<ReadRequest, "toVersion" | "toPosition" | "recordedUntil">> & {
    /** How long to keep trying to reach the server. 30,000 by default. */
    timeoutMs?: number;
  };

export interface Loaded<State> {
  state: State;
  /** That of the last event in the state. */
  version: bigint;
}

/** Gives the events to append, or throws to reject. It may run again, so it changes nothing. */
export type Decide<State> = (state: State) => readonly NewEvent[] | Promise<readonly NewEvent[]>;

export interface ExecuteOptions extends CallOptions {
  /** Makes the command take effect once, however often it is run. Global, like any key. */
  commandId?: string;
  /** How often to decide before a `ConflictError` is thrown. 200 by default. */
  maxAttempts?: number;
  /** How long each read and each append keeps trying to reach the server. 30,000 by default. */
  timeoutMs?: number;
}

export interface Executed {
  /** The stream's version after the command. */
  version: bigint;
  /** The position of its last event; 0n if it had none. */
  position: bigint;
  /** True if the command had been stored before, and this is its first answer. */
  duplicate: boolean;
}

/** A state that can be brought up to date. */
export class Fold<State> implements Loaded<State> {
  state: State;
  version = 0n;
  #sinceSnapshot = 0;
  #snapshotToken = "";

  constructor(
    private readonly client: Client,
    private readonly stream: string,
    private readonly aggregate: Aggregate<State>,
    private readonly onError: (error: unknown) => void,
  ) {
    // An empty name would read every stream.
    if (!stream) throw invalid("stream", "is required");
    this.state = aggregate.initial();
  }

  async catchUp({ timeoutMs = DEFAULT_TIMEOUT_MS, ...options }: LoadOptions): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    const backoff = new Backoff();
    for (;;) {
      try {
        await this.#read(options, this.version === 0n);
        return;
      } catch (error) {
        if (!isTransient(error) || performance.now() > deadline) throw error;
      }
      await backoff.pause(options.signal);
    }
  }

  async #read(options: Omit<LoadOptions, "timeoutMs">, isFirst: boolean): Promise<void> {
    const { signal, ...bounds } = options;
    const { stream, aggregate } = this;
    const start = isFirst
      ? { snapshotKind: aggregate.snapshot?.kind }
      : { afterVersion: this.version };
    const request = { stream, maxVersions: aggregate.maxVersions, ...start, ...bounds };
    for await (const response of this.client.readBatches(request, { signal })) {
      if (isFirst) this.#snapshotToken = response.snapshotToken;
      if (response.snapshot && aggregate.snapshot) {
        try {
          this.state = aggregate.snapshot.decode(response.snapshot.data);
        } catch (cause) {
          this.onError(new Error("passing over a snapshot that does not decode", { cause }));
          return this.#read(options, false);
        }
        this.version = response.snapshot.version;
      }
      for (const event of response.events) {
        this.state = aggregate.evolve(this.state, event);
        this.version = event.version;
        this.#sinceSnapshot++;
      }
    }
  }

  async saveIfDue(signal?: AbortSignal): Promise<void> {
    const { snapshot } = this.aggregate;
    if (!snapshot || this.#sinceSnapshot < Math.max(snapshot.every ?? 100, 1)) return;
    const { stream, version } = this;
    const data = snapshot.encode(this.state);
    const request = { stream, version, data, kind: snapshot.kind };
    await this.client.saveSnapshot({ ...request, snapshotToken: this.#snapshotToken }, { signal });
  }
}

export class Command<State> {
  constructor(
    private readonly client: Client,
    private readonly stream: string,
    private readonly decide: Decide<State>,
    private readonly options: ExecuteOptions,
  ) {}

  async run(aggregate: Aggregate<State>, onError: (error: unknown) => void): Promise<Executed> {
    const { signal, timeoutMs, maxAttempts = 200 } = this.options;
    const fold = new Fold(this.client, this.stream, aggregate, onError);
    await fold.catchUp({ signal, timeoutMs });
    const saving = fold.saveIfDue(signal).catch((cause: unknown) => {
      if (!signal?.aborted) onError(new Error("a snapshot was not saved", { cause }));
    });
    try {
      const backoff = new Backoff(2, 100);
      for (let attempt = 1; ; attempt++) {
        const outcome = await this.#attempt(fold);
        if (!(outcome instanceof ConflictError)) return outcome;
        if (attempt >= maxAttempts) throw outcome;
        await backoff.pause(signal);
        await fold.catchUp({ signal, timeoutMs });
      }
    } finally {
      await saving;
    }
  }

  async #attempt({ state, version }: Loaded<State>): Promise<Executed | ConflictError> {
    let events: readonly NewEvent[];
    try {
      events = await this.decide(state);
    } catch (rejection) {
      const first = await this.#firstAnswer();
      if (first) return first;
      throw rejection;
    }
    if (events.length === 0)
      return (await this.#firstAnswer()) ?? { version, position: 0n, duplicate: false };
    try {
      return await this.#append(events, version);
    } catch (error) {
      if (error instanceof ConflictError) return error;
      throw error;
    }
  }

  /** If the command was stored before, its answer. An append of no events finds that out. */
  async #firstAnswer(): Promise<Executed | undefined> {
    if (!this.options.commandId) return undefined;
    const answer = await this.#append([], "any");
    return answer.duplicate ? answer : undefined;
  }

  async #append(events: readonly NewEvent[], expect: bigint | "any"): Promise<Executed> {
    const { signal, timeoutMs, commandId } = this.options;
    const versionIn = (answer: AppendResponse) =>
      answer.streams.find(({ stream }) => stream === this.stream)?.version ?? 0n;
    try {
      const options = { expect, signal, timeoutMs, idempotencyKey: commandId };
      const answer = await this.client.append(this.stream, events, options);
      // Without a command id, a duplicate is only this call's own retry.
      const duplicate = answer.duplicate && Boolean(commandId);
      return { version: versionIn(answer), position: answer.lastPosition, duplicate };
    } catch (error) {
      const first = error instanceof KeyReusedError ? error.firstAnswer : undefined;
      // An id that was used on another stream is not this command's.
      if (!first || versionIn(first) === 0n) throw error;
      return { version: versionIn(first), position: first.lastPosition, duplicate: true };
    }
  }
}
