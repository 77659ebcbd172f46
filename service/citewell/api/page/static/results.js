// The list of results. It is fetched apart from the answer, and so never waits for it.

import { call, shortName } from "./api.js";
import {
  announce,
  byId,
  counted,
  dotted,
  el,
  fill,
  notes,
  number,
  problem,
  shortFields,
  skeleton,
  webUrl,
} from "./dom.js";
import { dropFilters, facetSpecs, filterOf, showApplied, showFacets } from "./facets.js";
import { attribute, userPseudoId } from "./feedback.js";
import { showPromotions } from "./promotions.js";
import { sourceLink } from "./source.js";
import { FRESH, linkTo } from "./state.js";

const [PAGE_SIZE, MOST_FIELDS] = [10, 6];
const ENTITIES = {
  "&lt;": "<",
  "&gt;": ">",
  "&amp;": "&",
  "&quot;": '"',
  "&#x27;": "'",
};
const section = byId("results");
let shown, fetching;

export const spellingSpec = (state) => ({
  mode: state.exact ? "SUGGESTION_ONLY" : "AUTO",
});

export function forgetResults() {
  fetching?.abort();
  shown = undefined;
  fill(section);
}

export async function showResults(target, state) {
  const key = JSON.stringify([target.id, state.q, state.facets, state.exact, state.page]);
  if (key === shown) return;
  const pressed = document.activeElement;
  fetching?.abort();
  const { signal } = (fetching = new AbortController());
  shown = key;
  showPromotions();
  showApplied(state);
  section.setAttribute("aria-busy", true);
  if (!section.querySelector("ol")) fill(section, skeleton(6));
  try {
    const json = {
      query: state.q,
      filter: filterOf(state),
      pageSize: PAGE_SIZE,
      offset: (state.page - 1) * PAGE_SIZE,
      facetSpecs: await facetSpecs(target, state),
      spellCorrectionSpec: spellingSpec(state),
      userPseudoId,
      contentSearchSpec: { snippetSpec: { returnSnippet: true } },
    };
    const reply = await call(target.servingConfig, ":searchWithEvidence", { json, signal });
    attribute(section, target, reply.response?.attributionToken);
    show(reply, state);
    if (!pressed.isConnected && document.activeElement === document.body)
      section.querySelector("h2").focus({ preventScroll: true });
  } catch (error) {
    if (signal.aborted) return;
    shown = undefined;
    fill(
      section,
      problem(error, () => showResults(target, state)),
      state.facets.length > 0 && advice(state),
    );
    showFacets([], 0, state);
    showSpelling("", state);
  }
  section.removeAttribute("aria-busy");
}

function show({ response = {}, snippets, warnings }, state) {
  const { results = [], totalSize: total = 0, facets = [], correctedQuery } = response;
  const heading = total ? counted(total, "result") : "No results";
  showSpelling(correctedQuery, state);
  if (state.page === 1) showPromotions(response);
  showFacets(facets, total, state);
  fill(
    section,
    el("h2", { tabindex: -1, class: total ? "quiet" : null }, heading),
    notes(warnings),
    total
      ? el(
          "ol",
          { class: "plain" },
          results.map((own, at) => result(own, snippets[at])),
        )
      : advice(state),
    pager(total, state.page),
  );
  announce(heading);
}

function showSpelling(corrected = "", state) {
  const words = corrected.replace(/[\s?!.？！。؟]+$/, ""); // Our own question mark follows.
  const better = linkTo({ ...FRESH, then: state.then, q: corrected }, {}, el("bdi", {}, words));
  const typed = linkTo({ ...FRESH, then: state.then, exact: true }, {}, el("bdi", {}, state.q));
  const instead =
    !state.exact && el("span", { class: "quiet" }, " Showing results for that. Search instead for ", typed);
  fill(byId("spelling"), "Did you mean ", better, "?", instead).hidden = !corrected;
}

function advice(state) {
  if (state.facets.length) return el("p", {}, dropFilters("Search without the filters"));
  if (!state.q) return el("p", {}, "There is nothing here that you may read.");
  return el("p", {}, "No document that you may read has these words. Try fewer words, or other ones.");
}

function result({ id, document }, evidence) {
  const {
    title,
    link,
    author,
    date,
    file_name,
    out_of_date,
    snippets: [snippet] = [],
  } = document.derivedStructData ?? {};
  const source = {
    source: shortName(evidence.document),
    evidence: evidence.end ? [evidence] : [],
  };
  const live = webUrl(link);
  const place = live
    ? el("a", { href: live, target: "_blank", rel: "noreferrer" }, placeOf(link))
    : placeOf(link) || file_name;
  const fields = shortFields(document.structData, title);
  const labels = dotted(fields.slice(0, MOST_FIELDS).map(([name, value]) => `${name}: ${value}`));
  // A record's text is its values, which say more with their names.
  const values = new Set([title, ...fields.flatMap(([, value]) => [value, ...value.split(", ")])]);
  const addsNothing =
    fields.length <= MOST_FIELDS && (evidence.text ?? "").split(/\n+/).every((line) => values.has(line));
  return el(
    "li",
    {},
    el(
      "h3",
      { dir: "auto" },
      sourceLink(source, {}, title || id),
      out_of_date && el("span", { class: "flag" }, "out of date"),
    ),
    el(
      "p",
      { class: "quiet" },
      dotted([
        place,
        evidence.page && `Page ${evidence.page}`,
        author,
        date && el("time", {}, date.slice(0, 10)),
      ]),
    ),
    snippet?.snippet_status === "SUCCESS" &&
      !(fields.length && addsNothing) &&
      el("p", { dir: "auto", class: "snippet" }, highlighted(withRowBreaks(snippet.snippet, evidence.text))),
    el("p", { class: "quiet" }, labels),
  );
}

/** A snippet is on one line, where a table's rows run into each other. `text` is what it was made from. */
function withRowBreaks(snippet, text = "") {
  if (!text.includes(" | ")) return snippet;
  const gaps = text.match(/\s+/g);
  if (snippet.startsWith("... ") && !text.startsWith("... ")) gaps.unshift(" ");
  return snippet.replaceAll(" ", () => (gaps.shift()?.includes("\n") ? "\n" : " "));
}

/** A snippet is escaped text with <b> around its matches. It is taken apart here, and never parsed as HTML. */
function highlighted(snippet) {
  return snippet
    .split(/<\/?b>/)
    .map((run) => run.replace(/&(lt|gt|amp|quot|#x27);/g, (entity) => ENTITIES[entity]))
    .map((run, at) => (at % 2 ? el("b", {}, run) : run));
}

/** A page with its site and section, or a file with its folder. */
function placeOf(link = "") {
  const url = webUrl(link);
  const place = url
    ? url.host + url.pathname.replace(/\/$/, "") + url.hash
    : link.split("/").slice(-2).join("/");
  try {
    return decodeURIComponent(place);
  } catch {
    return place;
  }
}

function pager(total, page) {
  const last = Math.ceil(total / PAGE_SIZE);
  if (!total || (last === 1 && page === 1)) return null;
  const step = (to, text) => linkTo({ page: to, source: "", spans: [] }, { class: "button" }, text);
  return el(
    "nav",
    { "aria-label": "Pages" },
    page > 1 && step(Math.min(page - 1, last), "Previous"),
    el(
      "span",
      { class: "quiet" },
      page > last ? "This page is past the end." : `Page ${number(page)} of ${number(last)}`,
    ),
    page < last && step(page + 1, "Next"),
  );
}
