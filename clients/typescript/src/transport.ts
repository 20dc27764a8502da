/* gRPC calls as promises and async iterators, with typed errors. No call outlives its reader, its
 * signal or the client. */
import { Client, status, type ClientReadableStream, type ServiceError } from "@grpc/grpc-js";
import type { Connection } from "./connection.js";
import { closed, fromGrpc, QuipuError } from "./errors.js";

export interface Method<Request, Response> {
  path: string;
  requestSerialize: (request: Request) => Buffer;
  responseDeserialize: (bytes: Buffer) => Response;
}

export interface StreamOptions {
  signal?: AbortSignal;
  /** The server's heartbeat. Waiting for three of them fails the call with UNAVAILABLE. */
  heartbeatMs?: number;
}

/** A call that streams both ways. `responses` must be iterated. */
export interface Exchange<Request, Response> {
  responses: AsyncGenerator<Response, void>;
  send(request: Request): void;
  /** Closes the sending side. */
  end(): void;
  /** Whether the call has ended, even if responses are still buffered. */
  isOver(): boolean;
}

type Stop = (reason: unknown) => void;

const DEFAULT_HEARTBEAT_MS = 5000;

export class Transport {
  readonly #connection: Connection;
  /** The current channel, and replaced ones that still have calls. */
  readonly #calls = new Map<Client, Set<Stop>>();
  #channel: Client;
  #isClosed = false;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#channel = this.#connect();
  }

  async unary<Request, Response>(
    method: Method<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response> {
    const channel = this.#channelFor(signal);
    return new Promise((resolve, reject) => {
      const call = channel.makeUnaryRequest(
        method.path,
        method.requestSerialize,
        method.responseDeserialize,
        request,
        this.#connection.metadata,
        (error, response) => {
          release();
          if (error) reject(fromGrpc(error));
          else resolve(response as Response);
        },
      );
      const release = this.#track(channel, signal, (reason) => {
        reject(reason);
        call.cancel();
      });
    });
  }

  async *stream<Request, Response>(
    method: Method<Request, Response>,
    request: Request,
    options: StreamOptions,
  ): AsyncGenerator<Response, void> {
    const channel = this.#channelFor(options.signal);
    const call = channel.makeServerStreamRequest(
      method.path,
      method.requestSerialize,
      method.responseDeserialize,
      request,
      this.#connection.metadata,
    );
    yield* this.#responses(channel, call, options);
  }

  exchange<Request, Response>(
    method: Method<Request, Response>,
    options: StreamOptions,
  ): Exchange<Request, Response> {
    const channel = this.#channelFor(options.signal);
    const call = channel.makeBidiStreamRequest(
      method.path,
      method.requestSerialize,
      method.responseDeserialize,
      this.#connection.metadata,
    );
    let isOver = false;
    call.on("status", () => (isOver = true));
    return {
      responses: this.#responses<Response>(channel, call, options),
      send(request) {
        if (!isOver && call.writable) call.write(request);
      },
      end: () => void call.end(),
      isOver: () => isOver,
    };
  }

  /** Gives later calls a new connection, unless `suspect` has been replaced already. */
  reconnect(suspect = this.#channel): void {
    if (this.#isClosed || suspect !== this.#channel) return;
    this.#channel = this.#connect();
    this.#closeIfUnused(suspect);
  }

  close(): void {
    this.#isClosed = true;
    for (const [channel, calls] of this.#calls) {
      for (const stop of calls) stop(closed());
      channel.close();
    }
    this.#calls.clear();
  }

  #connect(): Client {
    const { address, credentials, options } = this.#connection;
    const channel = new Client(address, credentials, options);
    this.#calls.set(channel, new Set());
    return channel;
  }

  #channelFor(signal?: AbortSignal): Client {
    signal?.throwIfAborted();
    if (this.#isClosed) throw closed();
    return this.#channel;
  }

  #closeIfUnused(channel: Client): void {
    if (channel === this.#channel || this.#calls.get(channel)?.size !== 0) return;
    this.#calls.delete(channel);
    channel.close();
  }

  /** Has an abort or a close call `stop`, until the returned function is called. */
  #track(channel: Client, signal: AbortSignal | undefined, stop: Stop): () => void {
    const abort = () => stop(signal?.reason);
    signal?.addEventListener("abort", abort);
    this.#calls.get(channel)?.add(stop);
    return () => {
      signal?.removeEventListener("abort", abort);
      this.#calls.get(channel)?.delete(stop);
      this.#closeIfUnused(channel);
    };
  }

  async *#responses<Response>(
    channel: Client,
    call: ClientReadableStream<Response>,
    { signal, heartbeatMs }: StreamOptions,
  ): AsyncGenerator<Response, void> {
    let stopped: { reason: unknown } | undefined;
    const stop: Stop = (reason) => {
      stopped ??= { reason };
      call.cancel();
    };
    const watchForSilence = () => {
      if (heartbeatMs === undefined) return undefined;
      const silenceMs = 3 * (heartbeatMs || DEFAULT_HEARTBEAT_MS);
      return setTimeout(() => {
        const message = `the server has been silent for ${silenceMs} ms`;
        stop(new QuipuError({ code: status.UNAVAILABLE, message }));
        this.reconnect(channel);
      }, silenceMs);
    };

    // Cancelling raises an error, which would end the process if the loop had already been left.
    call.on("error", () => undefined);
    const release = this.#track(channel, signal, stop);
    let watch = watchForSilence();
    try {
      for await (const response of call) {
        clearTimeout(watch);
        if (stopped) break;
        yield response;
        watch = watchForSilence();
      }
    } catch (error) {
      if (!stopped) throw fromGrpc(error as ServiceError);
    } finally {
      clearTimeout(watch);
      call.cancel();
      release();
    }
    if (stopped) throw stopped.reason;
  }
}
