// Lays an answer's claims out. A quotation is plain text, and an LLM's claim is a piece of Markdown.

import { el } from "./dom.js";

const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const INLINE = /(`[^`\n]+`|\*\*[^*]+\*\*|(?<![\w*])\*[^\s*][^*]*(?<=\S)\*(?![\w*]))/;

export function appendClaim(prose, claim, markers) {
  const { before = "", text = "", after = "", quoted, unsupported } = claim;
  const last = prose.lastChild;
  if (!quoted && (last?.dataset?.fence || FENCE.test(text))) return appendCode(prose, before, text);

  const kind = { class: unsupported ? "claim unsupported" : "claim" };
  const ending = [markers, unsupported && el("span", { class: "flag" }, "no source")];
  const words = (tag, own) => el(tag, { class: "words" }, quoted ? own : styled(own));
  if (quoted ? claim.tableRow : text.startsWith("|")) {
    if (/^[-|: ]+$/.test(text)) return;
    const cells = quoted
      ? text.split(/(?:^| )\|(?= |$) ?/)
      : text
          .slice(1)
          .split(/(?<!\\)\|/)
          .map((own) => own.trim());
    const table = last?.nodeName === "TABLE" ? last : prose.appendChild(el("table", { dir: "auto" }));
    return table.append(
      el(
        "tr",
        kind,
        cells.map((cell) => words("td", cell)),
        el("td", {}, ending),
      ),
    );
  }
  const heading = !quoted && text.match(/^#{1,6}\s+(.*)/);
  const gap = (["TABLE", "PRE"].includes(last?.nodeName) ? before.trimStart() : before).replace(
    /[-*+] $/,
    "• ",
  );
  prose.append(gap, el("span", kind, heading ? words("b", heading[1]) : words("span", text), ending), after);
}

function appendCode(prose, before, line) {
  const { lastChild: block } = prose;
  const fence = block?.dataset?.fence;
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
