import { status, type ServiceError } from "@grpc/grpc-js";
import { Failure, Reason, Status, type AppendResponse, type Event } from "./stubs.js";

/** A refusal by the server or by this client, or a failure of gRPC itself. */
export class QuipuError extends Error {
  override name = "QuipuError";
  /** `UNSPECIFIED` if gRPC itself failed; `UNRECOGNIZED` if it is newer than this client. */
  readonly reason: Reason;
  /** The gRPC status code. */
  readonly code: status;
  /** All the facts, such as the `field` at fault. */
  readonly failure: Failure;

  constructor(facts: Partial<Failure>, options?: ErrorOptions) {
    super(facts.message, options);
    this.failure = Failure.fromPartial(facts);
    this.reason = this.failure.reason;
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- an int32 on the wire
    this.code = this.failure.code;
  }
}

/** A stream was not at the expected version. Read it, and decide again. */
export class ConflictError extends QuipuError {
  override name = "ConflictError";
  readonly stream = this.failure.stream;
  readonly expectedVersion = this.failure.expectedVersion;
  readonly actualVersion = this.failure.actualVersion;
}

/** The event at `position` matches the append's condition. Read, and decide again. */
export class ConditionFailedError extends QuipuError {
  override name = "ConditionFailedError";
  readonly position = this.failure.position;
}

/** The idempotency key was used for other events. */
export class KeyReusedError extends QuipuError {
  override name = "KeyReusedError";
  readonly firstAnswer: AppendResponse | undefined = this.failure.firstAnswer;
}

/** The append may or may not be stored. Send it again under `idempotencyKey` to find out. */
export class OutcomeUnknownError extends QuipuError {
  override name = "OutcomeUnknownError";

  constructor(
    readonly idempotencyKey: string,
    cause: unknown,
  ) {
    const message =
      `the outcome of the append is unknown (${String(cause)}): ` +
      `send it again with the idempotency key ${JSON.stringify(idempotencyKey)}`;
    super({ reason: Reason.OUTCOME_UNKNOWN, code: status.UNKNOWN, message }, { cause });
  }
}

/** The server could not upcast an event. */
export class UpcastError extends QuipuError {
  override name = "UpcastError";
  readonly #event: Event;

  constructor(event: Event) {
    const { position, upcastError } = event;
    const message = `the event at position ${position} could not be upcast: ${upcastError}`;
    super({ reason: Reason.UPCAST_FAILED, code: status.FAILED_PRECONDITION, message, position });
    this.#event = event;
  }

  /** The event at its stored version. A getter, so that logging the error shows no payload. */
  get event(): Event {
    return this.#event;
  }
}

const TYPES: Partial<Record<Reason, typeof QuipuError>> = {
  [Reason.VERSION_CONFLICT]: ConflictError,
  [Reason.CONDITION_FAILED]: ConditionFailedError,
  [Reason.KEY_REUSED]: KeyReusedError,
};

export function fromFailure(failure: Failure): QuipuError {
  return new (TYPES[failure.reason] ?? QuipuError)(failure);
}

export function fromGrpc(error: ServiceError): QuipuError {
  const [trailer] = error.metadata.get("grpc-status-details-bin");
  const details = trailer instanceof Buffer ? Status.decode(trailer).details : [];
  const detail = details.find(({ typeUrl }) => typeUrl.endsWith("/quipu.v1.Failure"));
  if (detail) return fromFailure(Failure.decode(detail.value));
  return new QuipuError({ code: error.code, message: `${status[error.code]}: ${error.details}` });
}

export function invalid(field: string, problem: string): QuipuError {
  const message = `${field}: ${problem}`;
  return new QuipuError({ reason: Reason.INVALID, code: status.INVALID_ARGUMENT, field, message });
}

export function closed(): QuipuError {
  return new QuipuError({ code: status.CANCELLED, message: "the client is closed" });
}

export function hasReason(error: unknown, ...reasons: Reason[]): error is QuipuError {
  return error instanceof QuipuError && reasons.includes(error.reason);
}

/** Whether the same call may work a little later. */
export function isTransient(error: unknown): error is QuipuError {
  if (hasReason(error, Reason.UNAVAILABLE, Reason.OVERLOADED, Reason.OUTCOME_UNKNOWN)) return true;
  if (!hasReason(error, Reason.UNSPECIFIED)) return false;
  // A connection that breaks under a call can show as any of these.
  return (
    error.code === status.UNAVAILABLE ||
    error.message === "CANCELLED: Call cancelled" ||
    (error.code === status.INTERNAL && /RST_STREAM|Write error/.test(error.message))
  );
}
