// Readers as an admin types them. The server reads them, as it does an access map.

import { COLLECTION, call } from "./api.js";
import { confirmed, el, fill, notes } from "./dom.js";

const TYPING_MS = 400;

export const parseReaders = (text) => call(COLLECTION, ":parseReaders", { json: { text } });

/** Shows in `output` how the text of `input` is understood. */
export function showReadersBack(input, output) {
  const show = async (text) => {
    if (input.value !== text) return;
    const content = await parseReaders(text).then(
      ({ readers, warnings }) => [
        el("p", { class: "quiet" }, "Read as ", el("bdi", {}, readers)),
        notes(warnings),
      ],
      (error) => el("p", { class: "quiet problem" }, error.message),
    );
    if (input.value === text) fill(output, content);
  };
  input.addEventListener("input", () => {
    fill(output);
    if (input.value.trim()) setTimeout(show, TYPING_MS, input.value);
  });
}

/** Asks until they can be read. Gives nothing if the admin cancels. */
export async function askForReaders(path, current) {
  // Where a reader must pass several lists, one box cannot say so.
  const value = current === "nobody" || current.includes(" and also ") ? "" : current;
  const input = el("input", {
    value,
    autofocus: true,
    spellcheck: "false",
    placeholder: "everyone, or group:hr; user:u1",
  });
  const output = el("div", { role: "status" });
  showReadersBack(input, output);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.closest("dialog").close(0);
  });
  const content = [el("p", {}, el("bdi", {}, path)), el("label", {}, "Who may read it", input), output];
  while (await confirmed("Change its readers", content, "Save")) {
    try {
      return await parseReaders(input.value);
    } catch (error) {
      fill(output, el("p", { class: "quiet problem" }, error.message));
    }
  }
}
