// Lays an answer's claims out. A quotation is plain text, and an LLM's claim is a piece of Markdown.

import { el } from "./dom.js";

const ADMISSION = /^(Nothing answers this (?:directly\.|part directly:))(.*)/s;
const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const INLINE = /(`[^`\n]+`|\*\*[^*]+\*\*|(?<![\w*])\*[^\s*][^*]*(?<=\S)\*(?![\w*]))/;
const LINE_START = /^(?<indent>\s*)(?:>\s*)*(?<bullet>(?:[-*+•]|(?<number>\d{1,3})[.)])\s+)?(?<label>.*)/s;
const NUMBER = /^\d{1,3}[.)] /;

export function appendClaim(answer, claim, markers) {
  const { before = "", text = "", quoted, unsupported } = claim;
  const admission = !quoted && !markers.length && text.match(ADMISSION);
  if (admission) return answer.append(admitted(admission), el("div", { class: "nearest" }));

  const prose = answer.querySelector(":scope > .nearest:last-child") ?? answer;
  if (!quoted && (prose.lastChild?.dataset.fence || FENCE.test(text))) return appendCodeLine(prose, claim);
  const heading = quoted ? claim.heading && text : text.match(/^#{1,6}\s+(.*)/)?.[1];
  const kind = { class: unsupported ? "claim unsupported" : "claim" };
  const ending = [markers, unsupported && el("span", { class: "flag" }, "no source")];
  const words = (tag, own) => el(tag, { class: "words" }, quoted ? own : styled(own));

  if (heading) return prose.append(el("h3", { dir: "auto" }, quoted ? heading : styled(heading), ending));
  if (claim.code) return prose.append(el("div", kind, words("pre", text), ending));
  if (quoted ? claim.tableRow : text.startsWith("|")) {
    const cells = cellsOf(claim).map((cell) => words("td", cell));
    return appendRow(prose, claim, el("tr", kind, cells, el("td", {}, ending)));
  }
  const line = !before.includes("\n") && lastLine(prose);
  if (line) return line.append(before, el("span", kind, words("span", text), ending));
  // A quoted step has its number in its text, and a written one before it.
  const number = (quoted && !before.trim() && text.match(NUMBER)?.[0]) || "";
  const said = el("span", kind, words("span", text.slice(number.length)), ending);
  openLine(prose, before.split("\n").at(-1) + number).append(said);
}

const admitted = ([, verdict, rest]) => el("p", { class: "admission" }, el("b", {}, verdict), rest);

/** The paragraph or item that the next sentence would go on with, if the last block has one. */
const lastLine = ({ lastChild: block }) =>
  block?.matches("p") ? block : [...(block?.querySelectorAll("li") ?? [])].at(-1);

/** A new paragraph or item. `start` may have an indent, a bullet or a number, and a field's name. */
function openLine(prose, start) {
  const { indent, bullet, number, label } = start.match(LINE_START).groups;
  const isList = (block) => block?.matches?.("ul, ol");
  let parent = prose;
  while (isList(parent.lastChild) && indent.length > Number(parent.lastChild.dataset.indent)) {
    parent = parent.lastChild.lastChild;
  }
  if (!bullet) return parent === prose ? prose.appendChild(el("p", { dir: "auto" })) : lineBreak(parent);
  const tag = number ? "ol" : "ul";
  if (!parent.lastChild?.matches?.(tag)) {
    parent.append(el(tag, { dir: parent === prose && "auto", "data-indent": indent.length }));
  }
  return parent.lastChild.appendChild(el("li", { value: number }, label));
}

const lineBreak = (item) => (item.append(el("br")), item);

const cellsOf = ({ text, quoted }) =>
  (quoted ? text.split(/(?<=^| )\|(?= |$)/) : text.slice(1).split(/(?<!\\)\|/)).map((own) => own.trim());

function appendRow(prose, { before = "", text, quoted, tableHeader }, row) {
  if (before.includes("\n\n") || !prose.lastChild?.matches(".rows")) {
    // A wide table scrolls by itself, and the keyboard must be able to reach it.
    prose.append(el("div", { class: "rows", dir: "auto", tabindex: 0 }, el("table")));
  }
  const table = prose.lastChild.firstChild;
  const isRule = !quoted && /^[-|: ]+$/.test(text); // In Markdown, it makes a header of the row above.
  if (!isRule) table.append(row);
  if (!(isRule || tableHeader)) return;
  for (const cell of table.querySelectorAll("tr:last-child > td.words:not(:empty)")) {
    cell.replaceWith(el("th", { class: "words", scope: "col" }, [...cell.childNodes]));
  }
}

function appendCodeLine(prose, { before = "", text: line }) {
  const { lastChild: block } = prose;
  const fence = block?.dataset.fence;
  if (!fence) prose.append(el("pre", { "data-fence": line.match(FENCE)[1] }));
  else if (line.trim().startsWith(fence)) delete block.dataset.fence;
  else block.append(block.firstChild ? before : "", line);
}

function styled(text) {
  return text.split(INLINE).map((run, at) => {
    if (at % 2 === 0) return run.replace(/^\*\*(?=\S)|(?<=\S)\*\*$/g, ""); // Of bold that spans sentences.
    if (run.startsWith("`")) return el("code", {}, run.slice(1, -1));
    return run.startsWith("**") ? el("b", {}, run.slice(2, -2)) : el("em", {}, run.slice(1, -1));
  });
}
