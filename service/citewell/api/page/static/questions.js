// For admins: a store's test set, and the dialog that adds a question to it.

import { call } from "./api.js";
import { announce, byId, dotted, el, fill, problem } from "./dom.js";

let shown;

/** What tells two documents of one title apart. */
export function fileOf({ link = "" }) {
  const end = link.split("/").slice(-2).join("/");
  try {
    return decodeURIComponent(end);
  } catch {
    return end;
  }
}

export async function showTestSet(target) {
  const section = byId("test-set");
  section.hidden = !(shown = target);
  if (!target) return;
  const heading = el("h2", { id: "test-set-heading", tabindex: -1 }, "Test set");
  let content;
  try {
    const replies = await Promise.all(target.stores.map((store) => call(store, "/testQuestions")));
    const items = replies.flatMap(({ testQuestions = [] }) => testQuestions).map(item);
    content = items.length ? el("ul", { class: "plain" }, items) : el("p", {}, "It has no questions yet.");
  } catch (error) {
    content = problem(error, () => showTestSet(target));
  }
  if (shown !== target) return;
  const command = el("code", {}, `citewell eval --store ${target.isStore ? target.id : "ID"}`);
  const about = el(
    "p",
    { class: "quiet" },
    command,
    " asks these questions, and lists the answers that are wrong.",
  );
  fill(section, el("div", { class: "heading" }, heading), about, el("div", { class: "card" }, content));
}

function item({ name, question, documentId, documentTitle, must = [] }) {
  const failure = el("div");
  async function remove() {
    try {
      await call(name, "", { method: "DELETE" });
    } catch (error) {
      if (error.status !== "NOT_FOUND") return fill(failure, problem(error));
    }
    await showTestSet(shown);
    byId("test-set-heading").focus();
    announce("Removed from the test set");
  }
  const right = documentTitle ? `Must cite ${documentTitle}` : !documentId && "Must get no answer";
  const isLost = documentId && !documentTitle;
  return el(
    "li",
    { class: "entry" },
    el(
      "div",
      {},
      el(
        "h3",
        {},
        el("bdi", {}, question),
        isLost && el("span", { class: "flag" }, "its document was removed"),
      ),
      el("p", { class: "quiet" }, dotted([right, ...must.map((phrase) => `Must hold “${phrase}”`)])),
      failure,
    ),
    el(
      "p",
      { class: "actions" },
      el("button", { class: "link", onclick: remove, "aria-label": `Remove: ${question}` }, "Remove"),
    ),
  );
}

/** `known` has the document that is already known to be right, if any. */
export function addToTestSet(target, question, known) {
  const asked = el("input", { dir: "auto", value: question, required: true, maxlength: 4096 });
  const words = el("input", {
    type: "search",
    dir: "auto",
    maxlength: 4096,
    placeholder: "Look for another",
    "aria-label": "Look for another document",
  });
  const must = el("textarea", { dir: "auto", rows: 2 });
  const [choices, failure] = [el("div", { class: "choices" }), el("div")];
  let latest;

  const choice = (value, checked, ...label) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name: "document", value, checked, required: true }),
      el("span", {}, label),
    );

  async function suggest(query, first = []) {
    const mine = (latest = call(target.name, ":suggestTestDocuments", { parameters: { query } }));
    const { documents = [] } = await mine.catch((error) => (fill(failure, problem(error)), {}));
    if (mine !== latest) return;
    const others = documents.filter(({ name }) => !first.some((own) => own.name === name));
    fill(
      choices,
      [...first, ...others].map((own) =>
        choice(
          own.name,
          first.includes(own),
          el("bdi", {}, own.title),
          " ",
          el("bdi", { class: "quiet" }, fileOf(own)),
        ),
      ),
      choice("", false, "None: it should get no answer"),
    );
  }

  async function save(event) {
    event.preventDefault();
    const name = new FormData(form).get("document");
    if (name === null) return;
    const [store, documentId] = name ? name.split("/branches/0/documents/") : [target.stores[0], ""];
    try {
      const json = { question: asked.value, documentId, must: must.value.split("\n") };
      await call(store, "/testQuestions", { json });
    } catch (error) {
      return fill(failure, problem(error));
    }
    dialog.close();
    await showTestSet(target);
    byId("test-set-heading").focus();
    announce("Added to the test set");
  }

  const look = () => suggest(words.value.trim() || asked.value);
  words.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), look()));
  const form = el(
    "form",
    { onsubmit: save },
    el("label", {}, "Question", asked),
    el(
      "fieldset",
      {},
      el("legend", {}, "The document that answers it"),
      choices,
      el("div", { class: "row" }, words, el("button", { type: "button", onclick: look }, "Find")),
    ),
    el(
      "label",
      {},
      "Words that the answer must hold",
      must,
      el("span", { class: "quiet" }, "Optional. One phrase on each line."),
    ),
    failure,
    el(
      "div",
      { class: "row" },
      el("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      el("button", { class: "primary" }, "Add"),
    ),
  );
  const dialog = el(
    "dialog",
    {
      id: "test-question",
      class: "card",
      "aria-labelledby": "test-question-heading",
      onclose: () => dialog.remove(),
    },
    el("h2", { id: "test-question-heading" }, "Add to the test set"),
    form,
  );
  document.body.append(dialog);
  dialog.showModal();
  suggest(question, known);
}
