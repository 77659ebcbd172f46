// The source beside the answer, with the supporting words highlighted.

import { call, fullName } from "./api.js";
import { byId, dotted, el, fill, notes, problem, shortFields, skeleton, webUrl } from "./dom.js";
import { fitTables, marked } from "./excerpt.js";
import { go, inPlace, linkTo } from "./state.js";

const [CONTEXT, MOST_CONTEXT] = [1200, 100_000];
const CHANGED =
  "This document has changed since the search, and the cited words were not found in it. Nothing is highlighted.";
const MOVED = "This document has changed since the search. The highlighted words are still in it.";
const UNCHECKED = "The answer is in another language than this source, so this is only the likeliest place.";
const OUT_OF_DATE = "This text is out of date: its file has changed, and the new version cannot be read.";
const pane = byId("source");
const covering = matchMedia("(max-width: 899px)"); // The pane then lies over the page.
let shown, fetching, renewal;
let clicked = null; // What the link knew beyond its URL: the evidence, and a web result's text.

const keyOf = ({ source, spans }) => JSON.stringify([source, spans]);
const close = () => go({ source: "", spans: [] });

/** The first is the one to scroll to, whose page is given. Of a table, that is a row and not the header. */
function spansOf(evidence) {
  const inOrder = [...evidence].sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
  const opensTable = inOrder.length > 1 && inOrder.slice(0, 2).every(({ text = "" }) => text.includes(" | "));
  if (opensTable) inOrder.push(inOrder.shift());
  return inOrder.map(({ start = 0, end, fingerprint = "" }) => [start, end, fingerprint]);
}

/** `source` is "store/id". For a web result, `web` is its reference. */
export function sourceLink({ source, web, evidence }, attributes, ...children) {
  const changes = { source: source ?? `web:${web.uri}`, spans: spansOf(evidence) };
  const onclick = inPlace(({ currentTarget: link }) => {
    clicked?.link.removeAttribute("aria-current");
    clicked = { key: keyOf(changes), link, web, evidence };
    link.setAttribute("aria-current", true);
    go(changes);
    pane.focus({ preventScroll: true });
  });
  return linkTo(changes, { ...attributes, onclick }, ...children);
}

export function showSource(state) {
  const key = keyOf(state);
  const isOpen = Boolean(state.source) && (!state.source.startsWith("web:") || clicked?.key === key);
  const hadFocus = pane.contains(document.activeElement);
  pane.hidden = !isOpen;
  cover();
  if (isOpen && covering.matches && !hadFocus) pane.focus({ preventScroll: true });
  if (key === shown) return;
  shown = key;
  fetching?.abort();
  clearTimeout(renewal);
  if (clicked?.key !== key) {
    if (!isOpen && hadFocus) clicked?.link.focus();
    clicked?.link.removeAttribute("aria-current");
    clicked = null;
  }
  fill(pane);
  if (isOpen && hadFocus) pane.focus({ preventScroll: true });
  if (clicked?.web) showWeb(clicked.web, state.spans);
  else if (isOpen) {
    frame("Source", [], skeleton(8));
    const starts = state.spans.map(([start]) => start);
    load(state, CONTEXT + (starts.length && Math.max(...starts) - starts[0]));
  }
}

function cover() {
  for (const own of document.querySelectorAll("header, #found, #filters"))
    own.inert = covering.matches && !pane.hidden;
}

function frame(title, details, ...body) {
  const hadFocus = pane.contains(document.activeElement);
  const markTop = () => {
    const [mark, text] = [pane.querySelector("mark.main"), pane.querySelector(".text")];
    return mark ? mark.getBoundingClientRect().top - text.getBoundingClientRect().top + text.scrollTop : 0;
  };
  // When more text is shown, what was being read stays where it is.
  const place = pane.querySelector(".excerpt") && pane.querySelector(".text").scrollTop - markTop();
  const closer = el("button", { class: "close", "aria-label": "Close the source", onclick: close }, "×");
  const text = el(
    "div",
    { class: "text", tabindex: 0, role: "group", "aria-label": "The source's text" },
    body,
  );
  fill(pane, el("div", { class: "head" }, el("h2", { dir: "auto" }, title), closer, details), text);
  fitTables(text);
  text.scrollTop = markTop() + (place ?? -text.clientHeight / 3);
  if (hadFocus) pane.focus({ preventScroll: true });
}

