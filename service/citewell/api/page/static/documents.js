// For admins: a store's sources and documents, with their readers.

import { call, shortName } from "./api.js";
import { byId, confirmed, counted, dotted, el, fill, number, problem, skeleton } from "./dom.js";
import { poll, redraw } from "./polling.js";
import { problemLists } from "./problems.js";
import { askForReaders } from "./readers.js";
import { action, moment, sourceEntry } from "./sources.js";
import { FRESH, linkTo } from "./state.js";
import { refreshTargets } from "./targets.js";

const [PAGE_SIZE, TYPING_MS] = [25, 250];
const [list, nameBox, onlyClosed] = ["document-list", "document-name", "only-closed"].map(byId);
let store, watching, fetching, typing;
let pageTokens = [""]; // Of each page up to the one that is shown.

export function stopDocuments() {
  watching?.abort();
  fetching?.abort();
}

export function showDocuments(target, targets) {
  stopDocuments();
  const { signal } = (watching = new AbortController());
  fill(byId("no-store"), !target?.isStore && otherPlaces(target, targets)).hidden = Boolean(target?.isStore);
  byId("documents-section").hidden = !target?.isStore;
  if (target?.id !== store?.id || !target?.isStore) startAfresh();
  store = target;
  if (!target?.isStore) return poll(signal, refreshTargets);
  byId("closed-choice").hidden = !store.aclEnabled;
  showPage();
  let lastSeen;
  poll(signal, async () => {
    const [status, { sources = [] }] = await Promise.all(
      [":status", "/sources"].map((path) => call(target.name, path, { signal })),
    ).finally(() => signal.aborted || refreshTargets());
    if (signal.aborted) return;
    fill(
      byId("documents-heading"),
      counted(status.documentCount, "document"),
      " in ",
      el("bdi", {}, target.label),
    );
    redraw("source-list", [target, status, sources], () => [
      sources.map((source) => sourceEntry(target, source.status, source)),
      !sources.length &&
        el(
          "p",
          { class: "quiet" },
          "None. To keep a folder in sync, run ",
          el("code", {}, `citewell index PATH --store ${target.id}`),
          " on the server.",
        ),
      problemLists(target, { ...status, noReaders: [] }),
    ]);
    byId("sources-section").hidden = false;
    const seen = JSON.stringify([
      status.documentCount,
      status.noReadersCount,
      sources.map((source) => source.status.lastRun),
    ]);
    if (lastSeen && seen !== lastSeen) showPage();
    lastSeen = seen;
  });
}

function startAfresh() {
  [pageTokens, nameBox.value, onlyClosed.checked] = [[""], "", false];
  byId("sources-section").hidden = true;
  fill(byId("documents-heading"), "Documents");
  redraw("document-list", null, () => skeleton(4));
}

function otherPlaces(engine, targets) {
  const stores = targets.filter(({ name, isStore }) => isStore && (engine?.stores.includes(name) ?? true));
  if (!stores.length)
    return ["There is no data store yet. ", linkTo({ ...FRESH, view: "status" }, {}, "Upload files"), "."];
  const links = stores.map(({ id, label }) => linkTo({ store: id }, {}, label));
  return [
    engine ? "This engine searches other stores. Choose one: " : "There is no such data store. Choose one: ",
    dotted(links),
  ];
}

async function showPage() {
  fetching?.abort();
  const { signal } = (fetching = new AbortController());
  const parameters = {
    query: nameBox.value,
    noReaders: onlyClosed.checked,
    pageSize: PAGE_SIZE,
    pageToken: pageTokens.at(-1),
  };
  const hadFocus = list.contains(document.activeElement);
  list.setAttribute("aria-busy", true);
  try {
    const reply = await call(`${store.name}/branches/0`, "/documents:summaries", { parameters, signal });
    const { documents = [], nextPageToken } = reply;
    if (!documents.length && pageTokens.length > 1) return turnTo(pageTokens.slice(0, -1)); // Its last was removed.
    redraw("document-list", [parameters, reply], () => [
      documents.length
        ? el("ul", { class: "plain" }, documents.map(entry))
        : el(
            "p",
            { role: "status" },
            nameBox.value.trim() || onlyClosed.checked
              ? "No document matches."
              : "There are no documents yet.",
          ),
      pager(nextPageToken),
    ]);
    if (hadFocus && !list.contains(document.activeElement))
      byId("documents-heading").focus({ preventScroll: true });
  } catch (error) {
    if (signal.aborted) return;
    redraw("document-list", error.message, () => problem(error, showPage));
  }
  list.removeAttribute("aria-busy");
}

function turnTo(tokens) {
  pageTokens = tokens;
  return showPage();
}

function pager(nextPageToken) {
  const turn = async (tokens) => (
    await turnTo(tokens),
    byId("documents-heading").scrollIntoView({ block: "nearest" })
  );
  const step = (text, tokens) => el("button", { id: `documents-${text}`, onclick: () => turn(tokens) }, text);
  return (
    (nextPageToken || pageTokens.length > 1) &&
    el(
      "nav",
      { "aria-label": "Pages of documents" },
      pageTokens.length > 1 && step("Previous", pageTokens.slice(0, -1)),
      el("span", { class: "quiet" }, `Page ${number(pageTokens.length)}`),
      nextPageToken && step("Next", [...pageTokens, nextPageToken]),
    )
  );
}

function entry({ name, path, title, readers, source, indexTime, outOfDate, uploaded }) {
  const remove = action("Remove", { id: `remove-${name}`, "aria-label": `Remove ${path}` }, async () => {
    const effect = uploaded
      ? "It will no longer be found or cited. This cannot be undone."
      : "It will no longer be found or cited, and no sync brings it back. The original stays where it is.";
    const content = [el("p", {}, el("strong", {}, el("bdi", {}, path))), el("p", {}, effect)];
    if (!(await confirmed("Remove this document?", content, "Remove"))) return;
    await call(name, "", { method: "DELETE" });
    return `Removed ${path}.`;
  });
  const change = action(
    "Change readers",
    { id: `readers-${name}`, "aria-label": `Change readers of ${path}` },
    async () => {
      const chosen = await askForReaders(path, readers);
      if (!chosen) return;
      await call(name, "", {
        method: "PATCH",
        json: { aclInfo: chosen.aclInfo },
        parameters: { updateMask: "aclInfo" },
      });
      return `Its readers are now ${chosen.readers}.`;
    },
  );
  const opened = { ...FRESH, q: "", facets: [], source: shortName(name) };
  return el(
    "li",
    {},
    el(
      "div",
      { class: "item" },
      el(
        "div",
        {},
        title &&
          el(
            "p",
            {},
            linkTo(opened, { dir: "auto" }, title),
            outOfDate && el("span", { class: "flag" }, "out of date"),
          ),
        el("p", { class: title && "quiet" }, el("bdi", {}, path)),
        el(
          "p",
          { class: "quiet" },
          dotted([source ? `From ${source}` : uploaded && "Uploaded", moment(indexTime)]),
        ),
        readers &&
          el(
            "p",
            { class: `quiet readers${readers === "nobody" ? " problem" : ""}` },
            "Readers: ",
            el("bdi", {}, readers),
          ),
      ),
      el("p", { class: "actions" }, readers && uploaded && change, remove),
    ),
  );
}

nameBox.addEventListener("input", () => {
  clearTimeout(typing);
  pageTokens = [""];
  typing = setTimeout(() => turnTo([""]), TYPING_MS);
});
onlyClosed.addEventListener("change", () => turnTo([""]));
