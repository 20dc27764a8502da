import { read } from "../api.js";
import { count, eventLink, h, link, table, time } from "../dom.js";

const PAGE = 50;

/** @param {URLSearchParams} values @returns {View} */
export function erasures(values) {
  return {
    title: "Erasures",
    async content() {
      const request = { stream: "$erasures", to_position: values.get("position") };
      const { events } = await read({ ...request, backwards: true, limit: PAGE });
      const rows = events.map((event) => {
        /** @type {{subject: string, caller: string, events: number, values: number}} */
        const erasure = JSON.parse(event.data ?? "");
        return [
          erasure.subject,
          time(event.recorded_at),
          erasure.caller,
          count(erasure.events),
          count(erasure.values),
          eventLink(event, count(event.position)),
        ];
      });
      const oldest = events.at(-1);
      return [
        table(
          ["Subject", "Erased", "By", "Events", "Values", "Position"],
          rows,
          "Nobody has been erased.",
        ),
        oldest &&
          oldest.version > 1 &&
          h("p", {}, link("erasures", { position: oldest.position - 1 }, "Older")),
      ];
    },
  };
}
