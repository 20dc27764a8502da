/* Where to connect, and how. */
import { BlockList, isIPv6 } from "node:net";
import { credentials, Metadata, type ChannelCredentials, type ChannelOptions } from "@grpc/grpc-js";
import { invalid } from "./errors.js";

export interface ConnectOptions {
  /** `HOST:PORT`. By default `QUIPU_SERVER`, or else `127.0.0.1:7420`. */
  address?: string;
  /** True trusts Node's CAs. `ca` replaces them; `cert` and `key` identify the client. All PEM. */
  tls?: boolean | { ca?: string | Buffer; cert?: string | Buffer; key?: string | Buffer };
  /** A bearer token. It needs TLS, a loopback address or `allowTokenInClear`. */
  token?: string;
  allowTokenInClear?: boolean;
  /** Appends are refused with `OVERLOADED` while this much is unanswered. 256 MiB by default. */
  maxQueuedBytes?: number;
  /**
   * Told of the errors that the client carries on after: a lost subscription or membership, a
   * handler's exception, a snapshot that was not saved. `console.error` by default.
   */
  onError?: (error: unknown) => void;
}

export interface Connection {
  address: string;
  credentials: ChannelCredentials;
  options: ChannelOptions;
  metadata: Metadata;
}

/** gRPC itself repeats these, which are safe to repeat, to bridge a restart of the server. */
const SERVICE_CONFIG = JSON.stringify({
  methodConfig: [
    {
      name: [
        { service: "quipu.v1.EventStore", method: "Read" },
        { service: "quipu.v1.EventStore", method: "ListStreams" },
        { service: "quipu.v1.Groups", method: "ListGroups" },
        { service: "quipu.v1.Privacy" },
        { service: "quipu.v1.Schemas", method: "List" },
        { service: "quipu.v1.Admin", method: "Info" },
      ],
      retryPolicy: {
        maxAttempts: 5,
        initialBackoff: "0.2s",
        maxBackoff: "1s",
        backoffMultiplier: 2,
        retryableStatusCodes: ["UNAVAILABLE"],
      },
    },
  ],
});

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

function isLoopback(address: string): boolean {
  const host = address.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  return host.toLowerCase() === "localhost" || LOOPBACK.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}

function credentialsFor(tls: ConnectOptions["tls"]): ChannelCredentials {
  if (!tls) return credentials.createInsecure();
  const { ca, key, cert } = tls === true ? {} : tls;
  const pems = [ca, key, cert].map((pem) => (pem === undefined ? null : Buffer.from(pem)));
  return credentials.createSsl(...pems);
}

export function connectionFor(options: ConnectOptions): Connection {
  const address = options.address || process.env.QUIPU_SERVER || "127.0.0.1:7420";
  const metadata = new Metadata();
  if (options.token !== undefined) {
    if (!options.tls && !isLoopback(address) && !options.allowTokenInClear)
      throw invalid("token", `would go to ${address} in clear: set tls, or allowTokenInClear`);
    // gRPC's own check would quote the token in its error.
    const token = options.token.trim();
    if (!/^[!-~]+$/.test(token)) throw invalid("token", "must be one word of printable ASCII");
    metadata.set("authorization", `Bearer ${token}`);
  }
  return {
    address,
    metadata,
    credentials: credentialsFor(options.tls),
    options: {
      "grpc.enable_http_proxy": isLoopback(address) ? 0 : 1,
      "grpc.keepalive_time_ms": 10_000,
      "grpc.keepalive_timeout_ms": 10_000,
      "grpc.initial_reconnect_backoff_ms": 100,
      "grpc.max_reconnect_backoff_ms": 1000,
      // Or a channel that replaces a silent one would share its connection.
      "grpc.use_local_subchannel_pool": 1,
      "grpc.service_config": SERVICE_CONFIG,
      "grpc.enable_channelz": 0,
      "grpc-node.flow_control_window": 4 << 20,
    },
  };
}
