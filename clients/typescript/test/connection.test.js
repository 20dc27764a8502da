import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Client } from "@quipu/client";
import { grpc } from "@quipu/client/stubs";
import { standIn } from "./stand-in.js";

/** A key and its self-signed certificate, in one PEM text. */
function identity() {
  const command =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout - " +
    "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1";
  return execFileSync("openssl", command.split(" "), { stdio: "pipe" });
}

test("TLS checks both sides, and carries the token", async (t) => {
  const [server, own, stranger] = [identity(), identity(), identity()];
  const tokens = [];
  const dropSnapshots = (call, reply) => {
    tokens.push(...call.metadata.get("authorization"));
    reply(null, { dropped: 0n });
  };
  const pairs = [{ private_key: server, cert_chain: server }];
  const open = await standIn(
    t,
    { dropSnapshots },
    grpc.ServerCredentials.createSsl(own, pairs, true),
  );
  const call = (tls) => open({ tls, token: "secret\r\n" }).dropSnapshots({ kind: "k" });

  await call({ ca: server, cert: own, key: own });
  await assert.rejects(call({ ca: stranger, cert: own, key: own }), /certificate/);
  await assert.rejects(call({ ca: server }), { code: grpc.status.UNAVAILABLE });
  assert.deepEqual(tokens, ["Bearer secret"]);
});

// Making a client opens no connection.
test("a token goes in clear only to loopback, or if that is allowed", async () => {
  const token = "secret";
  for (const address of ["192.0.2.1:7420", "127.0.0.1.invalid:7420", "[2001:db8::1]:7420"]) {
    assert.throws(() => new Client({ address, token }), /in clear/);
    await new Client({ address, token, allowTokenInClear: true }).close();
  }
  for (const address of ["127.0.0.2:7420", "localhost:7420", "[::1]:7420"])
    await new Client({ address, token }).close();
});
