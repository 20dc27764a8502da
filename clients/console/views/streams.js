import { call } from "../api.js";
import { count, field, h, link, linkForm, streamLink, table, time } from "../dom.js";

const PAGE = 50;

/** @param {URLSearchParams} values @returns {View} */
export function streams(values) {
  const prefix = values.get("prefix");
  return {
    title: "Streams",
    controls: linkForm("streams", "Search", [
      field("Name starts with", "prefix", values, { type: "search", autofocus: "" }),
    ]),
    async content() {
      const { responses } = await call("streams", {
        prefix,
        after: values.get("after"),
        limit: PAGE,
      });
      const { streams = [], next_after: after } = responses[0] ?? {};
      const rows = streams.map((each) => [
        streamLink(each.stream),
        count(each.version),
        count(each.position),
        time(each.recorded_at),
      ]);
      return [
        table(
          ["Stream", "Events", "Last position", "Last recorded"],
          rows,
          prefix ? "No stream's name starts so." : "There are no streams.",
        ),
        after && h("p", {}, link("streams", { prefix, after }, "Next page")),
      ];
    },
  };
}
