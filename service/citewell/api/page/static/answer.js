// The answer and its follow-ups, a claim at a time, with a citation after each.

import { ApiError, shortName, stream } from "./api.js";
import { byId, dotted, el, fill, notes, problem, skeleton, webUrl } from "./dom.js";
import { dropFilters, filterOf } from "./facets.js";
import { attribute, thumbs, userPseudoId } from "./feedback.js";
import { appendClaim } from "./prose.js";
import { spellingSpec } from "./results.js";
import { sourceLink } from "./source.js";
import { current, go } from "./state.js";

const TURNS_SENT = 10;
const SUMMARY_SPEC = { ignoreAdversarialQuery: true, ignoreJailBreakingQuery: true };
const REASONS = {
  NO_RELEVANT_CONTENT: "Nothing that was found answers this.",
  ADVERSARIAL_QUERY_IGNORED: "This seems to ask for something harmful.",
  JAIL_BREAKING_QUERY_IGNORED: "This reads as an attempt to change the assistant's instructions.",
};
let turns = [];

export function forgetAnswers(from = 0) {
  for (const turn of turns.splice(from)) {
    turn.asking.abort();
    turn.element.remove();
  }
}

/** Keeps the turns that still stand, and asks the rest. */
export function showAnswers(target, state) {
  byId("answer").hidden = !state.q || state.page > 1;
  if (byId("answer").hidden) return;
  const [questions, scope] = [
    [state.q, ...state.then],
    JSON.stringify([target.id, state.facets, state.exact]),
  ];
  // The switch is for the last question alone: an earlier one may not have been meant to go out.
  const stands = (question, at) =>
    turns[at]?.question === question &&
    turns[at].scope === scope &&
    (at < questions.length - 1 || turns[at].web === state.web);
  const changed = questions.findIndex((question, at) => !stands(question, at));
  forgetAnswers(changed < 0 ? questions.length : changed);
  for (const question of questions.slice(turns.length)) {
    const web = state.web && turns.length === questions.length - 1;
    const turn = { question, scope, web, answer: "", asking: new AbortController(), element: el("article") };
    turn.done = ask(turn, [...turns], target, state);
    turns.push(turn);
    byId("turns").append(turn.element);
  }
}

async function ask(turn, earlier, target, state) {
  const [text, footer] = [el("div", { class: "reply" }), el("div", {}, skeleton(2))];
  const heading = earlier.length
    ? el("h2", { dir: "auto" }, turn.question)
    : el("h2", { class: "label" }, "Answer");
  const body = el("div", { "aria-live": "polite", "aria-busy": "true" }, text, footer);
  const { signal } = turn.asking;
  const cited = new Map(); // From a reference's index to its evidence, in the order of first use.
  let [references, claims] = [[], []];
  fill(turn.element, heading, body);
  try {
    await earlier.at(-1)?.done;
    const json = {
      query: turn.question,
      filter: filterOf(state),
      summarySpec: SUMMARY_SPEC,
      spellCorrectionSpec: spellingSpec(state),
      earlierTurns: earlier.slice(-TURNS_SENT).map(({ question, answer }) => ({ question, answer })),
      webSearch: turn.web,
      userPseudoId,
    };
    let last;
    for await (last of stream(target.servingConfig, ":streamAnswerWithEvidence", { json, signal })) {
      references = last.references ?? references;
      attribute(turn.element, target, last.attributionToken);
      if (!last.claim) continue;
      const { before = "", text: sentence = "", after = "" } = last.claim;
      if (last.claim.pinned && !claims.length)
        heading.after(el("p", { class: "pinned" }, "Pinned by an admin"));
      claims.push(last.claim);
      turn.answer += before + sentence + after;
      appendClaim(text, last.claim, markersOf(last.claim, references, cited));
      fill(footer, skeleton(1));
    }
    if (!last?.done) throw new ApiError("UNAVAILABLE", `The answer broke off. ${last?.error ?? ""}`);
    fill(
      footer,
      withheld(last.skippedReasons),
      state.facets.length > 0 && isUnanswered(last, text) && filtered(),
      sources(references, cited),
      legend(claims),
      notes(last.warnings ?? []),
      thumbs(turn, references, cited),
    );
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === "INVALID_ARGUMENT" && state.facets.length) return (byId("answer").hidden = true);
    const retry = () => (forgetAnswers(earlier.length), showAnswers(target, current()));
    fill(footer, sources(references, cited), legend(claims), problem(error, retry));
  }
  body.removeAttribute("aria-busy");
}

function markersOf({ evidence = [] }, references, cited) {
  const byReference = new Map();
  for (const own of evidence) {
    const index = own.referenceIndex ?? 0;
    byReference.set(index, [...(byReference.get(index) ?? []), own]);
    cited.set(index, [...(cited.get(index) ?? []), own]);
  }
  return [...byReference].map(([index, own]) => {
    const number = [...cited.keys()].indexOf(index) + 1;
    const label = `Source ${number}: ${references[index].title ?? "untitled"}`;
    const kind = own.some((one) => one.unchecked) ? "marker unchecked" : "marker";
    return sourceLink(
      sourceOf(references[index], own),
      { class: kind, "aria-label": label, title: label },
      String(number),
    );
  });
}

const sourceOf = (reference, evidence) =>
  reference.document ? { source: shortName(reference.document), evidence } : { web: reference, evidence };

function sources(references, cited) {
  const items = [...cited].map(([index, evidence], at) => {
    const { title, uri, document } = references[index];
    const pages = [...new Set(evidence.map(({ page }) => page))].filter(Boolean).sort((a, b) => a - b);
    const where = document
      ? pages.length > 0 && `${pages[1] ? "pages" : "page"} ${pages.join(", ")}`
      : (webUrl(uri)?.host ?? "web");
    const content = [
      el("span", { class: "marker" }, String(at + 1)),
      el("span", {}, dotted([title || "Untitled", where])),
    ];
    return el("li", {}, sourceLink(sourceOf(references[index], evidence), {}, content));
  });
  return items.length > 0 && el("ul", { class: "plain sources", "aria-label": "Sources" }, items);
}

function withheld(reasons = []) {
  const why = reasons.map((reason) => REASONS[reason] ?? reason).join(" ");
  return why && el("p", { class: "withheld" }, el("b", {}, "No answer. "), why);
}

const isUnanswered = ({ skippedReasons = [] }, text) =>
  skippedReasons.includes("NO_RELEVANT_CONTENT") || text.querySelector(".admission");

const filtered = () =>
  el("p", { class: "quiet" }, "Your filters leave some documents out. ", dropFilters("Ask without them"));

const legend = (claims) =>
  claims.some((claim) => claim.unsupported) &&
  el(
    "p",
    { class: "quiet" },
    "No source supports a sentence that is marked “no source”. Check it before you rely on it.",
  );

byId("follow-up").addEventListener("submit", (event) => {
  event.preventDefault();
  const question = byId("next-question").value.trim();
  event.target.reset();
  if (question) go({ then: [...current().then, question] });
});
