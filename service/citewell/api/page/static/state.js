// The URL holds the state, so that any view can be bookmarked, shared and gone back to.

import { el } from "./dom.js";

/** What a new question starts from. */
export const FRESH = { view: "", page: 1, exact: false, then: [], source: "", spans: [] };

export function current() {
  const given = new URLSearchParams(location.search);
  const facets = [...given].filter(([name]) => name.startsWith("f."));
  const spans = [...(given.get("span") ?? "").matchAll(/(\d{1,9})-(\d{1,9})(?:-([\da-f]{20}))?/g)];
  return {
    view: given.get("view") ?? "",
    store: given.get("store") ?? "",
    q: given.get("q")?.trim() ?? null, // Null on the home view. The empty query lists every document.
    page: Math.min(Math.max(parseInt(given.get("page")) || 1, 1), 1e6),
    facets: facets.map(([name, value]) => [name.slice(2), value]),
    exact: given.has("exact"),
    web: given.has("web"),
    then: given.getAll("then").filter((question) => question.trim()),
    source: given.get("source") ?? "",
    spans: spans.map(([, start, end, fingerprint = ""]) => [Number(start), Number(end), fingerprint]),
  };
}

function urlWith(changes) {
  const state = { ...current(), ...changes };
  const pairs = [
    ["view", state.view],
    ["store", state.store],
    ["page", state.page > 1 && state.page],
    ["exact", state.exact && 1],
    ["web", state.web && 1],
    ...state.facets.map(([key, value]) => [`f.${key}`, value]),
    ...state.then.map((question) => ["then", question]),
    ["source", state.source],
    ["span", state.spans.map((span) => span.filter((part) => part !== "").join("-")).join("_")],
  ].filter(([, value]) => value);
  const query = String(new URLSearchParams(state.q === null ? pairs : [["q", state.q], ...pairs]));
  return query ? `?${query}` : "./";
}

export function go(changes) {
  const url = new URL(urlWith(changes), location).href;
  history[url === location.href ? "replaceState" : "pushState"](null, "", url);
  if ("page" in changes) scrollTo(0, 0); // Any new question sets it too.
  dispatchEvent(new Event("statechange"));
}

/** Follows a link in place, unless the user asks for a new tab. */
export function inPlace(follow) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(event);
  };
}

export const linkTo = (changes, attributes, ...children) =>
  el("a", { href: urlWith(changes), onclick: inPlace(() => go(changes)), ...attributes }, ...children);
