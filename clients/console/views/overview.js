import { Refusal } from "../api.js";
import { chart, SPAN_MS } from "../chart.js";
import { count, h, link, note, table } from "../dom.js";
import { Metrics } from "../metrics.js";

/** @param {Metrics} now @param {Metrics} before */
function pointOf(now, before) {
  /** @param {(metrics: Metrics) => number} total */
  const rate = (total) => (1000 * (total(now) - total(before))) / (now.takenMs - before.takenMs);
  return {
    takenMs: now.takenMs,
    appends: rate(
      (each) =>
        each.all("quipu_appends_total").find(({ labels }) => labels.outcome === "stored")?.value ??
        0,
    ),
    events: rate((each) => each.value("quipu_events_total")),
    p50: 1000 * now.appendSeconds(before, 0.5),
    p99: 1000 * now.appendSeconds(before, 0.99),
    megabytes: now.value("quipu_disk_used_bytes") / 1e6,
    subscriptionLag: now.value("quipu_subscription_lag_events"),
    groupLag: Math.max(0, ...now.all("quipu_group_lag_events").map(({ value }) => value)),
  };
}

/** These outlast the view, so that the charts are not empty after a look at another. @type {ReturnType<typeof pointOf>[]} */
let points = [];
/** @type {Metrics | undefined} */
let last;

/** @param {Metrics} now */
function record(now) {
  const started = "process_start_time_seconds";
  const before = last?.value(started) === now.value(started) ? last : now;
  points = [
    ...points.filter(({ takenMs }) => takenMs > now.takenMs - SPAN_MS),
    pointOf(now, before),
  ];
  last = now;
}

/** @param {number} value */
function brief(value) {
  return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

/** @param {number} megabytes */
function size(megabytes) {
  return megabytes < 1000 ? `${brief(megabytes)} MB` : `${brief(megabytes / 1000)} GB`;
}

/** @param {Metrics} now */
function totals(now) {
  const tiles = {
    Health: now.value("quipu_serving") ? "Serving" : "Not serving",
    Events: count(now.value("quipu_events_total")),
    Streams: count(now.value("quipu_streams")),
    Subjects: count(now.value("quipu_subjects")),
    Erased: count(now.value("quipu_erasures_total")),
    Subscriptions: count(now.value("quipu_subscriptions")),
    "Free disk": size(now.value("quipu_disk_free_bytes") / 1e6),
  };
  const list = Object.entries(tiles).map(([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, value)),
  );
  return h("dl", { class: "tiles" }, list);
}

function charts() {
  return h(
    "div",
    { class: "charts" },
    chart(
      "Stored each second",
      points,
      { appends: (p) => p.appends, events: (p) => p.events },
      brief,
    ),
    chart(
      "Append latency",
      points,
      { p50: (p) => p.p50, p99: (p) => p.p99 },
      (ms) => `${brief(ms)} ms`,
    ),
    chart("Size", points, { "on disk": (p) => p.megabytes }, size),
    chart(
      "Largest lag, in events",
      points,
      { subscriptions: (p) => p.subscriptionLag, groups: (p) => p.groupLag },
      brief,
    ),
  );
}

/** @param {Metrics} now */
function lags(now) {
  const seconds = now.all("quipu_group_lag_seconds");
  const parked = now.all("quipu_group_parked_events");
  const rows = now
    .all("quipu_group_lag_events")
    .map(({ labels: { group }, value }, index) => [
      link("groups", { group }, group),
      ...[value, seconds[index]?.value, parked[index]?.value].map((each) => count(each ?? 0)),
    ]);
  return table(
    ["Group", "Lag in events", "Lag in seconds", "Parked"],
    rows,
    "There are no groups.",
  );
}

/** @returns {View} */
export function overview() {
  return {
    title: "Overview",
    async content() {
      try {
        const now = await Metrics.fetch();
        record(now);
        return [totals(now), charts(), h("h2", {}, "Groups"), lags(now)];
      } catch (failure) {
        if (!(failure instanceof Refusal && failure.status === 403)) throw failure;
        return note(`There is no overview for you: ${failure.message}`);
      }
    },
  };
}
