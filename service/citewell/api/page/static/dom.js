// Builds elements. A string is only ever appended as text, so no document can become markup.

export const byId = (id) => document.getElementById(id);

/** Attributes that start with "on" are listeners. What is false, null or undefined is left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Anything but a web address, such as javascript: or file:, gives null. */
export function webUrl(text) {
  try {
    const url = new URL(text);
    return ["http:", "https:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

export const announce = (text) => fill(byId("announcer"), text);

export const number = (count) => Number(count ?? 0).toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

export const dotted = (parts) =>
  parts.filter(Boolean).map((part, at) => [at > 0 && " · ", el("bdi", {}, part)]);

/** The names and values of the fields that are short enough to be read at a glance. */
export function shortFields(fields = {}, title) {
  const isPlain = (value) => [value].flat().every((own) => typeof own !== "object");
  return Object.entries(fields)
    .filter(([, value]) => isPlain(value))
    .map(([name, value]) => [name, [value].flat().join(", ")])
    .filter(([, value]) => value && value !== title && value.length <= 80)
    .sort(([a], [b]) => a.localeCompare(b));
}

export const notes = (texts) => texts.map((text) => el("p", { class: "note" }, text));

export const skeleton = (lines) =>
  el(
    "div",
    { class: "skeleton", "aria-hidden": "true" },
    Array.from({ length: lines }, () => el("span")),
  );

export function problem(error, retry) {
  const again =
    retry &&
    !["INVALID_ARGUMENT", "NOT_FOUND"].includes(error.status) &&
    el("button", { class: "link", onclick: retry }, "Try again");
  return el("p", { class: "problem", role: "alert" }, error.message, " ", again);
}

/** Asks in a dialog. Resolves to the index of the chosen action, or to -1 for Cancel or Escape. */
export function choose(question, content, actions) {
  const button = (text, at) =>
    el("button", { class: at === 0 && "primary", autofocus: at < 0, onclick: () => dialog.close(at) }, text);
  const dialog = el(
    "dialog",
    { class: "card", "aria-labelledby": "dialog-question" },
    el("h2", { id: "dialog-question" }, question),
    el("div", {}, content),
    el("div", { class: "row" }, button("Cancel", -1), actions.map(button).reverse()),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(Number(dialog.returnValue || -1));
    }),
  );
}

export const confirmed = async (question, content, action) =>
  (await choose(question, content, [action])) === 0;
