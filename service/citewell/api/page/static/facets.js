// Facets, and the filter that the ticked ones make.

import { call } from "./api.js";
import { byId, el, fill, number } from "./dom.js";
import { current, go } from "./state.js";

const [SHOWN_AT_FIRST, MOST_VALUES] = [6, 50];
const suggested = new Map();
const expanded = new Set();
const keysOf = (state) => [...new Set(state.facets.map(([key]) => key))];
const ticked = (state, key) => state.facets.filter(([own]) => own === key).map(([, value]) => value);

export function filterOf(state) {
  const quoted = (value) => `"${value.replace(/["\\]/g, "\\$&")}"`;
  const test = (key) => `\`${key.replaceAll("`", "")}\`: ANY(${ticked(state, key).map(quoted).join(", ")})`;
  return keysOf(state).map(test).join(" AND ");
}

export function suggestedKeys(target) {
  if (!suggested.has(target.id)) {
    const keys = call(target.name, ":suggestFacets").then((reply) => reply.keys ?? []);
    suggested.set(
      target.id,
      keys.catch(() => (suggested.delete(target.id), [])),
    ); // Results matter more.
  }
  return suggested.get(target.id);
}

export const forgetFacets = () => suggested.clear();

export async function facetSpecs(target, state) {
  // A facet's counts leave out its own test, so that a second value can be ticked.
  return [...new Set([...(await suggestedKeys(target)), ...keysOf(state)])].map((key) => ({
    facetKey: { key, orderBy: "count desc" },
    limit: MOST_VALUES,
    excludedFilterKeys: [key],
  }));
}

export function showFacets(facets, total, state) {
  const focused = document.activeElement.dataset.facet;
  const groups = facets.map((facet) => group(facet, total, state)).filter(Boolean);
  fill(byId("facets"), groups, state.facets.length > 0 && dropFilters("Clear filters"));
  fill(byId("filter-count"), state.facets.length > 0 && ` (${state.facets.length})`);
  byId("filters").hidden = !groups.length && !state.facets.length;
  [...byId("facets").querySelectorAll("input")].find((own) => own.dataset.facet === focused)?.focus();
}

/** The conversation stays, and is answered again. */
const narrow = (facets) => go({ page: 1, source: "", spans: [], facets });
const without = (key, value) => current().facets.filter((pair) => pair[0] !== key || pair[1] !== value);
const nameOf = (key) => key.replace(/[_.]/g, " ");
const labelOf = (key, value) => (key === "file_type" ? value.toUpperCase() : value);

export const dropFilters = (label) => el("button", { class: "link", onclick: () => narrow([]) }, label);

/** Above the answer, since a filter outlasts the question that it was ticked for. */
export function showApplied({ facets }) {
  const chip = ([key, value]) => {
    const label = `${nameOf(key)}: ${labelOf(key, value)}`;
    return el(
      "button",
      { "aria-label": `Remove the filter ${label}`, onclick: () => narrow(without(key, value)) },
      el("bdi", {}, label),
      el("span", { "aria-hidden": "true" }, "×"),
    );
  };
  const lead = el("span", { class: "quiet" }, "Searching only");
  fill(byId("applied"), lead, facets.map(chip)).hidden = !facets.length;
}

function group({ key, values = [] }, total, state) {
  const chosen = ticked(state, key);
  const all = [
    ...values,
    ...chosen.filter((value) => !values.some((own) => own.value === value)).map((value) => ({ value })),
  ];
  const narrows = values.some(({ count }) => Number(count) < total);
  if (!narrows && !chosen.length) return null;
  const rows = all.map(({ value, count }, at) => {
    const isTicked = chosen.includes(value);
    const onchange = ({ target }) => {
      const others = without(key, value);
      narrow(target.checked ? [...others, [key, value]] : others);
    };
    return el(
      "label",
      { hidden: at >= SHOWN_AT_FIRST && !isTicked && !expanded.has(key) },
      el("input", { type: "checkbox", checked: isTicked, "data-facet": `${key}=${value}`, onchange }),
      el("bdi", {}, labelOf(key, value)),
      el("span", { class: "quiet" }, number(count)),
    );
  });
  const showAll = ({ target }) => {
    const first = rows.find((row) => row.hidden);
    expanded.add(key);
    for (const row of rows) row.hidden = false;
    first.firstChild.focus();
    target.remove();
  };
  const more =
    rows.some((row) => row.hidden) && el("button", { class: "link", onclick: showAll }, "Show more");
  return el("fieldset", {}, el("legend", {}, nameOf(key)), rows, more);
}

const wide = matchMedia("(min-width: 900px)");
const fold = () => (byId("filters").open = wide.matches);
wide.addEventListener("change", fold);
fold();
