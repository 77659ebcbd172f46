// Lays a stretch of a document out as prose and tables, with the cited spans marked.

import { el } from "./dom.js";

const CELL_END = /(?<=^| )\|(?= |$)/;
const [SHORT_CELL, LONG_CELL] = [16, 40]; // Characters. The one is never wrapped, and the other gets room.
const ROOM_ABOVE_MARK = 12; // Pixels. The pane opens with the mark a third of the way down.
const spanOf = ({ start = 0, end }) => [start, end];

/** `passage` is as GetPassage gives it. Spans may overlap each other and the headings; the first is the main one. */
export function marked(passage, spans) {
  const { before = "", text = "", after = "", start = 0, headingSpans = [] } = passage;
  // The API counts code points, and JavaScript's strings do not.
  const [characters, offset] = [[...(before + text + after)], start - [...before].length];
  const slice = (from, to) => characters.slice(from - offset, to - offset).join("");
  const [headings, limit] = [headingSpans.map(spanOf), offset + characters.length];
  const isCited = (from, to) => spans.some(([start, end]) => start < to && from < end);

  /** With no white space at its ends. */
  function runs(from, to) {
    while (from < to && !slice(from, from + 1).trim()) from++;
    while (from < to && !slice(to - 1, to).trim()) to--;
    const inner = [...spans, ...headings].flatMap(([start, end]) => [start, end]);
    const edges = [...new Set([from, to, ...inner.filter((edge) => from < edge && edge < to)])];
    edges.sort((a, b) => a - b);
    return edges.slice(0, -1).map((at, index) => {
      const holds = ([start, end]) => start <= at && at < end;
      const words = slice(at, edges[index + 1]);
      const run = headings.some(holds) ? el("b", {}, words) : words;
      return spans.some(holds) ? el("mark", { class: holds(spans[0]) && "main" }, run) : run;
    });
  }

  function prose(from, to) {
    const content = runs(from, to);
    return content.length > 0 && el("div", { class: "prose" }, content);
  }

  function tableRow({ start = 0, end, header }) {
    let at = start;
    const cells = slice(start, end)
      .split(CELL_END)
      .map((cell) => {
        const from = at;
        at += [...cell].length + 1;
        const { length } = cell.trim();
        const size = length <= SHORT_CELL ? "short" : length >= LONG_CELL && "long";
        return header ? columnName(runs(from, at - 1)) : el("td", { class: size }, runs(from, at - 1));
      });
    return el("tr", { class: !header && isCited(start, end) && "cited" }, cells);
  }

  const blocks = [];
  let [at, table] = [offset, null];
  for (const row of passage.rows ?? []) {
    const [start, end] = spanOf(row);
    const isWhole = offset <= start && end <= limit;
    if (!isWhole && isCited(start, end)) continue; // So long a row is shown as prose.
    const above = prose(at, Math.max(start, at));
    if (above || !table || (row.header && table.tBodies[0].rows.length)) {
      table = el("table", { dir: "auto" }, el("thead"), el("tbody"));
      const names = !above && !blocks.length && passage.tableHeader?.split(CELL_END);
      if (names)
        table.tHead.append(
          el(
            "tr",
            {},
            names.map((name) => columnName([name.trim()])),
          ),
        );
      blocks.push(above, table);
    }
    if (isWhole) (row.header ? table.tHead : table.tBodies[0]).append(tableRow(row));
    at = Math.min(end, limit);
  }
  return el("div", { class: "excerpt" }, blocks, prose(at, limit));
}

/** Call it once the excerpt is in `pane`. A cited row that is too wide to be seen is spelt out below itself. */
export function fitTables(pane) {
  for (const head of pane.querySelectorAll("thead")) {
    head.classList.toggle("stays", head.offsetHeight < pane.clientHeight / 3 - ROOM_ABOVE_MARK);
  }
  const row = pane.querySelector("tr.cited:has(mark.main)");
  const table = row?.closest("table");
  const names = table && [...table.tHead.rows].at(-1)?.cells;
  if (!names || table.offsetWidth <= pane.clientWidth) return;
  const fields = [...row.cells].map(
    ({ textContent: value }, at) =>
      value && [el("dt", {}, names[at]?.textContent), el("dd", { dir: "auto" }, value)],
  );
  row.after(el("tr", { class: "spelt-out" }, el("td", { colspan: row.cells.length }, el("dl", {}, fields))));
}

const columnName = (content) => (content[0] ? el("th", { scope: "col" }, content) : el("td"));
