// The views for admins, and the tabs between them.

import { showDocuments, stopDocuments } from "./documents.js";
import { byId, fill } from "./dom.js";
import { showInsights, stopInsights } from "./insights.js";
import { showPins, stopPins } from "./pins.js";
import { FRESH, linkTo } from "./state.js";
import { showStatus, stopStatus } from "./status.js";
import { showSynonyms, stopSynonyms } from "./synonyms.js";
import { showUpload } from "./upload.js";

/** By the id of each view's element, without "-view". `show` gets the chosen store or engine, and all. */
export const ADMIN_VIEWS = {
  status: {
    title: "Status",
    show: (target, targets) => (showUpload(targets, target), showStatus(targets)),
    stop: stopStatus,
  },
  documents: { title: "Documents", show: showDocuments, stop: stopDocuments },
  insights: { title: "Insights", show: showInsights, stop: stopInsights },
  pins: { title: "Pinned answers", show: showPins, stop: stopPins },
  synonyms: { title: "Synonyms", show: showSynonyms, stop: stopSynonyms },
};

/** Stops the views that are not shown. */
export function showTabs(shown) {
  const tab = ([view, { title }]) =>
    linkTo({ ...FRESH, q: null, facets: [], view }, { "aria-current": view === shown && "page" }, title);
  fill(byId("admin-tabs"), Object.entries(ADMIN_VIEWS).map(tab)).hidden = !Object.hasOwn(ADMIN_VIEWS, shown);
  byId("admin-tabs").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  for (const [view, { stop }] of Object.entries(ADMIN_VIEWS)) if (view !== shown) stop?.();
}
