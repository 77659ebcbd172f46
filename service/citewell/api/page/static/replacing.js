// Decides under which name each file is uploaded, and asks before one takes another's place.

import { call } from "./api.js";
import { choose, counted, el } from "./dom.js";

const [BATCH, MOST_SHOWN] = [10_000, 200];

/**
 * `files` has pairs of a path and a file, and `readers` is what was typed for them, if anything.
 * Gives what to send for each, or nothing if the admin cancels.
 */
export async function planUploads(store, files, readers, retrying) {
  const plans = [];
  for (let at = 0; at < files.length; at += BATCH) {
    const json = { files: files.slice(at, at + BATCH).map(([fileName, { size }]) => ({ fileName, size })) };
    const reply = await retrying(() =>
      call(`${store.name}/branches/0`, "/documents:prepareUpload", { json }),
    );
    plans.push(...reply.files);
  }
  const uploads = plans.map(({ earlier = [], freeName, error }, at) => {
    const [path, file] = files[at];
    return { file, path, fileName: freeName ?? path, error, earlier, replaces: earlier[0], readers };
  });
  const clashes = uploads.filter(({ replaces }) => replaces);
  if (!clashes.length) return uploads;
  const answer = await ask(clashes, readers);
  if (!answer) return;
  const replaced = new Set();
  for (const upload of clashes) {
    const old = upload.replaces;
    // Two files must not take the same one's place, or the first would be lost.
    if (!answer.replace || !old || replaced.has(old.name)) upload.replaces = undefined;
    else {
      replaced.add(old.name);
      upload.fileName = old.path;
      if (!answer.newReaders && old.readers !== "nobody") upload.readers = undefined;
    }
  }
  return uploads;
}

async function ask(clashes, readers) {
  const differs = ({ earlier }) => earlier.some((old) => ![readers.readers, "nobody"].includes(old.readers));
  const newReaders = el("input", { type: "checkbox" });
  const isOne = clashes.length === 1;
  const shown = clashes.filter(({ earlier }, at) => at < MOST_SHOWN || earlier.length > 1);
  const content = [
    el("ul", { class: "plain", tabindex: 0, "aria-label": "Files" }, shown.map(entry)),
    shown.length < clashes.length &&
      el("p", { class: "quiet" }, `And ${counted(clashes.length - shown.length, "other file")}.`),
    readers &&
      clashes.some(differs) &&
      el(
        "label",
        {},
        newReaders,
        el("span", {}, `Change ${isOne ? "its" : "their"} readers to `, el("bdi", {}, readers.readers)),
      ),
  ];
  const question = isOne
    ? "Replace the earlier file?"
    : `Replace ${counted(clashes.length, "earlier file")}?`;
  const chosen = await choose(question, content, ["Replace", "Keep both"]);
  return chosen >= 0 && { replace: chosen === 0, newReaders: newReaders.checked };
}

function entry(upload) {
  const { path, earlier } = upload;
  const kept = el("p", { class: "quiet" });
  const select = (old) => {
    upload.replaces = old;
    const hasReaders = old?.readers && old.readers !== "nobody";
    kept.textContent = hasReaders ? `Its readers stay: ${old.readers}` : "";
  };
  const [first] = earlier;
  // Among several, none is presumed.
  select(earlier.length === 1 ? first : undefined);
  const uploaded = ({ indexTime }) => new Date(indexTime).toLocaleDateString([], { dateStyle: "medium" });
  const which =
    earlier.length === 1
      ? el(
          "p",
          { class: "quiet" },
          "Would replace ",
          el("bdi", {}, first.path),
          `, uploaded ${uploaded(first)}`,
        )
      : el(
          "select",
          {
            "aria-label": `What ${path} replaces`,
            onchange: ({ target }) => select(earlier[target.selectedIndex - 1]),
          },
          el("option", {}, "Choose which it replaces, or it is added"),
          earlier.map((old) => el("option", {}, old.path)),
        );
  return el("li", {}, el("bdi", {}, path), which, kept);
}
