// Buttons. `data-api="POST /path"` calls the API, with `data-values` as the body; api.js has `data-done` and `data-then`.
// `data-opens="id"` opens that dialog, filled with `data-values`.
import { call, conclude } from "./api.js";
import { openDialog } from "./forms.js";
import { READING_MS, toast } from "./toasts.js";

addEventListener("click", async ({ target }) => {
  const button = target.closest("button[data-api], button[data-opens]");
  if (!button || button.ariaBusy === "true") return;
  const { api, opens, values: json, ...following } = button.dataset;
  const values = json && JSON.parse(json);
  if (opens) return openDialog(document.getElementById(opens), values ?? {});
  button.ariaBusy = "true";
  try {
    const answer = await call(api, values);
    // A connection test that fails is still answered with 200. `data-failed` is for those who may not see why.
    const problem = answer.detail || (answer.code && following.failed);
    if (problem) toast({ text: problem, state: "failed", milliseconds: READING_MS });
    await conclude(problem ? {} : following, answer, values);
  } catch (refusal) {
    toast({ text: refusal.message, state: "failed", milliseconds: READING_MS });
    button.ariaBusy = null;
  }
  // Elsewhere the patch has said whether it is still busy.
  if (!button.closest("[data-live]")) button.ariaBusy = null;
});

// A link to `#add` opens the page with its form for adding.
if (location.hash === "#add" && document.getElementById("add")) {
  history.replaceState(null, "", location.pathname);
  openDialog(document.getElementById("add"), {});
}
