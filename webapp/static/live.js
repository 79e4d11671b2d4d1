// Fetches this page again, and patches its `[data-live]` parts.
import { patch } from "./patch.js";
import { writeTimes } from "./times.js";

const SHORTEST_PAUSE_MS = 500;
const connection = { stream: "connecting", page: "live" };
let current = null;
let wanted = false;
let pausing = false;

export function showConnection(change) {
  const { stream, page } = Object.assign(connection, change);
  document.getElementById("connection").dataset.state = page === "live" ? stream : page;
}

// A later call replaces an earlier one, so an old answer never lands on a new one.
export async function refresh() {
  current?.abort();
  const { signal } = (current = new AbortController());
  try {
    const response = await fetch(location.href, { signal, redirect: "manual" });
    if (response.type === "opaqueredirect") return signedOut();
    if (response.status >= 500) return showConnection({ page: "lost" });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    writeTimes(fresh);
    for (const part of document.querySelectorAll("[data-live]")) {
      const replacement = fresh.getElementById(part.id);
      const isInUse = part.querySelector("dialog[open], dialog [aria-busy=true]");
      if (replacement && !isInUse) patch(part, replacement);
    }
    showConnection({ page: "live" });
  } catch {
    if (!signal.aborted) showConnection({ page: "lost" });
  } finally {
    if (!signal.aborted) document.body.classList.remove("loading");
  }
}

// Any number of calls make one fetch now and one after a pause, which grows when the server is slow.
export async function refreshSoon() {
  wanted = true;
  if (pausing) return;
  pausing = true;
  while ((wanted || connection.page === "lost") && !document.hidden) {
    wanted = false;
    const began = performance.now();
    if (document.body.classList.contains("loading")) wanted = true;
    else await refresh();
    const pause = connection.page === "lost" ? 3000 : Math.min(4 * (performance.now() - began), 5000);
    await new Promise((resolve) => setTimeout(resolve, Math.max(SHORTEST_PAUSE_MS, pause)));
  }
  pausing = false;
}

// What was typed into an open form is worth more than a quick way to the sign-in page.
function signedOut() {
  if (document.querySelector("dialog[open]")) showConnection({ page: "signed-out" });
  else location.reload();
}
