// What failed in a store, was skipped, was partly read or has no readers, each with its cause.

import { call } from "./api.js";
import { counted, el, number } from "./dom.js";
import { action, requestSync } from "./sources.js";
import { FRESH, linkTo } from "./state.js";
import { uploadAgain } from "./upload.js";

const NOUNS = { upload: "file" };

export function problemLists(store, status) {
  const { failures = [], skipped = [], partlyRead = [], noReaders = [] } = status;
  const { failureCount, skippedCount, noReadersCount } = status;
  const failedSources = [...new Set(failures.map(({ source }) => source).filter(Boolean))];
  const retry = action("Retry", { id: `retry-${store.id}` }, async () => {
    for (const name of failedSources) await requestSync(store, name);
    return "They are being read again.";
  });
  const dismiss = (text, isSkipped, file) =>
    action(text, { "aria-label": file && `Dismiss ${pathOf(file)}` }, async () => {
      await call(store.name, ":dismissProblems", { json: { file, skipped: isSkipped } });
      return "Dismissed.";
    });
  const again = (file) =>
    el(
      "button",
      { class: "link", "aria-label": `Upload again: ${file}`, onclick: () => uploadAgain(store, file) },
      "Upload again",
    );
  const list = (kind, summary, problems, count, forAll = [], forOne = () => []) =>
    problems.length > 0 &&
    el(
      "details",
      { id: `${kind}-${store.id}`, class: `problems ${kind}` },
      el("summary", { id: `${kind}-summary-${store.id}` }, summary),
      el("p", { class: "actions" }, forAll),
      el(
        "ul",
        { class: "plain" },
        problems.map((problem) => entry(problem, forOne(problem))),
      ),
      count > problems.length && el("p", { class: "quiet" }, `And ${number(count - problems.length)} more.`),
    );
  const toDocuments = linkTo({ ...FRESH, view: "documents", store: store.id }, {}, "Go to Documents");
  return [
    list(
      "failed",
      `${tally(failures, failureCount)} failed`,
      failures,
      failureCount,
      [failedSources.length > 0 && retry, dismiss("Dismiss all", false)],
      ({ file, kind }) => [kind === "upload" && again(file), dismiss("Dismiss", false, file)],
    ),
    list(
      "closed",
      `${counted(noReadersCount, "document")} that nobody may read`,
      noReaders,
      noReadersCount,
      toDocuments,
    ),
    list(
      "partly",
      `${counted(new Set(partlyRead.map(({ file }) => file)).size, "document")} partly read`,
      partlyRead,
    ),
    list(
      "skipped",
      `${tally(skipped, skippedCount)} skipped`,
      skipped,
      skippedCount,
      dismiss("Dismiss all", true),
      ({ file }) => dismiss("Dismiss", true, file),
    ),
  ];
}

const entry = ({ file, cause }, actions) =>
  el(
    "li",
    {},
    el(
      "div",
      { class: "item" },
      el("div", {}, el("bdi", {}, pathOf(file)), el("p", { class: "quiet" }, withCode(cause))),
      el("p", { class: "actions" }, actions),
    ),
  );

/** A message has commands between backticks. */
const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));

/** Such as "2 files and 1 row". Only the first of a long list are known. */
function tally(problems, count) {
  const kinds = [...Map.groupBy(problems, ({ kind }) => NOUNS[kind] ?? kind)];
  if (count > problems.length) return counted(count, kinds.length === 1 ? kinds[0][0] : "item");
  return new Intl.ListFormat("en-GB").format(kinds.map(([noun, group]) => counted(group.length, noun)));
}

function pathOf(file) {
  try {
    return file.startsWith("file://") ? decodeURIComponent(file.slice("file://".length)) : file;
  } catch {
    return file;
  }
}
