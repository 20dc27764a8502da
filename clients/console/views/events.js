// A timeline, newest first: of one stream, or of a query.

import { read, Refusal } from "../api.js";
import { count, eventLink, field, h, link, linkForm, note, streamLink, time } from "../dom.js";
import { preview, revealSwitch } from "../payload.js";

const PAGE = 50;

/** @param {string | null} until a time in UTC, which stands for all of its second @returns {Arguments} */
function recordedUntil(until) {
  if (!until) return {};
  const seconds = Math.floor(Date.parse(`${until}Z`) / 1000);
  if (!(seconds >= 0))
    throw new Refusal(0, "until: must be a time from 1970 on, such as 2027-01-31T12:00");
  return { "recorded_until.seconds": seconds, "recorded_until.nanos": 999_999_999 };
}

/** @param {URLSearchParams} values @returns {Arguments} */
function selection(values) {
  return {
    "query.items.stream": values.get("stream"),
    "query.items.category": values.get("category"),
    "query.items.types": values.getAll("type"),
    "query.items.tags": values.getAll("tag"),
    to_version: values.get("version"),
    to_position: values.get("position"),
    ...recordedUntil(values.get("until")),
  };
}

/** @param {StoredEvent} event @param {boolean} isOneStream */
function entry(event, isOneStream) {
  return h(
    "li",
    {},
    h("span", { class: "number" }, isOneStream ? `v${event.version}` : count(event.position)),
    h(
      "div",
      {},
      h(
        "div",
        { class: "about" },
        eventLink(event, h("b", {}, event.type)),
        !isOneStream && streamLink(event.stream),
        event.tags.map((tag) => link("events", { tag }, h("span", { class: "tag" }, tag))),
        time(event.recorded_at),
      ),
      preview(event),
    ),
  );
}

/** @param {URLSearchParams} values @param {() => void} refresh @returns {View} */
export function events(values, refresh) {
  const stream = values.get("stream");
  const reveal = revealSwitch(refresh);
  const fields = stream
    ? [field("Up to version", "version", values, { type: "number", min: "0" })]
    : [
        field("Category", "category", values),
        field("Type", "type", values),
        field("Tag", "tag", values),
      ];
  const until = field("Recorded until (UTC)", "until", values, {
    type: "datetime-local",
    step: "1",
  });
  const kept = Object.fromEntries([...values.keys()].map((name) => [name, values.getAll(name)]));
  return {
    title: stream || "Events",
    controls: [
      linkForm("events", stream ? "Cut off" : "Follow", [fields, until], {
        ...kept,
        position: null,
      }),
      reveal.label,
    ],
    async content() {
      const request = { ...selection(values), backwards: true, limit: PAGE };
      const page = await read({ ...request, withhold_personal: !reveal.box.checked });
      const oldest = page.events.at(-1);
      const hasOlder =
        oldest && page.mayHaveMore && (stream ? oldest.version : oldest.position) > 1;
      return [
        stream
          ? note(
              `Showing ${page.events.length} of ${count(page.streamVersion)} events, newest first.`,
            )
          : !oldest && note("No event matches."),
        h(
          "ol",
          { class: "timeline" },
          page.events.map((each) => entry(each, Boolean(stream))),
        ),
        h(
          "p",
          { class: "pages" },
          values.has("position") && link("events", { ...kept, position: null }, "Newest"),
          hasOlder && link("events", { ...kept, position: oldest.position - 1 }, "Older"),
        ),
      ];
    },
  };
}
