// A line chart of the last two minutes.

import { fill, h } from "./dom.js";

export const SPAN_MS = 120_000;
const [WIDTH, HEIGHT] = [400, 110];

/** @param {string} tag @param {Record<string, string>} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The next of 1, 2, 5, 10 and so on. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/**
 * @template {{takenMs: number}} Point
 * @param {string} title
 * @param {Point[]} points
 * @param {Record<string, (point: Point) => number>} lines by name; NaN leaves a gap
 * @param {(value: number) => string} format
 */
export function chart(title, points, lines, format) {
  const series = Object.entries(lines).map(([name, valueOf]) => ({
    name,
    values: points.map(valueOf),
  }));
  const top = roundUp(
    Math.max(1, ...series.flatMap(({ values }) => values.filter(Number.isFinite))),
  );
  const endMs = points.at(-1)?.takenMs ?? 0;

  const paths = series.map(({ values }, number) => {
    const steps = points.map(({ takenMs }, index) => {
      const [value, before] = [values[index] ?? NaN, values[index - 1] ?? NaN];
      const place = `${WIDTH * (1 - (endMs - takenMs) / SPAN_MS)} ${HEIGHT * (1 - value / top)}`;
      return Number.isNaN(value) ? "" : Number.isNaN(before) ? `M${place}h0` : `L${place}`;
    });
    return svg("path", { class: `line-${number}`, d: steps.join("") });
  });
  const legend = series.map(({ name, values }, number) => {
    const last = values.at(-1) ?? NaN;
    return h(
      "span",
      { class: `line-${number}` },
      `${name} `,
      h("b", {}, Number.isNaN(last) ? "–" : format(last)),
    );
  });
  return h(
    "figure",
    {},
    h("figcaption", {}, h("h2", {}, title), legend),
    h("small", {}, format(top)),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
      paths,
    ),
    h("small", { class: "axis" }, h("span", {}, "2 minutes ago"), h("span", {}, "now")),
  );
}
