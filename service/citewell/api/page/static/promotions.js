// The links that an admin chose for a query. The page never leaves by itself, so a redirect is a link too.

import { shortName } from "./api.js";
import { byId, el, fill, webUrl } from "./dom.js";
import { sourceLink } from "./source.js";

export function showPromotions({ redirectUri, searchLinkPromotions = [] } = {}) {
  const entries = [redirect(webUrl(redirectUri)), ...searchLinkPromotions.map(promotion)].filter(Boolean);
  fill(
    byId("promotions"),
    el("h2", { class: "label" }, "Recommended"),
    el("ul", { class: "plain" }, entries),
  ).hidden = !entries.length;
}

const placeOf = (url) => url.host + url.pathname.replace(/\/$/, "");

function redirect(url) {
  const attributes = { class: "button primary", href: url, rel: "noreferrer" };
  return url && el("li", {}, el("a", attributes, "Go to ", el("bdi", {}, placeOf(url))));
}

function promotion({ title, uri, document, description }) {
  const url = webUrl(uri);
  if (!url && !document) return null;
  const link = url
    ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, title)
    : sourceLink({ source: shortName(document), evidence: [] }, {}, title);
  return el(
    "li",
    {},
    el("h3", { dir: "auto" }, link),
    url && el("p", { class: "quiet" }, placeOf(url)),
    description && el("p", { dir: "auto" }, description),
  );
}
