// Shows an event's payload and metadata, with its personal values marked.

import { count, h } from "./dom.js";
import { closer, parse } from "./json.js";

const PREVIEW_CHARACTERS = 400;
const FULL_CHARACTERS = 200_000;
const LABELS = { personal: "personal", erased: "erased", withheld: "sealed" };

/** @typedef {Mark & {tokens: string[]}} PathMark what is left of its path, below the value at hand */

/** @param {StoredEvent} event */
export function marksOf(event) {
  const kinds = /** @type {const} */ (["personal", "erased", "withheld"]);
  return kinds.flatMap((kind) => event[kind].map((personal) => ({ kind, ...personal })));
}

/** @param {Mark} mark @param {Child} value */
export function marked({ kind, subject }, value = false) {
  const title = `${LABELS[kind]}, for the subject ${subject}`;
  return h("mark", { class: kind, title }, (kind === "personal" && value) || LABELS[kind]);
}

/** @param {StoredEvent} event @returns {PathMark[]} */
function pathMarks(event) {
  return marksOf(event).flatMap(({ paths, metadata_keys, ...mark }) =>
    (paths.length + metadata_keys.length > 0 ? paths : [""]).map((path) => {
      const tokens = path.split("/").slice(1);
      return {
        ...mark,
        tokens: tokens.map((each) => each.replaceAll("~1", "/").replaceAll("~0", "~")),
      };
    }),
  );
}

/**
 * @param {JsonNode} node
 * @param {PathMark[]} marks
 * @param {string | null} indent null for one line
 * @param {{left: number}} room in characters
 * @returns {Child}
 */
function tree(node, marks, indent, room) {
  const mark = marks.find(({ tokens }) => tokens.length === 0);
  if (mark) return marked(mark, mark.kind === "personal" && tree(node, [], indent, room));
  if (!node.members)
    return token(node.text, node.text.startsWith('"') ? "string" : "literal", room);

  const inner = indent === null ? null : `${indent}  `;
  /** @type {Child[]} */
  const parts = [];
  for (const [index, { key, value }] of node.members.entries()) {
    parts.push(index > 0 && ",", inner !== null ? `\n${inner}` : index > 0 && " ");
    if ((room.left -= 2) <= 0) {
      parts.push("…");
      break;
    }
    const names = key ? [JSON.parse(key)] : [String(index), "*"];
    const below = marks
      .filter(({ tokens }) => names.includes(tokens[0]))
      .map((each) => ({ ...each, tokens: each.tokens.slice(1) }));
    parts.push(key && [token(key, "key", room), ": "], tree(value, below, inner, room));
  }
  return [node.text, parts, indent !== null && parts.length > 0 && `\n${indent}`, closer(node)];
}

/** @param {string} text @param {string} kind @param {{left: number}} room */
function token(text, kind, room) {
  const shown = cut(text, Math.max(room.left, 40));
  room.left -= shown.length;
  return h("span", { class: kind }, shown);
}

/** @param {string} text @param {number} length */
function cut(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** @param {StoredEvent} event @param {string | null} indent @param {{left: number}} room @returns {Child} */
function body(event, indent, room) {
  const marks = pathMarks(event);
  if (event.data && /^(application\/|[^;]+\+)json\s*(;|$)/i.test(event.content_type)) {
    return tree(parse(event.data), marks, indent, room);
  }
  const text = token(event.data ?? `base64: ${event.data_base64}`, "bytes", room);
  const whole = marks.find(({ tokens }) => tokens.length === 0);
  return whole ? marked(whole, text) : text;
}

/** @param {StoredEvent} event */
export function preview(event) {
  return h("code", { class: "payload" }, body(event, null, { left: PREVIEW_CHARACTERS }));
}

/** @param {StoredEvent} event */
export function formatted(event) {
  const room = { left: FULL_CHARACTERS };
  return [
    h("pre", { class: "payload" }, body(event, "", room)),
    room.left <= 0 &&
      h(
        "p",
        { class: "note" },
        `Cut after ${count(FULL_CHARACTERS)} characters. "quipu read" gives all of it.`,
      ),
  ];
}

/** @param {StoredEvent} event */
export function metadata(event) {
  return event.metadata.map(({ key, value }) => {
    const mark = marksOf(event).find(({ metadata_keys }) => metadata_keys.includes(key));
    const text = cut(value, FULL_CHARACTERS);
    return h("div", {}, h("span", { class: "key" }, key), ": ", mark ? marked(mark, text) : text);
  });
}

/** Personal values are fetched only while this is ticked. It is no part of a link. @param {() => void} onChange */
export function revealSwitch(onChange) {
  const box = h("input", { type: "checkbox" });
  box.addEventListener("change", onChange);
  return { box, label: h("label", { class: "switch" }, box, "Show personal values") };
}