function showWeb({ title = "Web result", uri, text = "" }, spans) {
  const url = webUrl(uri);
  const link = url && el("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the page");
  frame(
    title,
    [el("p", { class: "quiet" }, dotted(["From the web", url?.host])), link],
    marked({ text }, spans),
  );
}

async function load(state, wanted) {
  const { signal } = (fetching = new AbortController());
  const [name, context] = [fullName(state.source), Math.min(wanted, MOST_CONTEXT)];
  const read = ([start, end, fingerprint = ""], context) =>
    call(name, ":passage", { parameters: { start, end, fingerprint, context }, signal });
  const [main = [0, 0], ...others] = state.spans;
  try {
    const passage = await read(main, context);
    const {
      before = "",
      text = "",
      after = "",
      start = 0,
      title,
      page,
      headings = [],
      documentLength = 0,
    } = passage;
    // After an edit, each span has moved in its own way.
    const places =
      passage.changed && !passage.lost && (await Promise.all(others.map((span) => read(span, 0))));
    const isLost = passage.lost || (places && places.some((place) => place.lost));
    const spans = isLost ? [] : places ? [passage, ...places].map(spanOf) : state.spans;
    const evidence = clicked?.evidence ?? [];
    const more = (label) =>
      context < MOST_CONTEXT
        ? el("button", { class: "link", onclick: () => load(state, context * 4) }, label)
        : el("p", { class: "quiet" }, "The original has the rest.");
    const fields = shortFields(passage.structData, title).map(([name, value]) => [
      el("dt", {}, name),
      el("dd", { dir: "auto" }, value),
    ]);
    const link = el("a", { target: "_blank", rel: "noreferrer" });
    const section = headings.filter((heading) => heading !== title).join(" › ");
    frame(
      title || "Untitled",
      [
        el("p", { class: "quiet" }, dotted([section, page && `Page ${page}`])),
        link,
        notes(
          [
            passage.outOfDate && OUT_OF_DATE,
            passage.changed && (isLost ? CHANGED : MOVED),
            evidence.some((own) => own.unchecked) && UNCHECKED,
          ].filter(Boolean),
        ),
      ],
      fields.length > 0 && el("dl", {}, fields),
      start > lengthOf(before) && more("Show earlier text"),
      !documentLength && el("p", {}, "This document has no text."),
      marked(passage, spans),
      start + lengthOf(text + after) < documentLength && more("Show later text"),
    );
    await pointAtOriginal(link, name, passage, signal);
  } catch (error) {
    if (!signal.aborted)
      frame(
        "Source",
        [],
        problem(error, () => load(state, wanted)),
      );
  }
}

const lengthOf = (text) => [...text].length;
const spanOf = ({ start = 0, text = "" }) => [start, start + lengthOf(text)];

/** The live page if there is one. Otherwise a signed link, since a click carries no key. */
async function pointAtOriginal(link, name, passage, signal) {
  let url = webUrl(passage.link);
  try {
    if (!url) {
      const signed = await call(name, ":link", { json: {}, signal });
      const halfLife = Math.max((new Date(signed.expireTime) - Date.now()) / 2, 30_000);
      clearTimeout(renewal);
      renewal = setTimeout(() => pointAtOriginal(link, name, passage, signal), Math.min(halfLife, 3_600_000));
      url = new URL(signed.url.slice(signed.url.lastIndexOf("/originals/") + 1), location);
    }
    if (passage.page && /\.pdf$/i.test(url.pathname)) url.hash = `page=${passage.page}`;
    fill(link, "Open the original").href = url;
  } catch (error) {
    if (!signal.aborted) link.replaceWith(problem(error));
  }
}

covering.addEventListener("change", cover);
addEventListener("click", (event) => {
  const isOutside = event.target.matches("html, body, main, #search-view"); // All else behind it is inert.
  if (covering.matches && !pane.hidden && isOutside) close();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !pane.hidden && !event.defaultPrevented) close();
});
