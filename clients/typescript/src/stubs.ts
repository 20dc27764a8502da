/** The generated messages and gRPC stubs, for what `Client` does not wrap. */
export * as grpc from "@grpc/grpc-js";
export * from "./generated/google/protobuf/timestamp.js";
export * from "./generated/google/rpc/status.js";
export * from "./generated/quipu/v1/admin.js";
export * from "./generated/quipu/v1/append.js";
export * from "./generated/quipu/v1/event.js";
export * from "./generated/quipu/v1/event_store.js";
export * from "./generated/quipu/v1/failure.js";
export * from "./generated/quipu/v1/groups.js";
export * from "./generated/quipu/v1/privacy.js";
export * from "./generated/quipu/v1/schemas.js";
export * from "./generated/quipu/v1/snapshot.js";
