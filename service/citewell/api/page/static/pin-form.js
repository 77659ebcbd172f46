// The form in which an admin writes the answer to a question, or picks it from a document.

import { call } from "./api.js";
import { el, fill, problem, skeleton } from "./dom.js";

const AROUND = 700; // Characters on each side of a result's snippet, to pick from.
const RESULTS = 4;

const field = (label, control, help) =>
  el("label", { class: "field" }, label, control, help && el("span", { class: "quiet" }, help));
const textarea = (rows, value, attributes) => el("textarea", { rows, dir: "auto", ...attributes }, value);
const button = (text, onclick, attributes) => el("button", { type: "button", onclick, ...attributes }, text);

/** `done` gets the saved pin, or nothing if the admin cancels. */
export function showPinForm(place, store, pin, done) {
  let sources = (pin.sources ?? []).filter((source) => source.title);
  const questions = textarea(2, pin.questions?.join("\n"), { required: true });
  const answer = textarea(4, pin.writtenAnswer, { maxlength: 5000 });
  const readers = el("input", {
    value: pin.readers?.join(" "),
    placeholder: "everyone, or group:hr user:u1",
  });
  const search = el("input", { type: "search", dir: "auto", "aria-label": "Words to find a passage by" });
  const [chosen, found, trouble] = [el("ul", { class: "plain chosen" }), el("div"), el("div")];
  const written = field("Answer, in your own words", answer, "Or leave it empty, and pick a passage below.");

  function showChosen() {
    const item = (source) =>
      el(
        "li",
        {},
        el("b", {}, "Source: ", el("bdi", {}, source.title)),
        " ",
        button("Drop", () => choose(source.documentId), {
          class: "link",
          "aria-label": `Drop ${source.title}`,
        }),
        source.quotes?.map(({ text }) => el("blockquote", { class: "prose" }, text)),
      );
    fill(chosen, sources.map(item));
    written.hidden = sources.some((source) => source.quotes?.length);
  }

  /** Without `source`, it is dropped. */
  function choose(documentId, source) {
    const earlier = sources.find((own) => own.documentId === documentId)?.quotes ?? [];
    sources = sources.filter((own) => own.documentId !== documentId);
    if (source) sources.push({ ...source, quotes: [...earlier, ...source.quotes] });
    showChosen();
    chosen.scrollIntoView({ block: "nearest" });
  }

  async function find() {
    search.value ||= questions.value.trim().split("\n")[0];
    fill(found, skeleton(3));
    try {
      const passages = await passagesFor(store, search.value);
      fill(
        found,
        passages.length ? passages.map((own) => offer(own, choose)) : el("p", {}, "Nothing was found."),
      );
    } catch (error) {
      fill(found, problem(error, find));
    }
  }

  async function save(event) {
    event.preventDefault();
    const json = {
      questions: questions.value.split("\n"),
      writtenAnswer: written.hidden ? "" : answer.value,
      sources: sources.map(({ documentId, quotes }) => ({ documentId, quotes })),
      readers: store.aclEnabled ? [readers.value] : [],
    };
    const changing = { json, method: "PATCH", parameters: { updateMask: "*" } };
    event.submitter.disabled = true;
    try {
      done(await (pin.name ? call(pin.name, "", changing) : call(store.name, "/pinnedAnswers", { json })));
    } catch (error) {
      fill(trouble, problem(error));
      event.submitter.disabled = false;
    }
  }

  search.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), find()));
  const forWhom =
    "A reader must also be able to read each source. Leave this empty to go by the sources alone.";
  fill(
    place,
    el(
      "form",
      { class: "card form", onsubmit: save },
      el("h2", {}, pin.name ? "Edit a pinned answer" : "Pin an answer"),
      field(
        "Question",
        questions,
        "Close paraphrases get the answer too. Put other wordings on further lines.",
      ),
      written,
      chosen,
      el("div", { class: "row" }, search, button("Find passages", find)),
      found,
      store.aclEnabled && field("Who gets it", readers, forWhom),
      trouble,
      el(
        "div",
        { class: "row" },
        el("button", { class: "primary" }, "Save"),
        button("Cancel", () => done()),
      ),
    ),
  );
  showChosen();
  questions.focus();
}

async function passagesFor(store, query) {
  const json = { query, pageSize: RESULTS, contentSearchSpec: { snippetSpec: { returnSnippet: true } } };
  const { snippets = [] } = await call(store.servingConfig, ":searchWithEvidence", { json });
  const read = async ({ document, start = 0, end = 0 }) => ({
    ...(await call(document, ":passage", { parameters: { start, end, context: AROUND } })),
    documentId: document.split("/").pop(),
    start,
  });
  return Promise.all(snippets.map(read));
}

function offer({ documentId, title, start, before = "", text = "", after = "" }, choose) {
  const name = title || documentId;
  const shown = textarea(7, before + text + after, { readonly: true, "aria-label": `Text of ${name}` });
  const hint = el("span", { class: "quiet", role: "status" });
  const pick = () => {
    const words = shown.value.slice(shown.selectionStart, shown.selectionEnd).trim();
    if (!words) return fill(hint, "Select words in the text first.");
    fill(hint);
    const near = Math.max(0, start - before.length + shown.selectionStart);
    choose(documentId, { documentId, title: name, quotes: [{ text: words, start: near }] });
  };
  const cite = () => choose(documentId, { documentId, title: name, quotes: [] });
  return el(
    "section",
    { class: "offer", "aria-label": name },
    el("h3", { dir: "auto" }, name),
    shown,
    el(
      "div",
      { class: "row" },
      button("Pin the selected words", pick),
      button("Use as the source", cite),
      hint,
    ),
  );
}
