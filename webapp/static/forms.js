// `form[data-api]` sends its named fields as JSON, or its `file`; api.js has `data-done` and `data-then`. A refusal appears beside the
// field that it names. The value `version` goes as If-Match. `data-shows` opens a dialog with the answer as its values.
import { call, conclude, fill } from "./api.js";
import { refreshSoon } from "./live.js";

// A page's own way to send a form, by the id of its dialog: async (form, body, send) => the answer.
export const steps = {};
const opened = new WeakMap();

export function openDialog(dialog, values) {
  const form = dialog.querySelector("form");
  form.reset();
  clearRefusal(form);
  opened.set(form, values);
  for (const element of form.querySelectorAll("[data-text]")) element.textContent = fill(element.dataset.text, values);
  for (const field of form.elements) {
    const value = values[field.name];
    const isOffered = !field.options || [...field.options].some((option) => option.value === String(value ?? ""));
    if (value === undefined || !isOffered) continue;
    if (field.type === "checkbox") field.checked = Array.isArray(value) ? value.includes(field.value) : value;
    else field.value = Array.isArray(value) ? value.join("\n") : (value ?? "");
  }
  showWhatApplies(form);
  dialog.showModal();
}

function showWhatApplies(form) {
  for (const element of form.querySelectorAll("[data-when]")) {
    const [name, allowed] = element.dataset.when.split("=");
    const value = form.querySelector(`[name="${name}"]:enabled`)?.value ?? opened.get(form)?.[name];
    element.hidden = !allowed.split(",").includes(String(value));
    for (const field of element.querySelectorAll("input, select, textarea")) field.disabled = !!field.closest("[data-when][hidden]");
  }
}

// A blank number is null. `data-list` makes a list of the lines, and `data-blank="null"` or `"omit"` says what blank means.
function read(form) {
  const body = {};
  for (const field of form.querySelectorAll("[name]:enabled")) {
    const { name, type, value, checked, dataset } = field;
    if (type === "checkbox" && field.hasAttribute("value")) (body[name] ??= []).push(...(checked ? [value] : []));
    else if (type === "checkbox") body[name] = checked;
    else if (type === "file") body[name] = field.files[0];
    else if ("list" in dataset) body[name] = value.split(/[\s,;，；]+/).filter(Boolean);
    else if (value === "" && dataset.blank === "omit") continue;
    else if (value === "" && (type === "number" || dataset.blank === "null")) body[name] = null;
    else body[name] = type === "number" || "number" in dataset ? Number(value) : value;
  }
  return body;
}

export function clearRefusal(form) {
  for (const place of form.querySelectorAll(".refusal")) place.textContent = "";
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
  form.querySelector("[data-problem]").hidden = true;
}

export function showRefusal(form, message, field) {
  const place = field?.closest(".field")?.querySelector(".refusal");
  if (!place) return Object.assign(form.querySelector("[data-problem]"), { textContent: message, hidden: false });
  place.textContent = message;
  field.ariaInvalid = "true";
  field.closest("details")?.setAttribute("open", "");
  field.focus();
}

async function submit(form) {
  const values = opened.get(form) ?? {};
  const guard = form.querySelector("[data-must-equal]");
  const loosely = (text) => text.trim().toLowerCase();
  if (guard && loosely(guard.value) !== loosely(values[guard.dataset.mustEqual])) {
    return showRefusal(form, guard.dataset.mismatch, guard);
  }
  const send = (body) => call(fill(form.dataset.api, values), body, values.version);
  const step = steps[form.closest("[id]").id] ?? ((_, body) => send(body.file ?? (Object.keys(body).length ? body : undefined)));
  try {
    const answer = await step(form, read(form), send);
    form.closest("dialog")?.close();
    for (const secret of form.querySelectorAll("[type=password]")) secret.value = "";
    if (form.dataset.shows) openDialog(document.getElementById(form.dataset.shows), answer);
    conclude(form.dataset, answer, values);
  } catch (refusal) {
    const { field = "" } = refusal.body ?? {};
    // The dialog may have been closed while the server was at work.
    if (form.closest("dialog:not([open])")) form.closest("dialog").showModal();
    showRefusal(form, refusal.message, form.querySelector(`[name="${CSS.escape(field.split(".")[0])}"]:enabled`));
  }
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  const button = form.querySelector("button:not([type])");
  if (button.ariaBusy === "true") return;
  clearRefusal(form);
  button.ariaBusy = "true";
  await submit(form);
  button.ariaBusy = null;
});

addEventListener("change", ({ target }) => target.form?.dataset.api && showWhatApplies(target.form));
addEventListener("click", ({ target }) => target.closest("[data-close]")?.closest("dialog").close());
// Dialogs are not patched while one is open, so their choices may be behind.
addEventListener("close", refreshSoon, { capture: true });
