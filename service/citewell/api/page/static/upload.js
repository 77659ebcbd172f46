// Uploads files and folders, one file at a time.

import { ApiError, COLLECTION, call } from "./api.js";
import { byId, counted, el, fill, number } from "./dom.js";
import { parseReaders, showReadersBack } from "./readers.js";
import { planUploads } from "./replacing.js";
import { current, go } from "./state.js";
import { refreshTargets } from "./targets.js";

const FIRST_STORE = {
  contentConfig: "CONTENT_REQUIRED",
  documentProcessingConfig: { chunkingConfig: { layoutBasedChunkingConfig: {} } },
};
const RETRY_SECONDS = [1, 2, 4, 8, 15];
const PASSING = [undefined, "UNAVAILABLE", "RESOURCE_EXHAUSTED"]; // A proxy's own error has no status.
const NO_DOCUMENT = /^(\.|~\$)/; // Hidden files, and Office's lock files.
const [view, choice, progress] = ["status-view", "upload-store", "upload-progress"].map(byId);
let [stores, firstId, searched] = [[], "default"];
let [queue, waiting] = [Promise.resolve(), 0];

export function showUpload(targets, target) {
  const chosen = target?.id === searched?.id ? choice.value || target?.id : target?.id;
  searched = target;
  firstId = targets.some(({ id }) => id === "default") ? "uploads" : "default"; // That one may hold records.
  stores = targets.filter(({ contentConfig }) => contentConfig === "CONTENT_REQUIRED");
  fill(
    choice,
    stores.map(({ id, label }) => el("option", { value: id, selected: id === chosen }, label)),
  );
  byId("upload-choice").hidden = !stores.length;
  showReaders();
}

/** Asks for a file to send under the path of one that failed. */
export function uploadAgain(store, path) {
  go({ view: "status", store: store.id });
  choice.value = store.id;
  showReaders();
  const onchange = ({ target }) => {
    const [file] = target.files;
    enqueue([[path.slice(0, path.lastIndexOf("/") + 1) + file.name, file]]);
    progress.scrollIntoView({ block: "center" });
  };
  el("input", { type: "file", onchange }).click();
}

const chosenStore = () => stores.find((store) => store.id === choice.value);

function showReaders() {
  for (const id of ["readers-choice", "readers-read"]) byId(id).hidden = !chosenStore()?.aclEnabled;
}

/** Outlasts a short outage by itself. After a long one it waits for the admin, so that no file is dropped. */
async function retrying(attempt) {
  const doing = progress.textContent;
  for (let failures = 0; ; failures += 1) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ApiError && PASSING.includes(error.status))) throw error;
      const seconds = RETRY_SECONDS[failures];
      const goesOn = await new Promise((resolve) => {
        const button = (text, answer) =>
          el("button", { class: "link", onclick: () => resolve(answer) }, text);
        const next = seconds
          ? "Trying again…"
          : [button("Try again", true), " or ", button("skip it", false)];
        fill(progress, `${doing} `, el("span", { class: "problem" }, error.message), " ", next);
        if (seconds) setTimeout(resolve, 1000 * seconds, true);
      });
      if (!goesOn) throw error;
      fill(progress, doing);
    }
  }
}

/** The store as it is now, since it may have been given access control. The first upload makes one. */
async function openStore(wanted) {
  const id = wanted?.id ?? firstId;
  if (!wanted) {
    const options = { parameters: { dataStoreId: id }, json: { ...FIRST_STORE, displayName: id } };
    await call(COLLECTION, "/dataStores", options).catch((error) => {
      if (error.status !== "ALREADY_EXISTS") throw error;
    });
  }
  await refreshTargets();
  const store = await call(`${COLLECTION}/dataStores/${id}`, "");
  // The next search should find what was uploaded.
  if (current().view === "status" && !searched?.stores.includes(store.name)) go({ store: id, facets: [] });
  return store;
}

