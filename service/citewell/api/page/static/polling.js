// Keeps a view current without disturbing whoever reads it.

import { byId, fill } from "./dom.js";

const PAUSE_MS = 2000;
const drawn = new Map();

/** Runs `look` again and again until the signal aborts. It rests longer if that is slow, and in a hidden tab. */
export async function poll(signal, look) {
  while (!signal.aborted) {
    const began = performance.now();
    try {
      if (!document.hidden) await look();
    } catch (error) {
      if (!signal.aborted && !("status" in error)) throw error; // The server may be back by the next look.
    }
    await new Promise((resolve) => setTimeout(resolve, Math.max(PAUSE_MS, 4 * (performance.now() - began))));
  }
}

/** Only if `data` changed, and with the same lists open and the same control in focus. */
export function redraw(id, data, content) {
  if (drawn.get(id) === JSON.stringify(data)) return;
  drawn.set(id, JSON.stringify(data));
  const [box, focused] = [byId(id), document.activeElement];
  const open = [...box.querySelectorAll("details[open]")].map((list) => list.id);
  const fallback = box.contains(focused) && (focused.closest("details")?.firstChild.id ?? "none");
  fill(box, content());
  for (const list of open) byId(list)?.setAttribute("open", "");
  if (fallback) (byId(focused.id) ?? byId(fallback))?.focus({ preventScroll: true });
}
