/* Three views of one history. A lead's stream name is also its subject. */
import type { Event } from "@quipu/client";
import { FollowedUp, LeadAdded, LeadConverted, LeadRenamed, PhoneChanged } from "./events.mjs";

export interface Projection {
  apply(event: Event): void;
  /** Deletes the personal data that came before the erasure. */
  forget(lead: string): void;
}

interface Contact {
  name?: string | null;
  phone?: string | null;
}

function contactIn(event: Event): Contact | undefined {
  return LeadAdded.match(event) ?? LeadRenamed.match(event) ?? PhoneChanged.match(event);
}

export class CurrentState implements Projection {
  readonly leads = new Map<string, Contact & { status: "open" | "converted" }>();

  apply(event: Event): void {
    const lead = this.leads.get(event.stream);
    const status = LeadConverted.match(event) ? "converted" : (lead?.status ?? "open");
    this.leads.set(event.stream, { ...lead, ...contactIn(event), status });
  }

  forget(name: string): void {
    const lead = this.leads.get(name);
    if (lead) this.leads.set(name, { ...lead, name: null, phone: null });
  }
}

/** So that "555 0100" finds "555-0100", and "jose" finds "José". */
function searchable(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** Finds a lead by any name or number that it has ever had. */
export class Search implements Projection {
  readonly #terms = new Map<string, string[]>();

  apply(event: Event): void {
    const { name, phone } = contactIn(event) ?? {};
    for (const term of [name, phone])
      if (term)
        this.#terms.set(event.stream, [...(this.#terms.get(event.stream) ?? []), searchable(term)]);
  }

  forget(lead: string): void {
    this.#terms.delete(lead);
  }

  find(text: string): string[] {
    const wanted = searchable(text);
    if (!wanted) return [];
    return [...this.#terms]
      .filter(([, terms]) => terms.some((term) => term.includes(wanted)))
      .map(([lead]) => lead);
  }
}

export class FollowUps implements Projection {
  readonly #counts = new Map<string, number>();

  apply(event: Event): void {
    if (FollowedUp.match(event)) this.#counts.set(event.stream, this.of(event.stream) + 1);
  }

  forget(): void {
    // A count names nobody, so it outlives the erasure.
  }

  of(lead: string): number {
    return this.#counts.get(lead) ?? 0;
  }
}
