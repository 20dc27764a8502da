import { read } from "../api.js";
import { count, facts, h, link, note, streamLink, time } from "../dom.js";
import { formatted, marked, marksOf, metadata, revealSwitch } from "../payload.js";

/** @param {StoredEvent} event */
function about(event) {
  const { stream, version, type } = event;
  return facts([
    ["Type", link("events", { type }, type)],
    ["Stream", streamLink(stream)],
    ["Version", link("events", { stream, version }, count(version))],
    ["Recorded", time(event.recorded_at)],
    ["Occurred", event.occurred_at && time(event.occurred_at)],
    ["Id", event.id],
    ["Content type", event.content_type],
    ["Tags", event.tags.map((tag) => link("events", { tag }, h("span", { class: "tag" }, tag)))],
    ["Metadata", metadata(event)],
    ["Subjects", marksOf(event).map((mark) => h("div", {}, `${mark.subject} `, marked(mark)))],
  ]);
}

/** @param {string} name @param {StoredEvent} event */
function form(name, event) {
  return h(
    "section",
    {},
    h("h2", {}, `${name}, schema version ${event.schema_version}`),
    formatted(event),
  );
}

/** @param {URLSearchParams} values @param {() => void} refresh @returns {View} */
export function event(values, refresh) {
  const position = Number(values.get("position"));
  const reveal = revealSwitch(refresh);
  return {
    title: `Event at position ${count(position)}`,
    controls: reveal.label,
    async content() {
      const request = {
        stream: values.get("stream"),
        after_position: position - 1,
        to_position: position,
        withhold_personal: !reveal.box.checked,
      };
      const pages = await Promise.all([read({ ...request, raw: true }), read(request)]);
      const [stored, upcast] = pages.map(({ events }) => events[0]);
      if (!stored || !upcast) return note("There is no such event that you may read.");
      return [
        about(stored),
        upcast.upcast_error && note(`It cannot be upcast: ${upcast.upcast_error}`),
        h(
          "div",
          { class: "forms" },
          form("Stored", stored),
          upcast.stored_schema_version > 0 && form("Upcast", upcast),
        ),
      ];
    },
  };
}
