// Tells the server which sources were opened, and takes votes on answers.

import { call, fullName } from "./api.js";
import { el, fill, problem } from "./dom.js";

const [VISITOR, MAX_ANSWER, MAX_COMMENT] = ["citewell.visitor", 20_000, 2000];
const attributed = new WeakMap(); // From an element to the search that filled it.

/** It makes one search of a question's results, answer, pages and filters. It goes with the tab or user. */
export const userPseudoId =
  sessionStorage.getItem(VISITOR) ?? crypto.getRandomValues(new Uint32Array(3)).join("-");

const send = (target, event) => call(target.name, "/userEvents:write", { json: { userPseudoId, ...event } });

/** Clicks on the sources inside `element` belong to this search. */
export function attribute(element, target, attributionToken) {
  sessionStorage.setItem(VISITOR, userPseudoId);
  if (attributionToken) attributed.set(element, { target, attributionToken });
}

function onClick({ target: clicked, button }) {
  const link = clicked.closest?.("a");
  const search = attributed.get(link?.closest("#results, #turns article"));
  if (!search || button > 1) return;
  // A result's link to the live page stands for its title's.
  const named = link.closest("#results li")?.querySelector("h3 a") ?? link;
  const source = new URL(named.href).searchParams.get("source");
  if (!source || source.startsWith("web:")) return;
  const { target, attributionToken } = search;
  const event = { eventType: "view-item", attributionToken, documents: [{ name: fullName(source) }] };
  send(target, event).catch(() => {}); // A lost click is not worth the reader's attention.
}

addEventListener("click", onClick, true);
addEventListener("auxclick", onClick, true);

/** Thumbs for a turn that `attribute` was told of. `cited` has the indexes of the references that it cites. */
export function thumbs(turn, references, cited) {
  if (!attributed.has(turn.element)) return null;
  const sources = [...cited.keys()].map((index) => references[index]);
  const { target, attributionToken } = attributed.get(turn.element);
  const [status, form] = [
    el("span", { class: "quiet", role: "status" }),
    el("form", { class: "row", hidden: true }),
  ];
  const comment = el("input", {
    dir: "auto",
    maxlength: MAX_COMMENT,
    autocomplete: "off",
    required: true,
    "aria-label": "Comment",
  });
  let [chosen, sending] = [null, Promise.resolve()];

  // One after another, so that the last that was pressed is the one that stands.
  const vote = (feedbackType, text) => (sending = sending.then(() => submit(feedbackType, text)));

  async function submit(feedbackType, text) {
    try {
      await send(target, {
        eventType: "add-feedback",
        attributionToken,
        searchInfo: { searchQuery: turn.question },
        documents: sources.filter((source) => source.document).map(({ document }) => ({ name: document })),
        attributes: { answer: { text: [[...turn.answer].slice(0, MAX_ANSWER).join("")] } },
        feedback: { feedbackType, comment: text },
      });
    } catch (error) {
      return fill(
        status,
        problem(error, () => vote(feedbackType, text)),
      );
    }
    chosen = feedbackType;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === chosen);
    if (text && form.contains(document.activeElement)) buttons.find(({ value }) => value === chosen).focus();
    comment.placeholder = `${chosen === "LIKE" ? "What was good?" : "What was wrong?"} (optional)`;
    form.hidden = Boolean(text);
    fill(
      status,
      text ? "Thank you. Your comment was sent." : "Thank you. Admins see this question and answer.",
    );
  }

  const thumb = (value, label) =>
    el("button", {
      class: "thumb",
      value,
      title: label,
      "aria-label": label,
      "aria-pressed": "false",
      onclick: () => value !== chosen && vote(value, ""),
    });
  const buttons = [thumb("LIKE", "Good answer"), thumb("DISLIKE", "Bad answer")];
  fill(form, comment, el("button", {}, "Send"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    vote(chosen, comment.value.trim());
  });
  return el("div", { class: "feedback" }, el("div", { class: "row" }, buttons, status), form);
}
