/* A prompt for a sales team's leads. It reads a command from each line, and answers in JSON. */
import { createInterface } from "node:readline";
import { Client, type Aggregate, type NewEvent } from "@quipu/client";
import {
  FollowedUp,
  LeadAdded,
  LeadConverted,
  LeadRenamed,
  PhoneChanged,
  schema,
} from "./events.mjs";
import { CurrentState, FollowUps, Search, type Projection } from "./projections.mjs";

const client = new Client();
await client.applySchema({ document: JSON.stringify(schema) });

const current = new CurrentState();
const search = new Search();
const followUps = new FollowUps();
const projections: Projection[] = [current, search, followUps];
// Heartbeats carry the checkpoint past other streams' events, which `catchUp` has to wait for.
const history = client.subscribe({ query: { items: [{ category: "lead" }] }, heartbeatMs: 250 });
let projected = 0n;

/** Brings the views up to the store's head, so that an answer has every earlier write. */
async function catchUp(): Promise<void> {
  const { head } = await client.info();
  while (projected < head) {
    const { value: item } = await history.next();
    if (!item) throw new Error("the subscription has ended: start again");
    if (item.kind === "event") for (const each of projections) each.apply(item.event);
    if (item.kind === "erasure") for (const each of projections) each.forget(item.erasure.subject);
    if (item.kind === "checkpoint") projected = item.position;
  }
}

type Status = "unknown" | "open" | "converted";

const status: Aggregate<Status> = {
  initial: () => "unknown",
  evolve: (before, event) =>
    before === "converted" || LeadConverted.match(event) ? "converted" : "open",
};

async function record(lead: string, event: NewEvent, ...allowed: Status[]) {
  const { version } = await client.execute(lead, status, (now) => {
    if (!allowed.includes(now)) throw new Error(`${lead} is ${now}`);
    return [event];
  });
  return { version: Number(version) };
}

function required(value: string | undefined, what: string): string {
  if (!value) throw new Error(`${what} is missing`);
  return value;
}

async function answer([command, ...words]: string[]): Promise<object> {
  if (command === "search") {
    await catchUp();
    return { found: search.find(words.join(" ")) };
  }
  const [id, ...rest] = words;
  const lead = `lead-${required(id, "the lead's id")}`;
  switch (command) {
    case "add": {
      const phone = required(rest.shift(), "the phone number");
      return record(
        lead,
        LeadAdded.create({ name: required(rest.join(" "), "the name"), phone }),
        "unknown",
      );
    }
    case "rename":
      return record(
        lead,
        LeadRenamed.create({ name: required(rest.join(" "), "the name") }),
        "open",
        "converted",
      );
    case "phone":
      return record(
        lead,
        PhoneChanged.create({ phone: required(rest.join(" "), "the phone number") }),
        "open",
        "converted",
      );
    case "follow-up":
      return record(lead, FollowedUp.create({}), "open");
    case "convert":
      return record(lead, LeadConverted.create({}), "open");
    case "forget":
      // An erasure is final, even for an id that is not in use yet.
      if ((await client.load(lead, status)).state === "unknown")
        throw new Error(`${lead} is unknown`);
      return { erased: (await client.erase({ subject: lead })).erasure?.subject };
    case "show":
      await catchUp();
      if (!current.leads.has(lead)) throw new Error(`${lead} is unknown`);
      return { ...current.leads.get(lead), followUps: followUps.of(lead) };
    default:
      throw new Error("use add, rename, phone, follow-up, convert, forget, show or search");
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  if (!line.trim()) continue;
  const reply = await answer(line.trim().split(/\s+/)).catch((error: unknown) => ({
    error: error instanceof Error ? error.message : String(error),
  }));
  console.log(JSON.stringify(reply));
}
await client.close();
