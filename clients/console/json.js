// JSON that keeps every token as it was written. JSON.parse would round long numbers, and drop a
// repeated key.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s"[\]{},:]+/g;

/** @param {string} text which the server has checked @returns {JsonNode} */
export function parse(text) {
  const tokens = text.matchAll(TOKEN);
  const next = () => tokens.next().value?.[0] ?? "";

  /** @param {string} first @returns {JsonNode} */
  function value(first) {
    if (first !== "{" && first !== "[") return { text: first };
    const members = [];
    for (let token = next(); token && token !== "}" && token !== "]"; token = next()) {
      members.push(first === "{" ? { key: token, value: value(next()) } : { value: value(token) });
    }
    return { text: first, members };
  }
  return value(next());
}

/** @param {JsonNode} node */
export function closer(node) {
  return node.text === "{" ? "}" : "]";
}

/** @param {JsonNode | undefined} node @param {string} name */
export function member(node, name) {
  return node?.members?.find(({ key }) => key && JSON.parse(key) === name)?.value;
}

/** @param {JsonNode | undefined} node */
export function elements(node) {
  return node?.members?.map(({ value }) => value) ?? [];
}

/** A string's content, or any other value on one line. @param {JsonNode | undefined} node @returns {string} */
export function plain(node) {
  return node?.text.startsWith('"') ? JSON.parse(node.text) : node ? oneLine(node) : "";
}

/** @param {JsonNode} node @returns {string} */
export function oneLine(node) {
  if (!node.members) return node.text;
  const members = node.members.map(({ key, value }) => (key ? `${key}: ` : "") + oneLine(value));
  return node.text + members.join(", ") + closer(node);
}
