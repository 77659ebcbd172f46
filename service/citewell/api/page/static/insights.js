// For admins: what people search for, what goes unanswered, and how they vote.

import { call, shortName } from "./api.js";
import { byId, counted, el, fill, notes, number, problem, skeleton } from "./dom.js";
import { addToTestSet, fileOf, showTestSet } from "./questions.js";
import { FRESH, linkTo } from "./state.js";

const [FIRST_ROWS, ROWS] = [8, 100];
let chosen, fetching;

export const stopInsights = () => fetching?.abort();

export async function showInsights(target) {
  stopInsights();
  const { signal } = (fetching = new AbortController());
  const view = byId("insights");
  showTestSet((chosen = target));
  if (!target) return fill(view, el("p", { class: "card" }, "There is no data store yet."));
  fill(view, skeleton(6));
  try {
    const parameters = { days: byId("period").value, pageSize: ROWS };
    const found = await call(target.name, ":insights", { parameters, signal });
    fill(view, searches(found), unanswered(found), votes(found), topQueries(found), neverFound(found));
  } catch (error) {
    const retry = () => showInsights(target);
    if (!signal.aborted) fill(view, problem(error, retry));
  }
}

function section(list, title, about, ...content) {
  const failure = el("div");
  const save = () =>
    download(list).then(
      (warnings) => fill(failure, notes(warnings)),
      (error) => fill(failure, problem(error)),
    );
  return el(
    "section",
    { id: list, "aria-labelledby": `${list}-heading` },
    el(
      "div",
      { class: "heading" },
      el("h2", { id: `${list}-heading` }, title),
      el("button", { class: "link", onclick: save, "aria-label": `Download CSV: ${title}` }, "Download CSV"),
    ),
    el("p", { class: "quiet" }, about),
    failure,
    el("div", { class: "card" }, content),
  );
}

