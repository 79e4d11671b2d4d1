// Adding an agent is three calls: test it, save it, start its first sync.
import { call, fill, Refusal } from "./api.js";
import { clearRefusal, showRefusal, steps } from "./forms.js";

steps.add = async (form, agent, send) => {
  const { detail } = await call("POST /api/servers/probe", agent);
  if (detail) throw new Refusal({ message: detail });
  const saved = await send(agent);
  // It is saved whatever becomes of this, and the form must not offer to save it again.
  await call(`POST /api/servers/${saved.id}/sync?skipHealthCheck=1`).catch(({ message }) => (saved.warnings = [message]));
  return saved;
};

// Choosing a file shows what it would do. Nothing is imported until the form is sent.
const TONES = { new: "tag-good", exists: "tag-plain", invalid: "tag-bad" };
const dialog = document.getElementById("import");
const preview = document.getElementById("preview");

function previewRow({ row, name, agentUrl, role, hasApiKey, readOnly, outcome, error }) {
  const line = preview.querySelector("template").content.firstElementChild.cloneNode(true);
  const texts = [row, name, agentUrl, role, hasApiKey ? "✓" : "—", readOnly ? "✓" : "—", preview.dataset[outcome], error];
  line.querySelectorAll(":empty").forEach((place, index) => (place.textContent = texts[index] ?? ""));
  line.querySelector(".tag").classList.add(TONES[outcome]);
  return line;
}

dialog?.addEventListener("close", () => (preview.hidden = true));
dialog?.addEventListener("change", async ({ target }) => {
  preview.hidden = true;
  clearRefusal(target.form);
  if (!target.files.length) return;
  try {
    const { rows, ignoredColumns } = await call("POST /api/servers/import?dryRun=1", target.files[0]);
    preview.querySelector("tbody").replaceChildren(...rows.map(previewRow));
    const note = preview.querySelector("[data-ignored]");
    note.textContent = fill(note.dataset.ignored, { columns: ignoredColumns.join(", ") });
    note.hidden = !ignoredColumns.length;
    preview.hidden = false;
  } catch ({ message }) {
    showRefusal(target.form, message, target);
  }
});

steps.import = async (form, { file }, send) => {
  const { rows } = await send(file);
  const count = rows.filter(({ outcome }) => outcome === "created").length;
  const warnings = rows.filter(({ error }) => error).map(({ name, error }) => `${name}: ${error}`);
  if (count) await call("POST /api/refresh").catch(({ message }) => warnings.push(message));
  return { count, warnings };
};
