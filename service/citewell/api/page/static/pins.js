// For admins: the pinned answers of a store, and which need a look.

import { call, listAll } from "./api.js";
import { byId, confirmed, dotted, el, fill, notes, problem, skeleton } from "./dom.js";
import { showPinForm } from "./pin-form.js";
import { FRESH, current, go, linkTo } from "./state.js";

const FLAGS = {
  SOURCE_EDITED: "Its source was edited, but not near the cited words. Readers still get this answer.",
  SOURCE_CHANGED:
    "Its source has changed. Readers get the ordinary answer until you edit or confirm this one.",
  SOURCE_REMOVED: "Its source is gone. Readers get the ordinary answer until you give this one another.",
  NO_READERS: "The store now has access control, so nobody gets this answer until you name its readers.",
};
const CONFIRMABLE = ["SOURCE_EDITED", "SOURCE_CHANGED"];
const CLOSED = "Its source is closed to you or gone, so you cannot see or change this answer.";
let fetching;

export const stopPins = () => fetching?.abort();

export function showPins(target) {
  fill(byId("pin-news"));
  if (!target?.isStore) {
    fill(byId("pin-form"));
    const what = target
      ? "An engine has the pinned answers of its stores. Choose a store."
      : "Add documents first.";
    return fill(byId("pins"), el("p", { class: "card" }, what));
  }
  const { q } = current();
  if (q) edit(target, { questions: [q] });
  else
    fill(
      byId("pin-form"),
      el("button", { class: "primary", onclick: () => edit(target, {}) }, "Pin an answer"),
    );
  fill(byId("pins"), skeleton(3));
  list(target);
}

function edit(store, pin) {
  showPinForm(byId("pin-form"), store, pin, (saved) => {
    go({ q: null });
    if (saved) tell(saved);
  });
}

const tell = ({ warnings }) => fill(byId("pin-news"), el("p", { class: "good" }, "Saved."), notes(warnings));

async function list(store) {
  stopPins();
  const { signal } = (fetching = new AbortController());
  try {
    const pins = await listAll("pinnedAnswers", store.name, signal);
    const order = (pin) => `${pin.state in FLAGS ? 0 : 1}${pin.questions[0]}`;
    pins.sort((a, b) => order(a).localeCompare(order(b)));
    const none = el(
      "p",
      { class: "card" },
      "None yet. A pinned answer is given word for word to its question.",
    );
    fill(byId("pins"), pins.length ? pins.map((pin) => card(store, pin)) : none);
  } catch (error) {
    if (!signal.aborted)
      fill(
        byId("pins"),
        problem(error, () => list(store)),
      );
  }
}

function card(store, pin) {
  const [question, ...others] = pin.questions;
  const trouble = el("div");
  const attempt = (action) => () => action().catch((error) => fill(trouble, problem(error)));
  const confirm = async () => {
    tell(await call(pin.name, "", { method: "PATCH", json: {} }));
    list(store);
  };
  const remove = async () => {
    if (!(await confirmed("Remove this pinned answer?", el("bdi", {}, question), "Remove"))) return;
    await call(pin.name, "", { method: "DELETE" });
    list(store);
  };
  const facts = [
    ...(pin.sources ?? []).map(({ title }) => `Source: ${title ?? "gone"}`),
    pin.readers && `For ${pin.readers.join(", ")}`,
    `Saved ${new Date(pin.updateTime).toLocaleDateString([], { dateStyle: "medium" })}`,
  ];
  return el(
    "article",
    { class: "card pin" },
    el("h2", {}, linkTo({ ...FRESH, q: question, store: store.id, facets: [] }, { dir: "auto" }, question)),
    others.length > 0 && el("p", { class: "quiet" }, "Also: ", dotted(others)),
    pin.state in FLAGS && el("p", { class: "note" }, FLAGS[pin.state]),
    pin.answer ? el("p", { class: "prose" }, pin.answer) : el("p", { class: "note" }, CLOSED),
    el("p", { class: "quiet" }, dotted(facts)),
    el(
      "div",
      { class: "row" },
      pin.answer && el("button", { onclick: () => edit(store, pin) }, "Edit"),
      pin.answer &&
        CONFIRMABLE.includes(pin.state) &&
        el("button", { onclick: attempt(confirm) }, "It still holds"),
      el("button", { onclick: attempt(remove) }, "Remove"),
    ),
    trouble,
  );
}
