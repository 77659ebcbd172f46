// For admins: each store's counts, sources, progress and problems.

import { call } from "./api.js";
import { byId, counted, dotted, el, fill, number, problem, skeleton } from "./dom.js";
import { poll, redraw } from "./polling.js";
import { problemLists } from "./problems.js";
import { sourceEntry } from "./sources.js";
import { FRESH, linkTo } from "./state.js";
import { refreshTargets } from "./targets.js";

let fetching;

export const stopStatus = () => fetching?.abort();

export function showStatus(targets) {
  stopStatus();
  const { signal } = (fetching = new AbortController());
  const stores = targets.filter((target) => target.isStore);
  if (!byId("stores").hasChildNodes()) fill(byId("stores"), skeleton(3));
  poll(signal, async () => {
    const statuses = [];
    for (const { name } of stores)
      statuses.push(await call(name, ":status", { signal }).catch((error) => ({ failed: error.message })));
    if (signal.aborted) return;
    redraw("stores", [stores, statuses], () =>
      stores.length
        ? stores.map((store, at) => card(store, statuses[at]))
        : el("p", { class: "card" }, "There is no data store yet. The first upload makes one."),
    );
    await refreshTargets();
  });
}

function card(store, status) {
  const {
    documentCount,
    chunkCount = 0,
    embeddingBacklog = 0,
    importing,
    outOfDateCount,
    flaggedPinCount,
    sources = [],
  } = status;
  const title = el(
    "h3",
    {},
    linkTo({ ...FRESH, store: store.id, q: "", facets: [] }, { dir: "auto" }, store.label),
  );
  if (status.failed) return el("article", { class: "card" }, title, problem({ message: status.failed }));
  const embedded = chunkCount - embeddingBacklog;
  const facts = [
    store.label !== store.id && store.id,
    linkTo({ ...FRESH, view: "documents", store: store.id }, {}, counted(documentCount, "document")),
    counted(chunkCount, "chunk"),
  ];
  const isUnfinished = ({ progress, syncRequested, lastRun }) =>
    progress || syncRequested || !lastRun || lastRun.error;
  return el(
    "article",
    { class: "card" },
    title,
    el("p", { class: "quiet" }, dotted([...facts, store.aclEnabled && "access control on"])),
    importing && el("label", { class: "progress" }, "Importing", el("progress")),
    embeddingBacklog > 0 &&
      el(
        "label",
        { class: "progress" },
        `Embedded ${number(embedded)} of ${counted(chunkCount, "chunk")}. The rest are found by keyword meanwhile.`,
        el("progress", { max: chunkCount, value: embedded }),
      ),
    documentCount > 0 &&
      !importing &&
      !embeddingBacklog &&
      !sources.some(isUnfinished) &&
      el("p", { class: "good finished" }, "Indexing has finished"),
    sources.map((source) => sourceEntry(store, source)),
    outOfDateCount > 0 &&
      el("p", { class: "note" }, `${counted(outOfDateCount, "document")} out of date. Mend what failed.`),
    flaggedPinCount > 0 &&
      el(
        "p",
        { class: "note" },
        linkTo(
          { ...FRESH, view: "pins", store: store.id },
          {},
          `${counted(flaggedPinCount, "pinned answer")} to check`,
        ),
      ),
    problemLists(store, status),
  );
}
