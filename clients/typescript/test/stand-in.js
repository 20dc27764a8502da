import { Buffer } from "node:buffer";
import { Client } from "@quipu/client";
import {
  AdminService,
  EventStoreService,
  Failure,
  grpc,
  GroupsService,
  Status,
} from "@quipu/client/stubs";

/** Serves `handlers` until the test ends. Gives a function that opens clients to it. */
export async function standIn(t, handlers, credentials = grpc.ServerCredentials.createInsecure()) {
  const server = new grpc.Server({ "grpc.max_receive_message_length": 4 << 20 });
  server.addService({ ...EventStoreService, ...GroupsService, ...AdminService }, handlers);
  const port = await new Promise((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", credentials, (error, port) =>
      error ? reject(error) : resolve(port),
    ),
  );
  t.after(() => server.forceShutdown());
  return (options) => {
    const client = new Client({ address: `127.0.0.1:${port}`, ...options });
    t.after(() => client.close({ timeoutMs: 0 }));
    return client;
  };
}

/** An error as quipud sends it. `failure` is a Failure's fields, or its bytes. */
export function refusal(code, failure) {
  const value =
    failure instanceof Uint8Array
      ? failure
      : Failure.encode(Failure.create({ code, ...failure })).finish();
  const details = [{ typeUrl: "type.googleapis.com/quipu.v1.Failure", value }];
  const metadata = new grpc.Metadata();
  metadata.set(
    "grpc-status-details-bin",
    Buffer.from(Status.encode(Status.create({ code, details })).finish()),
  );
  return { code, details: "refused", metadata };
}

/** A promise, and the function that resolves it. */
export function latch() {
  let resolve;
  const promise = new Promise((each) => (resolve = each));
  return [promise, resolve];
}
