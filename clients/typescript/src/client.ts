import { setTimeout } from "node:timers/promises";
import { encodeAppend, type AppendOptions, type StreamAppend } from "./append.js";
import { Batcher } from "./batcher.js";
import { connectionFor, type ConnectOptions } from "./connection.js";
import { closed, invalid } from "./errors.js";
import { eventsOf, untilUpcastError, type NewEvent } from "./events.js";
import { Command, Fold } from "./execute.js";
import type {
  Aggregate,
  Decide,
  Executed,
  ExecuteOptions,
  Loaded,
  LoadOptions,
} from "./execute.js";
import { consume, type Handlers } from "./group.js";
import { build, type CallOptions, type Init } from "./requests.js";
import * as api from "./stubs.js";
import { follow, type SubscriptionItem } from "./subscription.js";
import { Transport } from "./transport.js";

const { AdminService, EventStoreService, GroupsService, PrivacyService, SchemasService } = api;

/**
 * A connection to a store, made on first use. Share one across a program, and close it at the end.
 * The requests' fields are those of the API's messages. Leaving a `for await` cancels its call.
 */
export class Client {
  readonly #transport: Transport;
  readonly #batcher: Batcher;
  readonly #onError: (error: unknown) => void;
  readonly #members = new Map<AbortController, Promise<void>>();
  #closing: Promise<void> | undefined;
  #isClosed = false;

  constructor(options: ConnectOptions = {}) {
    this.#transport = new Transport(connectionFor(options));
    this.#batcher = new Batcher(this.#transport, options.maxQueuedBytes);
    this.#onError = options.onError ?? console.error;
  }

  /** Stores events in one stream. Appends are stored in the order of the calls, and retried. */
  async append(
    stream: string,
    events: readonly NewEvent[],
    options: AppendOptions & Pick<StreamAppend, "expect">,
  ): Promise<api.AppendResponse> {
    // JavaScript callers may leave the options out, and should hear what is missing.
    const { expect } = { ...options };
    return this.appendStreams([{ stream, events, expect }], options);
  }

  /** Stores events in several streams, together or not at all. */
  async appendStreams(
    streams: readonly StreamAppend[],
    options: AppendOptions = {},
  ): Promise<api.AppendResponse> {
    if (this.#isClosed) throw closed();
    return this.#batcher.submit(encodeAppend(streams, options), options);
  }

  /** Reads up to the head as it is when the iteration starts. With no request, everything. */
  read(
    request: Init<api.ReadRequest> = {},
    options: CallOptions = {},
  ): AsyncGenerator<api.Event, void> {
    if (request.snapshotKind) throw invalid("snapshotKind", "needs load or readBatches");
    return eventsOf(this.#read(request, options), options.signal);
  }

  /** The same in batches, which also have the head, a checkpoint and the stream's version. */
  readBatches(
    request: Init<api.ReadRequest> = {},
    options: CallOptions = {},
  ): AsyncGenerator<api.ReadResponse, void> {
    return untilUpcastError(this.#read(request, options));
  }

  /** Folds a stream, from a snapshot if the aggregate has them. */
  async load<State>(
    stream: string,
    aggregate: Aggregate<State>,
    options: LoadOptions = {},
  ): Promise<Loaded<State>> {
    const fold = new Fold(this, stream, aggregate, this.#onError);
    await fold.catchUp(options);
    return { state: fold.state, version: fold.version };
  }

  /** Loads, decides and appends. On a conflict it folds the new events, and decides again. */
  execute<State>(
    stream: string,
    aggregate: Aggregate<State>,
    decide: Decide<State>,
    options: ExecuteOptions = {},
  ): Promise<Executed> {
    return new Command(this, stream, decide, options).run(aggregate, this.#onError);
  }

  /** Follows the store, through lost connections, until the loop is left or `signal` aborts. */
  subscribe(
    request: Init<api.SubscribeRequest> = {},
    { signal }: CallOptions = {},
  ): AsyncGenerator<SubscriptionItem, void> {
    return follow(this.#transport, build(api.SubscribeRequest, request), this.#onError, signal);
  }

  /**
   * Works as a member of a group, through lost connections. When `signal` aborts or the client
   * closes, it finishes the event at hand, and resolves once the server has its answers on disk.
   */
  async consume(
    join: Init<api.Join> & { group: string },
    handlers: Handlers,
    { signal }: CallOptions = {},
  ): Promise<void> {
    if (this.#closing) throw closed();
    if (signal?.aborted) return;
    const leaving = new AbortController();
    const leave = () => leaving.abort();
    const running = consume(
      this.#transport,
      build(api.Join, join),
      handlers,
      this.#onError,
      leaving.signal,
    );
    this.#members.set(leaving, running);
    signal?.addEventListener("abort", leave);
    try {
      await running;
    } finally {
      signal?.removeEventListener("abort", leave);
      this.#members.delete(leaving);
    }
  }

  /** Lists streams by name, through all pages. */
  async *listStreams(
    request: { prefix?: string; after?: string } = {},
    { signal }: CallOptions = {},
  ): AsyncGenerator<api.StreamInfo, void> {
    const next = build(api.ListStreamsRequest, request);
    do {
      const page = await this.#transport.unary(EventStoreService.listStreams, next, signal);
      yield* page.streams;
      next.after = page.nextAfter;
    } while (next.after);
  }

  async saveSnapshot(
    request: api.SaveSnapshotRequest,
    { signal }: CallOptions = {},
  ): Promise<api.SaveSnapshotResponse> {
    return this.#transport.unary(
      EventStoreService.saveSnapshot,
      build(api.SaveSnapshotRequest, request),
      signal,
    );
  }

  async dropSnapshots(
    request: Init<api.DropSnapshotsRequest>,
    { signal }: CallOptions = {},
  ): Promise<api.DropSnapshotsResponse> {
    return this.#transport.unary(
      EventStoreService.dropSnapshots,
      build(api.DropSnapshotsRequest, request),
      signal,
    );
  }

  /** Destroys a subject's key, for good. */
  async erase(
    request: Init<api.EraseRequest>,
    { signal }: CallOptions = {},
  ): Promise<api.EraseResponse> {
    return this.#transport.unary(PrivacyService.erase, build(api.EraseRequest, request), signal);
  }

  /** Reads every event that has values sealed for a subject. */
  exportSubject(
    request: Init<api.ExportSubjectRequest>,
    { signal }: CallOptions = {},
  ): AsyncGenerator<api.Event, void> {
    const message = build(api.ExportSubjectRequest, request);
    return eventsOf(
      this.#transport.stream(PrivacyService.exportSubject, message, { signal }),
      signal,
    );
  }

  /** Adds a document's upcasters and policies to the store's. */
  async applySchema(
    request: Init<api.ApplyRequest>,
    {
      signal,
      onProgress,
    }: CallOptions & { onProgress?: (progress: api.ApplyResponse) => void } = {},
  ): Promise<api.ApplyResult> {
    const message = build(api.ApplyRequest, request);
    let result: api.ApplyResult | undefined;
    for await (const response of this.#transport.stream(SchemasService.apply, message, {
      signal,
    })) {
      result = response.result;
      onProgress?.(response);
    }
    if (!result) throw new Error("the server gave no result");
    return result;
  }

  listSchema({ signal }: CallOptions = {}): Promise<api.ListResponse> {
    return this.#transport.unary(SchemasService.list, {}, signal);
  }

  listGroups(
    request: Init<api.ListGroupsRequest> = {},
    { signal }: CallOptions = {},
  ): AsyncGenerator<api.ListGroupsResponse, void> {
    return this.#transport.stream(GroupsService.listGroups, build(api.ListGroupsRequest, request), {
      signal,
    });
  }

  async resetGroup(
    request: Init<api.ResetGroupRequest>,
    { signal }: CallOptions = {},
  ): Promise<api.ResetGroupResponse> {
    return this.#transport.unary(
      GroupsService.resetGroup,
      build(api.ResetGroupRequest, request),
      signal,
    );
  }

