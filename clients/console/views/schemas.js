// Each type as a chain: its versions with their policies, and the steps from one to the next.

import { call } from "../api.js";
import { h, link, note } from "../dom.js";
import { elements, member, oneLine, parse, plain } from "../json.js";

/** @param {JsonNode} step */
function stepLine(step) {
  const rest = step.members?.filter(({ key }) => key !== '"op"') ?? [];
  const details = rest.map(({ key = '""', value }) => [
    " ",
    h("span", { class: "key" }, JSON.parse(key)),
    ` ${oneLine(value)}`,
  ]);
  return h("li", {}, h("b", {}, plain(member(step, "op"))), details);
}

/** @param {JsonNode} policy */
function policyLine(policy) {
  const paths = elements(member(policy, "paths")).map(plain);
  const keys = elements(member(policy, "metadata_keys")).map((key) => `metadata ${plain(key)}`);
  const places = (paths.length + keys.length > 0 ? [...paths, ...keys] : [""]).map(
    (each) => each || "the whole payload",
  );
  return h(
    "div",
    {},
    h("mark", { class: "withheld" }, "seals"),
    ` ${places.join(", ")} for ${plain(member(policy, "subject"))}`,
  );
}

/** @typedef {{type: string, version: number, node: JsonNode}} Rule */

/** @param {JsonNode | undefined} list @param {string} versionField @returns {Rule[]} */
function rulesOf(list, versionField) {
  return elements(list).map((node) => ({
    type: plain(member(node, "type")),
    version: Number(plain(member(node, versionField)) || 1),
    node,
  }));
}

/** @param {Rule[]} upcasters @param {Rule[]} policies */
function chain(upcasters, policies) {
  const versions = new Set([
    ...upcasters.flatMap(({ version }) => [version, version + 1]),
    ...policies.map(({ version }) => version),
  ]);
  const links = [...versions]
    .sort((one, other) => one - other)
    .map((version) => {
      /** @param {Rule[]} rules */
      const here = (rules) =>
        rules.filter((rule) => rule.version === version).map(({ node }) => node);
      const steps = here(upcasters).map((node) =>
        h("ol", { class: "steps" }, elements(member(node, "steps")).map(stepLine)),
      );
      return h(
        "li",
        {},
        h("span", { class: "number" }, `v${version}`),
        h("div", {}, here(policies).map(policyLine), steps),
      );
    });
  return h("ol", { class: "timeline chain" }, links);
}

/** @returns {View} */
export function schemas() {
  return {
    title: "Schemas",
    async content() {
      const { document = "{}", revision } = (await call("schema")).responses[0] ?? {};
      const root = parse(document);
      const upcasters = rulesOf(member(root, "upcasters"), "from");
      const policies = rulesOf(member(root, "personal"), "schema_version");
      const types = [...new Set([...upcasters, ...policies].map(({ type }) => type))].sort();
      if (types.length === 0) return note("The store has no upcasters or policies.");
      return [
        h(
          "p",
          { class: "note" },
          `Revision ${revision}. `,
          link("events", { stream: "$schema" }, "All changes"),
        ),
        types.map((type) => {
          /** @param {Rule} rule */
          const isOfType = (rule) => rule.type === type;
          return h(
            "section",
            {},
            h("h2", {}, link("events", { type }, type)),
            chain(upcasters.filter(isOfType), policies.filter(isOfType)),
          );
        }),
      ];
    },
  };
}
