// A toast is `running` until it changes, in place, to `completed`, `failed` or `skipped`.

const SHOWN_MS = 3000;
// Long enough to read a reason.
export const READING_MS = 12_000;

const shelf = document.getElementById("toasts");
const shown = new Map();

export function toast({ text, state = "completed", key = Symbol(), link, milliseconds = SHOWN_MS }) {
  const note = shown.get(key) ?? add(key);
  note.dataset.state = state;
  note.querySelector("span").textContent = text;
  Object.assign(note.querySelector("a"), { href: link ?? "", hidden: !link });
  clearTimeout(note.timer);
  const leave = () => (note.matches(":hover, :focus-within") ? (note.timer = setTimeout(leave, 1000)) : dismiss(key));
  if (state !== "running") note.timer = setTimeout(leave, milliseconds);
}

export function dismiss(key) {
  clearTimeout(shown.get(key)?.timer);
  shown.get(key)?.remove();
  shown.delete(key);
}

function add(key) {
  const note = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  note.querySelector("button").onclick = () => dismiss(key);
  shown.set(key, note);
  shelf.append(note);
  // Shown afresh, the shelf comes above any dialog that has opened since.
  shelf.togglePopover(false);
  shelf.togglePopover(true);
  return note;
}
