/* Confirms each order by mail, once. A file of JSON lines stands in for the mail server. */
import { open, readFile } from "node:fs/promises";
import { Client, eventType, type Handlers } from "@quipu/client";

const OrderPlaced = eventType<{ email: string | null }>("OrderPlaced", { schemaVersion: 2 });

const [outboxPath] = process.argv.slice(2);
if (!outboxPath) {
  console.error("Usage: orders-mailer OUTBOX");
  process.exit(2);
}
const outbox = await open(outboxPath, "a");

const handlers: Handlers = {
  async event(event, { delivery }) {
    const to = OrderPlaced.match(event)?.email;
    if (!to) return; // The customer is erased.
    const mail = `${JSON.stringify({ order: event.stream.replace(/^order-/, ""), to })}\n`;
    // A member may have died between sending a mail and acknowledging its event.
    if (delivery > 1 && (await readFile(outboxPath, "utf8")).includes(mail)) return;
    await outbox.appendFile(mail);
    await outbox.datasync();
  },
  erasure() {
    // The mailer keeps no addresses, and a mail that is sent cannot be taken back.
  },
};

const stop = new AbortController();
for (const name of ["SIGTERM", "SIGINT"]) process.once(name, () => stop.abort());

const client = new Client();
const join = {
  group: "mailer",
  query: { items: [{ category: "order", types: [OrderPlaced.type] }] },
  maxVersions: { OrderPlaced: 2 },
};
console.log("consuming");
await client.consume(join, handlers, { signal: stop.signal });
await client.close();
await outbox.close();
