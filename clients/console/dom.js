// Builds elements. Every string becomes a text node, so nothing from the store can become markup.

import { queryString } from "./api.js";

/** These would hide, or turn the text around them round. */
const UNSEEN = /(?![\t\n])[\p{Cc}\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

/** @param {string} text */
function visible(text) {
  return text.replace(UNSEEN, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @template {Element} E @param {E} element @param {Record<string, string>} attributes @param {Child} child */
export function fill(element, attributes, child) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (Array.isArray(child)) for (const each of child) fill(element, {}, each);
  else if (child) element.append(typeof child === "string" ? visible(child) : child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} view @param {Arguments} values */
export function address(view, values) {
  return `#/${view}${queryString(values)}`;
}

/** @param {string} view @param {Arguments} values @param {Child} text */
export function link(view, values, text) {
  return h("a", { href: address(view, values) }, text);
}

/** @param {string} stream */
export function streamLink(stream) {
  return link("events", { stream }, stream);
}

/** @param {{stream: string, position: number}} event @param {Child} text */
export function eventLink({ stream, position }, text) {
  return link("event", { stream, position }, text);
}

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en");
}

/** @param {string} instant in RFC 3339 */
export function time(instant) {
  return h(
    "time",
    { datetime: instant, title: instant },
    `${instant.slice(0, 19).replace("T", " ")} UTC`,
  );
}

/** @param {string} text */
export function note(text) {
  return h("p", { class: "note" }, text);
}

/** @param {string[]} headings @param {Child[][]} rows @param {string} whenEmpty */
export function table(headings, rows, whenEmpty) {
  if (rows.length === 0) return note(whenEmpty);
  return h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((row) =>
        h(
          "tr",
          {},
          row.map((cell) => h("td", {}, cell)),
        ),
      ),
    ),
  );
}

/** @param {[string, Child][]} pairs those with no value are left out */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return h(
    "dl",
    {},
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {string} label @param {string} name @param {URLSearchParams} values @param {Record<string, string>} attributes */
export function field(label, name, values, attributes = {}) {
  const value = values.get(name) ?? "";
  const input = h("input", {
    name,
    value,
    autocomplete: "off",
    spellcheck: "false",
    ...attributes,
  });
  return h("label", {}, label, input);
}

/**
 * A form whose fields become the arguments of `view`.
 * @param {string} view @param {string} action @param {Child[]} fields @param {Arguments} kept
 */
export function linkForm(view, action, fields, kept = {}) {
  const form = h("form", {}, fields, h("button", {}, action));
  form.addEventListener("submit", (submission) => {
    submission.preventDefault();
    const typed = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    location.hash = address(view, { ...kept, ...Object.fromEntries(typed) });
  });
  return form;
}