async function download(list) {
  const parameters = { list, days: byId("period").value };
  const { csv, warnings } = await call(chosen.name, ":exportInsights", { parameters });
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  el("a", { href, download: `${chosen.id.replace("/", "-")}-${list}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return warnings.filter((warning) => !warning.startsWith("days "));
}

const dayOf = (date) =>
  new Date(date).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });
const dateOf = (time) => new Date(time).toLocaleDateString([], { dateStyle: "medium" });
const sum = (days, name) => days.reduce((total, day) => total + (day[name] ?? 0), 0);
const isShort = ({ warnings }) => warnings.some((warning) => warning.startsWith("days "));

function searches(found) {
  const { days, votedUpCount, votedDownCount } = found;
  const [total, missed] = [sum(days, "searchCount"), sum(days, "unansweredCount")];
  const figures = [
    ["Searches", number(total)],
    ["Unanswered", total ? `${Math.round((100 * missed) / total)}%` : "0"],
    ["Voted up", number(votedUpCount)],
    ["Voted down", number(votedDownCount)],
  ].map(([name, value]) => el("div", {}, el("dt", { class: "quiet" }, name), el("dd", {}, value)));
  const rows = days.map((day) => [dayOf(day.date), number(day.searchCount), number(day.unansweredCount)]);
  return section(
    "searches",
    "Searches",
    `The last ${counted(days.length, "day")}, in UTC.${isShort(found) ? " Earlier ones are not kept." : ""}`,
    el("dl", { class: "figures" }, figures),
    total > 0 && chart(days, total, missed),
    total > 0 &&
      el(
        "details",
        {},
        el("summary", { class: "quiet" }, "Show as a table"),
        table(["Day", "Searches", "Unanswered"], rows.reverse().map(tableRow)),
      ),
  );
}

function chart(days, total, missed) {
  const most = Math.max(...days.map((day) => day.searchCount ?? 0));
  const unit = 10 ** Math.floor(Math.log10(most));
  const top = [2, 4, 6, 8, 10].map((step) => step * unit).find((tick) => tick >= most);
  const part = (kind, count) => {
    const element = el("span", { class: kind });
    element.style.height = `${(100 * count) / top}%`; // The page's policy allows this, and no style attribute.
    return count > 0 && element;
  };
  const bar = ({ date, searchCount = 0, unansweredCount = 0 }) =>
    el(
      "div",
      { title: `${dayOf(date)}: ${number(searchCount)} in all, ${number(unansweredCount)} unanswered` },
      part("served", searchCount - unansweredCount),
      part("missed", unansweredCount),
    );
  const labels = (kind, texts) =>
    el(
      "div",
      { class: kind },
      texts.map((text) => el("span", {}, text)),
    );
  const label = `Searches on each day: ${number(total)} in all, ${number(missed)} unanswered, at most ${number(most)} a day`;
  const dates = new Set([days[0], days[days.length >> 1], days.at(-1)].map(({ date }) => dayOf(date)));
  return el(
    "div",
    { class: "chart quiet", role: "img", "aria-label": label },
    labels("ticks", [top, top / 2, 0].map(number)),
    el("div", { class: "bars" }, days.map(bar)),
    labels("dates", [...dates]),
    el(
      "div",
      { class: "key" },
      el("span", {}, el("i", { class: "served" }), "Answered, or had results"),
      el("span", {}, el("i", { class: "missed" }), "Unanswered"),
    ),
  );
}

const tableRow = (cells) =>
  el(
    "tr",
    {},
    cells.map((cell) => el("td", {}, cell)),
  );

function table(columns, rows) {
  const head = columns.map((name) => el("th", { scope: "col" }, name));
  return el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows));
}

/** Shows the first few of the items, which `wrap` puts in their list, and a button for the rest. */
function shortened(
  items,
  none,
  { wrap = (all) => el("ul", { class: "plain" }, all), total = items.length } = {},
) {
  if (!items.length) return el("p", {}, none);
  const rest = items.slice(FIRST_ROWS);
  const isCut = total > items.length || items.length === ROWS;
  const cut = el("p", { class: "quiet more", hidden: true }, "The CSV file has the rest.");
  for (const item of rest) item.hidden = true;
  const onclick = ({ target }) => {
    for (const item of rest) item.hidden = false;
    cut.hidden = !isCut;
    rest[0].querySelector("a")?.focus();
    target.remove();
  };
  const more = rest.length > 0 && el("button", { class: "link more", onclick }, `Show ${rest.length} more`);
  return [wrap(items), more, cut];
}

const searchLink = (q) => linkTo({ ...FRESH, q, facets: [] }, { dir: "auto" }, q);

function actions(question, sources, { pins = true } = {}) {
  const pin = linkTo(
    { ...FRESH, view: "pins", store: chosen.id, q: question, facets: [] },
    {},
    "Pin an answer",
  );
  const onclick = () => addToTestSet(chosen, question, sources);
  return el(
    "p",
    { class: "actions" },
    pins && pin,
    el("button", { class: "link", onclick }, "Add to test set"),
  );
}

function unanswered({ unanswered = [] }) {
  const item = ({ query, count, nearCount = 0, lastTime, answeredSince }) => {
    const what =
      nearCount === count ? "Only a near answer" : nearCount ? "No answer, or a near one" : "No answer";
    return el(
      "li",
      { class: "entry" },
      el(
        "div",
        {},
        el(
          "h3",
          {},
          searchLink(query),
          answeredSince && el("span", { class: "flag mended" }, "answered since"),
        ),
        el("p", { class: "quiet" }, `${what} · ${counted(count, "time")} · last on ${dateOf(lastTime)}`),
      ),
      actions(query, []),
    );
  };
  return section(
    "unanswered",
    "Unanswered questions",
    "They found nothing, or got no answer or only the nearest passage. The most frequent come first.",
    shortened(unanswered.map(item), "None in this period."),
  );
}

const documentLink = ({ name, title }, q) =>
  linkTo({ ...FRESH, q, facets: [], source: shortName(name) }, { dir: "auto" }, title);

function voteItem({ question = "", answer, sources = [], comment, voteTime }, isUp) {
  const links = sources.map((source, at) => [at > 0 && ", ", documentLink(source, "")]);
  return el(
    "li",
    { class: "entry" },
    el(
      "div",
      {},
      el("h3", {}, question ? searchLink(question) : "The question was not sent"),
      el("p", { class: "quiet" }, dateOf(voteTime), links.length > 0 && [" · From ", links]),
    ),
    question && actions(question, isUp ? sources.slice(0, 1) : [], { pins: !isUp }),
    answer && el("blockquote", { class: "prose", tabindex: 0 }, answer.trim()),
    comment && el("p", { class: "comment" }, el("b", {}, "Comment: "), el("bdi", {}, comment)),
  );
}

function votes({ votedDown = [], votedDownCount = 0, votedUp = [], votedUpCount = 0 }) {
  const list = (all, isUp, total) =>
    shortened(
      all.map((vote) => voteItem(vote, isUp)),
      "None in this period.",
      { total },
    );
  const summary = el("summary", { class: "quiet" }, `${counted(votedUpCount, "answer")} voted up`);
  return section(
    "voted-down",
    "Answers voted down",
    "Each as it was shown, the latest first.",
    list(votedDown, false, votedDownCount),
    votedUpCount > 0 && el("details", { id: "voted-up" }, summary, list(votedUp, true, votedUpCount)),
  );
}

function topQueries({ topQueries = [] }) {
  const rows = topQueries.map((own) => [
    searchLink(own.query),
    number(own.searchCount),
    number(own.clickCount),
  ]);
  const wrap = (all) => table(["Query", "Searches", "Clicks"], all);
  return section(
    "top-queries",
    "Top queries",
    "A click is a result or a source that was opened.",
    shortened(rows.map(tableRow), "None in this period.", { wrap }),
  );
}

function neverFound({ neverFound = [], neverFoundCount = 0 }) {
  const item = (document) =>
    el("li", { class: "entry" }, documentLink(document, ""), el("bdi", { class: "quiet" }, fileOf(document)));
  return section(
    "never-found",
    "Documents never found",
    `${counted(neverFoundCount, "document")} came up in no search of this period.`,
    shortened(neverFound.map(item), "None.", { total: neverFoundCount }),
  );
}

byId("period").addEventListener("change", () => showInsights(chosen));