  async releaseParked(
    request: Init<api.ReleaseParkedRequest>,
    { signal }: CallOptions = {},
  ): Promise<api.ReleaseParkedResponse> {
    return this.#transport.unary(
      GroupsService.releaseParked,
      build(api.ReleaseParkedRequest, request),
      signal,
    );
  }

  async deleteGroup(request: api.DeleteGroupRequest, { signal }: CallOptions = {}): Promise<void> {
    await this.#transport.unary(
      GroupsService.deleteGroup,
      build(api.DeleteGroupRequest, request),
      signal,
    );
  }

  info({ signal }: CallOptions = {}): Promise<api.InfoResponse> {
    return this.#transport.unary(AdminService.info, {}, signal);
  }

  /** Adds a generation to the server's backup folder. Gives its progress, and last the result. */
  backup({ signal }: CallOptions = {}): AsyncGenerator<api.BackupResponse, void> {
    return this.#transport.stream(AdminService.backup, {}, { signal });
  }

  /** Checks the store. Gives its progress and any problems, after which it throws `DAMAGED`. */
  verify(
    request: Init<api.VerifyRequest> = {},
    { signal }: CallOptions = {},
  ): AsyncGenerator<api.VerifyResponse, void> {
    return this.#transport.stream(AdminService.verify, build(api.VerifyRequest, request), {
      signal,
    });
  }

  /**
   * Gives members and submitted appends up to `timeoutMs` to finish. Whatever still runs then, such
   * as a subscription, fails with the code CANCELLED.
   */
  close({ timeoutMs = 5000 } = {}): Promise<void> {
    return (this.#closing ??= this.#close(timeoutMs));
  }

  async #close(timeoutMs: number): Promise<void> {
    for (const leaving of this.#members.keys()) leaving.abort();
    const finished = Promise.allSettled(this.#members.values()).then(() => this.#batcher.drained());
    await Promise.race([finished, setTimeout(timeoutMs, undefined, { ref: false })]);
    this.#isClosed = true;
    this.#batcher.abandonAll();
    this.#transport.close();
  }

  #read(request: Init<api.ReadRequest>, { signal }: CallOptions) {
    return this.#transport.stream(EventStoreService.read, build(api.ReadRequest, request), {
      signal,
    });
  }
}
