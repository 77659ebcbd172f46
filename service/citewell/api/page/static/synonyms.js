// For admins: groups of words that mean the same. Each is a control, which the serving config switches on.

import { call, listAll } from "./api.js";
import { byId, confirmed, el, fill, problem, skeleton } from "./dom.js";

let fetching;

export const stopSynonyms = () => fetching?.abort();

export function showSynonyms(target) {
  fill(byId("synonyms"), target ? skeleton(2) : el("p", {}, "Add documents first."));
  if (target) list(target);
}

async function list(target, news) {
  stopSynonyms();
  const { signal } = (fetching = new AbortController());
  try {
    const controls = (await listAll("controls", target.name, signal)).filter((own) => own.synonymsAction);
    const { synonymsControlIds: active = [] } = await call(target.servingConfig, "", { signal });
    const rows = controls.map((control) => row(target, control, active.includes(idOf(control))));
    fill(byId("synonyms"), row(target), el("p", { class: "good", role: "status" }, news), rows);
  } catch (error) {
    if (!signal.aborted)
      fill(
        byId("synonyms"),
        problem(error, () => list(target)),
      );
  }
}

const idOf = (control) => control.name.split("/").pop();

function row(target, control, isActive) {
  const terms = control?.synonymsAction.synonyms.join(", ");
  const label = control ? `Synonyms: ${terms}` : "New synonyms";
  const input = el("input", {
    value: terms,
    dir: "auto",
    required: true,
    "aria-label": label,
    placeholder: "Such as: car, automobile",
  });
  const trouble = el("div");
  const attempt = (action) => async (event) => {
    event.preventDefault();
    try {
      const news = await action();
      if (news) list(target, news);
    } catch (error) {
      fill(trouble, problem(error));
    }
  };
  const remove = async () => {
    if (!(await confirmed("Remove these synonyms?", el("bdi", {}, terms), "Remove"))) return "";
    await call(control.name, "", { method: "DELETE" });
    return "Removed.";
  };
  return el(
    "form",
    { onsubmit: attempt(() => save(target, control, input.value)) },
    el(
      "div",
      { class: "row" },
      input,
      el("button", { class: !control && "primary" }, control ? "Save" : "Add"),
      control && el("button", { type: "button", onclick: attempt(remove) }, "Remove"),
    ),
    control && !isActive && el("p", { class: "note" }, "These are switched off. Saving switches them on."),
    trouble,
  );
}

async function save(target, control, text) {
  const synonyms = [...new Set(text.split(",").map((term) => term.trim()))].filter(Boolean);
  if (synonyms.length < 2) throw new Error("Give at least two terms, with commas between them.");
  const json = { synonymsAction: { synonyms } };
  const fresh = {
    json: {
      ...json,
      displayName: [...synonyms[0]].slice(0, 100).join(""),
      solutionType: "SOLUTION_TYPE_SEARCH",
    },
    parameters: { controlId: `synonyms-${Date.now().toString(36)}` },
  };
  const changed = { json, method: "PATCH", parameters: { updateMask: "synonymsAction" } };
  const saved = await (control ? call(control.name, "", changed) : call(target.name, "/controls", fresh));
  const { synonymsControlIds: active = [] } = await call(target.servingConfig, "");
  await call(target.servingConfig, "", {
    method: "PATCH",
    json: { synonymsControlIds: [...new Set([...active, idOf(saved)])] },
    parameters: { updateMask: "synonymsControlIds" },
  });
  return "Saved. Searches use them from now on.";
}
