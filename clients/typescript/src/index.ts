export type { AppendOptions, StreamAppend } from "./append.js";
export { Client } from "./client.js";
export type { ConnectOptions } from "./connection.js";
export {
  ConditionFailedError,
  ConflictError,
  KeyReusedError,
  OutcomeUnknownError,
  QuipuError,
  UpcastError,
} from "./errors.js";
export { eventType, toDate, toTimestamp, type EventType, type NewEvent } from "./events.js";
export type {
  Aggregate,
  Decide,
  Executed,
  ExecuteOptions,
  Loaded,
  LoadOptions,
} from "./execute.js";
export { ParkError, type Handlers } from "./group.js";
export { decodeJson, encodeJson } from "./json.js";
export type { CallOptions, Init } from "./requests.js";
export {
  Reason,
  type AppendResponse,
  type ApplyResult,
  type Erasure,
  type EraseResponse,
  type Event,
  type Failure,
  type InfoResponse,
  type ListGroupsResponse,
  type Query,
  type ReadResponse,
  type StreamInfo,
  type Timestamp,
} from "./stubs.js";
export type { SubscriptionItem } from "./subscription.js";
