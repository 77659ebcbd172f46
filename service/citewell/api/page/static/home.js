// What is shown before a search, and how to fill an empty installation.

import { call } from "./api.js";
import { byId, counted, el, fill, problem } from "./dom.js";
import { suggestedKeys } from "./facets.js";
import { poll } from "./polling.js";
import { FRESH, linkTo } from "./state.js";
import { refreshTargets } from "./targets.js";

let fetching, lastCounts;

export async function showHome(target, caller) {
  fetching?.abort();
  const { signal } = (fetching = new AbortController());
  const show = (isEmpty) => {
    byId("home-view").classList.toggle("empty", isEmpty);
    fill(byId("welcome"), isEmpty ? howToAdd(caller) : welcome());
  };
  const extent = fill(byId("extent"));
  show(!target);
  if (!target) return awaitStore(signal);
  try {
    const { totalSize } = await call(target.servingConfig, ":search", { json: { pageSize: 1 }, signal });
    if (!totalSize) return (show(true), caller.admin && awaitDocuments(target, caller, signal));
    fill(
      extent,
      el(
        "p",
        { class: "quiet" },
        linkTo({ ...FRESH, q: "" }, {}, `Browse ${counted(totalSize, "document")}`),
      ),
    );
    suggestedKeys(target); // So that the first search need not wait for them.
  } catch (error) {
    if (!signal.aborted)
      fill(
        extent,
        problem(error, () => showHome(target, caller)),
      );
  }
}

/** The first store may come from a command, or from another tab. */
function awaitStore(signal) {
  poll(signal, () => (byId("home-view").hidden ? fetching.abort() : refreshTargets()));
}

/** By its stores' counts, since each search would go into the audit log. */
function awaitDocuments(target, caller, signal) {
  poll(signal, async () => {
    if (byId("home-view").hidden) return fetching.abort();
    const statuses = await Promise.all(target.stores.map((name) => call(name, ":status", { signal })));
    const counts = String(statuses.map((status) => status.documentCount ?? ""));
    if (counts === lastCounts) return;
    lastCounts = counts;
    if (/\d/.test(counts)) showHome(target, caller);
  });
}

const welcome = () => [
  el("h1", {}, "Answers that you can check"),
  el("p", {}, "Ask in your own words. Click a citation to see the sentence that it rests on."),
];

function howToAdd(caller) {
  if (!caller.admin) {
    return [
      el("h1", {}, "No documents yet"),
      el(
        "p",
        {},
        "There is nothing here that you may read. Ask an admin to add documents, or to give you access.",
      ),
    ];
  }
  return [
    el("h1", {}, "No documents yet"),
    el("p", {}, linkTo({ ...FRESH, view: "status" }, { class: "button primary" }, "Upload files")),
    el("p", {}, "Or index a folder on the server:"),
    el("pre", {}, el("code", {}, "citewell index /path/to/documents")),
    el(
      "p",
      { class: "quiet" },
      "To keep it in sync as it changes, start the server with ",
      el("code", {}, "citewell serve /path/to/documents"),
      ".",
    ),
  ];
}