/** `files` has pairs of a path and a file. */
async function upload(files, wanted, typed) {
  if (!files.length) return fill(progress, "There are no files in that folder.");
  fill(progress, `Checking ${counted(files.length, "file")}…`);
  const store = await retrying(() => openStore(wanted));
  const readers = store.aclEnabled && typed.trim() ? await retrying(() => parseReaders(typed)) : undefined;
  const uploads = await planUploads(store, files, readers, retrying);
  if (!uploads) return fill(progress, "Nothing was uploaded.");
  if (store.aclEnabled && !readers && uploads.some(({ replaces, error }) => !replaces && !error)) {
    byId("readers").focus();
    throw new Error("Say who may read the files first: everyone, or such as group:hr; user:u1");
  }
  const counts = { added: 0, replaced: 0, failed: 0 };
  for (const [at, planned] of uploads.entries()) {
    fill(progress, `Adding ${number(at + 1)} of ${counted(files.length, "file")}…`);
    let outcome;
    try {
      const { warnings } = await retrying(() => send(store, planned));
      outcome = el(
        "p",
        { class: warnings.length ? "note" : "good" },
        [success(planned), ...warnings].join(" "),
      );
      counts[planned.replaces ? "replaced" : "added"] += 1;
    } catch (error) {
      counts.failed += 1;
      outcome = el("p", { class: "problem" }, error.message);
    }
    byId("uploads").prepend(el("li", {}, el("bdi", {}, planned.fileName), outcome));
  }
  const totals = [
    (counts.added || !counts.replaced) && `Added ${counted(counts.added, "file")}.`,
    counts.replaced && `Replaced ${counted(counts.replaced, "file")}.`,
    counts.failed && `${number(counts.failed)} failed.`,
  ];
  fill(progress, totals.filter(Boolean).join(" "));
  refreshTargets(true).catch(() => {}); // The status keeps looking.
}

async function send(store, { file, fileName, error, replaces, readers }) {
  if (error) throw new Error(error);
  // Or a file that has gone from the disk would pass for an outage.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error("It cannot be opened, or has changed since it was chosen. Choose it again.");
    });
  const document = JSON.stringify({ id: replaces?.name.split("/").pop(), aclInfo: readers?.aclInfo });
  const parameters = { fileName, document, keepExisting: !replaces };
  return call(`${store.name}/branches/0`, "/documents:upload", { parameters, body: file });
}

function success({ path, fileName, replaces, readers }) {
  const done = replaces
    ? "Replaced."
    : fileName === path
      ? "Added."
      : `Added under this name, beside ${path}.`;
  if (readers) return `${done} Readers: ${readers.readers}`;
  return replaces?.readers ? `${done} Its readers stay: ${replaces.readers}` : done;
}

function enqueue(finding) {
  const [store, readers] = [chosenStore(), byId("readers").value];
  view.classList.toggle("uploading", ++waiting > 0);
  queue = queue
    .then(async () => upload(await finding, store, readers))
    .catch((error) => fill(progress, el("span", { class: "problem" }, error.message)))
    .finally(() => view.classList.toggle("uploading", --waiting > 0));
}

async function filesUnder(entry) {
  const promised = (read) => new Promise(read);
  if (entry.isFile) return [[entry.fullPath.slice(1), await promised(entry.file.bind(entry))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length;) {
    for (const child of batch) if (!NO_DOCUMENT.test(child.name)) found.push(await filesUnder(child));
  }
  return found.flat();
}

showReadersBack(byId("readers"), byId("readers-read"));
choice.addEventListener("change", () => go({ store: choice.value, facets: [] }));
byId("choose").addEventListener("click", () => byId("files").click());
byId("choose-folder").addEventListener("click", () => byId("folder").click());
for (const input of [byId("files"), byId("folder")]) {
  input.addEventListener("change", () => {
    const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    enqueue(
      files.filter(
        ([path]) =>
          !path
            .split("/")
            .slice(1)
            .some((name) => NO_DOCUMENT.test(name)),
      ),
    );
    input.value = "";
  });
}
addEventListener("beforeunload", (event) => waiting > 0 && event.preventDefault());
// On the whole window, since a file that missed the box would open in place of the page.
addEventListener("dragover", (event) => {
  if (view.hidden) return;
  event.preventDefault();
  byId("drop").classList.add("over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("over"));
addEventListener("drop", (event) => {
  if (view.hidden) return;
  event.preventDefault();
  byId("drop").classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const each = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : [[file.name, file]];
  });
  if (each.length) enqueue(Promise.all(each).then((found) => found.flat()));
});
