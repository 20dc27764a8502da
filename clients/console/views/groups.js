import { call } from "../api.js";
import { count, eventLink, facts, h, link, note, streamLink, table, time } from "../dom.js";

const PARKED_PAGE = 50;

/** @param {Group} group */
function lag(group) {
  return `${group.lag_is_estimate ? "about " : ""}${count(group.lag_events)} events, ${count(group.lag_seconds)} s`;
}

/** @param {Group} group */
function selection(group) {
  const items = (group.query?.items ?? []).map(({ stream, category, types, tags }) => {
    const terms = { stream, category, type: types.join(" or "), tag: tags.join(" and ") };
    const named = Object.entries(terms).flatMap(([name, value]) =>
      value ? [`${name} ${value}`] : [],
    );
    return h(
      "div",
      {},
      link(
        "events",
        { stream, category, type: types, tag: tags },
        named.join(", ") || "everything",
      ),
    );
  });
  return items.length > 0 ? items : link("events", {}, "everything");
}

async function all() {
  const { responses, is_cut_short } = await call("groups", { parked_limit: 1 });
  const rows = responses.map((each) => [
    link("groups", { group: each.group }, each.group),
    selection(each),
    count(each.members.length),
    lag(each),
    count(each.parked_count),
  ]);
  return [
    table(["Group", "Events", "Members", "Lag", "Parked"], rows, "There are no groups."),
    is_cut_short && note('There are more. "quipu groups" lists all.'),
  ];
}

/** @param {string} name @param {string | null} after */
async function one(name, after) {
  const [group] = (
    await call("groups", { group: name, parked_limit: PARKED_PAGE, parked_after: after })
  ).responses;
  if (!group) return note("There is no such group.");
  const members = group.members.map((each) => [
    each.name,
    time(each.joined_at),
    count(each.unanswered),
    count(each.window),
  ]);
  const parked = group.parked.map((each) => [
    eventLink(each, each.type),
    streamLink(each.stream),
    count(each.version),
    `${each.attempts}${each.timed_out ? ", the last by a timeout" : ""}`,
    time(each.parked_at),
  ]);
  return [
    facts([
      ["Events", selection(group)],
      ["Lag", lag(group)],
      [
        "Held back",
        `${count(group.held_events)} events, of which ${count(group.parked_count)} are parked`,
      ],
      ["Erasures to pass", count(group.erasures_pending)],
    ]),
    h("h2", {}, "Members"),
    table(["Name", "Joined", "Holds", "Window"], members, "Nobody is consuming."),
    h("h2", {}, "Parked events"),
    table(["Event", "Stream", "Version", "Failures", "Parked"], parked, "There are none."),
    parked.length === PARKED_PAGE &&
      h("p", {}, link("groups", { group: name, after: group.parked.at(-1)?.stream }, "Next page")),
  ];
}

/** @param {URLSearchParams} values @returns {View} */
export function groups(values) {
  const name = values.get("group");
  return {
    title: name ? `Group ${name}` : "Groups",
    content: () => (name ? one(name, values.get("after")) : all()),
  };
}
