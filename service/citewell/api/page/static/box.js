// The search box and its completions, as an ARIA combobox.

import { forgetAnswers } from "./answer.js";
import { call } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { forgetResults } from "./results.js";
import { FRESH, current, go } from "./state.js";

const [PAUSE_MS, MOST_SHOWN, MOST_STORES, LONGEST_QUERY] = [120, 6, 3, 128];
const [input, list] = [byId("query"), byId("completions")];
let [stores, shownQuery, active, timer, fetching] = [[], undefined, -1];

export function showBox(target, state) {
  stores = target?.stores ?? [];
  if (state.q !== shownQuery) input.value = (shownQuery = state.q) ?? ""; // Or a click would undo typing.
}

/** It is in the middle of the home view, and otherwise in the header. */
export function placeBox(isHome) {
  const [before, hadFocus] = [byId(isHome ? "welcome" : "brand"), document.activeElement === input];
  if (before.nextElementSibling === byId("box")) return;
  before.after(byId("box"));
  // On a phone, focus would raise the keyboard.
  if ((hadFocus || isHome) && matchMedia("(hover: hover)").matches) input.focus();
}

function search(query) {
  close();
  input.value = query;
  if (!matchMedia("(hover: hover)").matches) input.blur(); // A phone's keyboard would hide the answer.
  if (query.trim() === current().q) {
    // The documents may have changed since it was last asked.
    forgetResults();
    forgetAnswers();
  }
  go({ ...FRESH, q: query.trim() });
}

async function complete(query) {
  const options = { parameters: { query, includeTailSuggestions: true }, signal: fetching.signal };
  const replies = await Promise.all(
    stores.slice(0, MOST_STORES).map((own) => call(own, ":completeQuery", options)),
  );
  const texts = replies.flatMap((reply) => reply.querySuggestions ?? []).map((own) => own.suggestion);
  offer([...new Set(texts)].filter((text) => text !== query.trim()).slice(0, MOST_SHOWN));
}

function offer(texts) {
  const option = (text, at) =>
    el("li", { id: `completion-${at}`, role: "option", dir: "auto", onclick: () => search(text) }, text);
  fill(list, texts.map(option)).hidden = !texts.length;
  input.setAttribute("aria-expanded", texts.length > 0);
  activate(-1);
}

function activate(index) {
  active = index;
  [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
  if (index < 0) input.removeAttribute("aria-activedescendant");
  else input.setAttribute("aria-activedescendant", list.children[index].id);
}

function cancel() {
  clearTimeout(timer);
  fetching?.abort();
}

function close() {
  cancel();
  offer([]);
}

input.addEventListener("input", () => {
  const query = input.value;
  if (query.trim().length < 2 || query.length > LONGEST_QUERY) return close();
  cancel();
  activate(-1);
  fetching = new AbortController();
  timer = setTimeout(() => complete(query).catch(() => {}), PAUSE_MS); // The box works without them.
});
input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (list.hidden || event.isComposing || !(step || event.key === "Escape")) return;
  event.preventDefault();
  const places = list.children.length + 1; // One is the box itself.
  if (step) activate(((active + 1 + step + places) % places) - 1);
  else close();
});
input.addEventListener("blur", close);
list.addEventListener("mousedown", (event) => event.preventDefault()); // A blur would come before the click.
byId("box").addEventListener("submit", (event) => {
  event.preventDefault();
  search(list.children[active]?.textContent ?? input.value);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  input.focus();
  input.select();
});
