// Uploads files and folders, one file at a time.

import { COLLECTION, call } from "./api.js";
import { byId, counted, el, fill, number } from "./dom.js";

const MOST_BYTES = 128 * 2 ** 20;
const FIRST_STORE = {
  contentConfig: "CONTENT_REQUIRED",
  documentProcessingConfig: { chunkingConfig: { layoutBasedChunkingConfig: {} } },
};
const [view, choice] = [byId("status-view"), byId("upload-store")];
let [stores, firstId, lastPreferred] = [[], "default"];
let queue = Promise.resolve();

export function showUpload(targets, preferred) {
  const chosen = preferred?.id === lastPreferred ? choice.value : preferred?.id;
  lastPreferred = preferred?.id;
  firstId = targets.some(({ id }) => id === "default") ? "uploads" : "default"; // That one may hold records.
  stores = targets.filter((target) => target.contentConfig === "CONTENT_REQUIRED");
  fill(
    choice,
    stores.map(({ id, label }) => el("option", { value: id, selected: id === chosen }, label)),
  );
  byId("upload-choice").hidden = !stores.length;
  showReaders();
}

const chosenStore = () => stores.find((store) => store.id === choice.value);
const showReaders = () => (byId("readers-choice").hidden = !chosenStore()?.aclEnabled);

/** From "everyone" or "group:hr; user:u1". */
function aclOf(text) {
  const names = text
    .split(/;|,\s*(?=user:|group:|everyone)/)
    .map((name) => name.trim())
    .filter(Boolean);
  const parts = names
    .filter((name) => name !== "everyone")
    .map((name) => name.match(/^(user|group):\s*(.+)$/));
  if (!names.length || parts.includes(null)) {
    throw new Error("Say who may read the files first: everyone, or such as group:hr; user:u1");
  }
  const principals = parts.map(([, kind, id]) => ({ [`${kind}Id`]: id }));
  return { readers: [{ principals, idpWide: names.includes("everyone") }] };
}

async function firstStore() {
  try {
    await call(COLLECTION, "/dataStores", {
      parameters: { dataStoreId: firstId },
      json: { ...FIRST_STORE, displayName: firstId },
    });
  } catch (error) {
    if (error.status !== "ALREADY_EXISTS") throw error;
  }
  return { name: `${COLLECTION}/dataStores/${firstId}` };
}

/** `files` has pairs of a path and a file. */
async function upload(files, wanted, readers) {
  const store = wanted ?? (await firstStore());
  const document = store.aclEnabled ? { document: JSON.stringify({ aclInfo: aclOf(readers) }) } : {};
  let failed = 0;
  for (const [at, [fileName, file]] of files.entries()) {
    fill(byId("upload-progress"), `Adding ${number(at + 1)} of ${counted(files.length, "file")}…`);
    let outcome;
    try {
      if (file.size > MOST_BYTES)
        throw new Error("It is over 128 MB. Add it on the server, with citewell index.");
      const options = { parameters: { fileName, ...document }, body: file };
      const { warnings } = await call(`${store.name}/branches/0`, "/documents:upload", options);
      outcome = el("p", { class: warnings.length ? "note" : "good" }, ["Added.", ...warnings].join(" "));
    } catch (error) {
      failed += 1;
      outcome = el("p", { class: "problem" }, error.message);
    }
    byId("uploads").prepend(el("li", {}, el("bdi", {}, fileName), outcome));
  }
  fill(
    byId("upload-progress"),
    `Added ${counted(files.length - failed, "file")}.`,
    failed > 0 && ` ${number(failed)} failed.`,
  );
  dispatchEvent(new Event("storeschange"));
}

function enqueue(finding) {
  const [store, readers] = [chosenStore(), byId("readers").value];
  queue = queue
    .then(async () => upload(await finding, store, readers))
    .catch((error) => fill(byId("upload-progress"), el("span", { class: "problem" }, error.message)));
}

async function filesUnder(entry) {
  const promised = (read) => new Promise(read);
  if (entry.isFile) return [[entry.fullPath.slice(1), await promised(entry.file.bind(entry))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length;) {
    // Hidden files and Office's lock files are no documents.
    for (const child of batch) if (!/^(\.|~\$)/.test(child.name)) found.push(await filesUnder(child));
  }
  return found.flat();
}

choice.addEventListener("change", showReaders);
byId("choose").addEventListener("click", () => byId("files").click());
byId("files").addEventListener("change", ({ target }) => {
  enqueue([...target.files].map((file) => [file.name, file]));
  target.value = "";
});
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
