// Shows the view that the address names, and keeps it live by asking for it again.

import { keepToken, Refusal, token } from "./api.js";
import { h, note } from "./dom.js";
import { erasures } from "./views/erasures.js";
import { event } from "./views/event.js";
import { events } from "./views/events.js";
import { groups } from "./views/groups.js";
import { overview } from "./views/overview.js";
import { schemas } from "./views/schemas.js";
import { streams } from "./views/streams.js";

const REFRESH_MS = 1000;

/** @type {Map<string, (values: URLSearchParams, refresh: () => void) => View>} */
const VIEWS = new Map(
  Object.entries({ "": overview, streams, events, event, schemas, groups, erasures }),
);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const problem = /** @type {HTMLElement} */ (document.querySelector("#problem"));
const live = /** @type {HTMLInputElement} */ (document.querySelector("#live"));
const signOut = /** @type {HTMLElement} */ (document.querySelector("#sign-out"));

/** Counts requests for content, so that only the newest is shown. */
let newest = 0;
let refresh = () => {};
let isWaiting = false;

/** @returns {View} */
function notFound() {
  return { title: "No such view", content: async () => note("Choose one above.") };
}

/** Keeps the reader's place: nothing changes unless it must, and the focus stays on its link. @param {HTMLElement} shown @param {Child} content */
function update(shown, content) {
  const fresh = h("div", {}, content);
  if (fresh.isEqualNode(shown.firstChild)) return;
  const links = () => [...shown.querySelectorAll("a")];
  const focused = links().find((each) => each === document.activeElement);
  shown.replaceChildren(fresh);
  if (focused)
    links()
      .find((each) => each.href === focused.href)
      ?.focus({ preventScroll: true });
}

/** @param {string} cause */
function askForToken(cause) {
  refresh = () => {};
  problem.textContent = token() ? cause : "";
  const input = h("input", {
    type: "password",
    required: "",
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
  });
  const form = h("form", {}, h("label", {}, "Token", input), h("button", {}, "Open"));
  form.addEventListener("submit", (submission) => {
    submission.preventDefault();
    keepToken(input.value.trim());
    show();
  });
  main.replaceChildren(
    h("h1", {}, "This server needs a token"),
    form,
    note("It needs the right to read, and is kept until this tab is closed."),
  );
  input.focus();
}

/** @param {View} view @param {HTMLElement} shown */
async function load(view, shown) {
  const number = ++newest;
  isWaiting = true;
  const outcome = await view.content().catch((/** @type {Error} */ failure) => failure);
  if (number !== newest) return;
  isWaiting = false;
  if (outcome instanceof Refusal && outcome.status === 401) return askForToken(outcome.message);
  const cause = outcome instanceof Error ? outcome.message : "";
  if (problem.textContent !== cause) problem.textContent = cause;
  // What can no longer be checked may since have been erased.
  update(shown, !(outcome instanceof Error) && outcome);
}

function show() {
  const [, name = "", query = ""] = /^#\/([^?]*)\??(.*)/s.exec(location.hash) ?? [];
  const view = (VIEWS.get(name) ?? notFound)(new URLSearchParams(query), () => refresh());
  const shown = h("div");
  const typedIn = document.activeElement?.getAttribute("name");
  main.replaceChildren(
    h("div", { class: "heading" }, h("h1", {}, view.title), view.controls),
    shown,
  );
  const fields = [...main.querySelectorAll("input")];
  (fields.find((each) => each.name === typedIn || each.autofocus) ?? main).focus({
    preventScroll: true,
  });
  scrollTo(0, 0);

  document.title = `${view.title} · Quipu`;
  for (const each of document.querySelectorAll("nav a")) {
    each.ariaCurrent = each.getAttribute("href") === `#/${name}` ? "page" : null;
  }
  signOut.hidden = !token();
  problem.textContent = "";
  refresh = () => void load(view, shown);
  refresh();
}

signOut.addEventListener("click", () => {
  keepToken("");
  location.reload();
});
addEventListener("hashchange", show);
setInterval(() => live.checked && !isWaiting && !document.hidden && refresh(), REFRESH_MS);
show();
