// Reads the server's page for Prometheus.

import { fetchText } from "./api.js";

const SAMPLE = /^(\w+)(?:\{(.*)\})? (\S+)$/gm;
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)"/g;

export class Metrics {
  /** @param {string} page */
  constructor(page) {
    this.takenMs = performance.now();
    this.samples = [...page.matchAll(SAMPLE)].map(([, name, labels = "", value]) => {
      const pairs = [...labels.matchAll(LABEL)].map(([, key, text = ""]) => [
        key,
        text.replace(/\\(.)/g, "$1"),
      ]);
      return {
        name,
        value: Number(value),
        labels: /** @type {Record<string, string>} */ (Object.fromEntries(pairs)),
      };
    });
  }

  static async fetch() {
    return new Metrics(await fetchText("metrics"));
  }

  /** @param {string} name */
  all(name) {
    return this.samples.filter((sample) => sample.name === name);
  }

  /** @param {string} name */
  value(name) {
    return this.all(name)[0]?.value ?? 0;
  }

  /** How many append calls took at most each bound, in seconds. */
  appendBuckets() {
    /** @type {Map<number, number>} */
    const buckets = new Map();
    for (const { labels, value } of this.all("quipu_call_duration_seconds_bucket")) {
      const bound = labels.le === "+Inf" ? Infinity : Number(labels.le);
      if (labels.method?.includes("/Append")) buckets.set(bound, (buckets.get(bound) ?? 0) + value);
    }
    return buckets;
  }

  /**
   * The time within which that share of the append calls since `earlier` were answered, as
   * Prometheus would estimate it. NaN if there were none.
   * @param {Metrics} earlier @param {number} share
   */
  appendSeconds(earlier, share) {
    const before = earlier.appendBuckets();
    const buckets = [...this.appendBuckets()].map(([bound, calls]) => ({
      bound,
      calls: calls - (before.get(bound) ?? 0),
    }));
    const wanted = share * (buckets.at(-1)?.calls ?? 0);
    let below = { bound: 0, calls: 0 };
    for (const bucket of wanted > 0 ? buckets : []) {
      if (bucket.bound === Infinity) return below.bound;
      if (bucket.calls >= wanted) {
        return (
          below.bound +
          ((bucket.bound - below.bound) * (wanted - below.calls)) / (bucket.calls - below.calls)
        );
      }
      below = bucket;
    }
    return NaN;
  }
}
