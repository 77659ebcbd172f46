// A source's runs, and the buttons that sync and remove it.

import { call } from "./api.js";
import { announce, confirmed, counted, dotted, el, number, problem } from "./dom.js";
import { refreshTargets } from "./targets.js";

const OUTCOMES = ["added", "updated", "unchanged", "removed", "skipped", "failed"];

export const isRunning = ({ progress }) => Boolean(progress && !progress.interrupted);
export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** A button that changes a store. `act` gives what to announce, or nothing if it was called off. */
export function action(text, attributes, act) {
  const button = el("button", { class: "link", ...attributes, onclick }, text);
  async function onclick() {
    if (button.hasAttribute("aria-disabled")) return;
    const place = button.closest(".item") ?? button.parentElement;
    if (place.nextElementSibling?.matches("[role=alert]")) place.nextElementSibling.remove();
    button.setAttribute("aria-disabled", true); // Not `disabled`, which would drop the focus.
    try {
      const outcome = await act();
      if (outcome) announce(outcome);
      if (outcome) await refreshTargets(true);
    } catch (error) {
      place.after(problem(error));
    }
    button.removeAttribute("aria-disabled");
  }
  return button;
}

export const requestSync = (store, name) => call(`${store.name}/sources/${name}`, ":sync", { json: {} });

/** `status` is from a store's status. `details` are the rest of ListSources, if they are to be shown. */
export function sourceEntry(store, status, details) {
  const { name, type, syncRequested } = status;
  const { location, documentCount, readers = [] } = details ?? {};
  const isBusy = syncRequested || isRunning(status);
  const sync = action(
    "Sync now",
    { id: `sync-${name}`, "aria-label": `Sync now: ${name}`, "aria-disabled": isBusy && "true" },
    async () => (await requestSync(store, name), `${name} is being synced.`),
  );
  const remove = action(
    "Remove",
    { id: `remove-${name}`, "aria-label": `Remove the source ${name}` },
    async () => {
      const effect = `Its ${counted(documentCount, "document")} will no longer be found, and its settings are lost.`;
      const content = [
        el("p", {}, effect),
        el("p", { class: "quiet" }, "Nothing is changed at ", el("bdi", {}, location), "."),
      ];
      if (!(await confirmed(`Remove the source ${name}?`, content, "Remove"))) return;
      await call(`${store.name}/sources/${name}`, "", { method: "DELETE" });
      return `Removed ${name}.`;
    },
  );
  return el(
    "div",
    { class: "source-runs" },
    el(
      "div",
      { class: "item" },
      el("p", {}, el("strong", {}, name), " ", el("span", { class: "quiet" }, type)),
      el("p", { class: "actions" }, sync, details && remove),
    ),
    details && el("p", { class: "quiet" }, dotted([location, counted(documentCount, "document")])),
    readers.length > 0 && el("p", { class: "quiet readers" }, "Readers: ", dotted(readers)),
    runs(status),
  );
}

function runs({ name, lastRun, nextRunTime, progress, syncRequested, ...rest }) {
  const { counts = {}, error } = lastRun ?? {};
  const outcomes = OUTCOMES.filter((own) => counts[own] > 0).map((own) => `${number(counts[own])} ${own}`);
  const last = lastRun
    ? `Last run ${moment(lastRun.endTime)}: ${outcomes.join(", ") || (error ? "not finished" : "nothing found")}`
    : "Never synced";
  const next = new Date(nextRunTime) > new Date() ? `Next run ${moment(nextRunTime)}` : "Next run is due";
  const { doneCount = 0, totalCount, interrupted } = progress ?? {};
  const done = `${number(doneCount)}${totalCount ? ` of ${number(totalCount)}` : ""} done`;
  const running = isRunning({ progress });
  const bar = (text, extent) => el("label", { class: "progress" }, text, el("progress", extent));
  return [
    (lastRun || !running) &&
      el(
        "p",
        { class: counts.failed > 0 ? "quiet problem" : "quiet" },
        dotted([last, nextRunTime && !running && !syncRequested && next]),
      ),
    error && el("p", { class: "quiet problem" }, error),
    permissions(rest),
    interrupted &&
      el("p", { class: "note" }, `A run was interrupted with ${done}. The next does what is left.`),
    running && bar(`Syncing ${name}: ${done}`, totalCount ? { max: totalCount, value: doneCount } : {}),
    !running && syncRequested && bar(`Starting to sync ${name}`),
  ];
}

function permissions({ permissionsTime, permissionsStale, permissionsError }) {
  const since = permissionsTime ? `since ${moment(permissionsTime)}` : "at all";
  const warning = `Permissions have not been synced ${since}. People who have lost access may still read these documents.`;
  return [
    permissionsStale
      ? el("p", { class: "problem", role: "alert" }, el("strong", {}, warning))
      : permissionsTime && el("p", { class: "quiet" }, `Permissions synced ${moment(permissionsTime)}`),
    permissionsError && el("p", { class: "quiet problem" }, permissionsError),
  ];
}
