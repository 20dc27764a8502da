// The server's pages, and the token that they are asked for with. It lasts as long as the tab.

const TOKEN = "quipu-token";

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} token empty to forget it */
export function keepToken(token) {
  sessionStorage.setItem(TOKEN, token);
}

export function token() {
  return sessionStorage.getItem(TOKEN) ?? "";
}

/** @param {Arguments} values */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((each) => (each === "" ? [] : [[name, String(each)]])),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
}

/** @param {string} path */
export async function fetchText(path) {
  const headers = token() ? { Authorization: `Bearer ${token()}` } : undefined;
  const response = await fetch(path, { headers }).catch(() => {
    throw new Refusal(0, "the server does not answer");
  });
  const text = await response.text();
  if (response.ok) return text;
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Refusal(response.status, isJson ? JSON.parse(text).error : text);
}

/**
 * @template {keyof Responses} Page
 * @param {Page} page
 * @param {Arguments} request
 * @returns {Promise<{responses: Responses[Page][], is_cut_short: boolean}>}
 */
export async function call(page, request = {}) {
  return JSON.parse(await fetchText(`api/${page}${queryString(request)}`));
}

/**
 * Personal values stay on the server unless `request` says otherwise.
 * @param {Arguments} request
 */
export async function read(request) {
  const { responses, is_cut_short } = await call("read", { withhold_personal: true, ...request });
  const events = responses.flatMap((response) => response.events);
  if (is_cut_short && events.length === 0) {
    throw new Refusal(0, "the search found nothing in the time it has: narrow it");
  }
  return {
    events,
    streamVersion: responses[0]?.stream_version ?? 0,
    mayHaveMore: is_cut_short || events.length === request.limit,
  };
}
