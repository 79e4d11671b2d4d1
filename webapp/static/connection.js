// Keeps the page current, and shows whether it is.
import { refreshSoon, showConnection } from "./live.js";
import { watch } from "./stream.js";
import { checkTasks } from "./tasks.js";

// Some things change without an event: a snapshot grows stale, and a running task gets through its targets.
const IDLE_MS = 60_000;
const BUSY_MS = 2000;

function hear(news) {
  if (news !== "changed") showConnection({ stream: news });
  catchUp();
}

function catchUp() {
  refreshSoon();
  checkTasks();
}

// For browsers without shared workers: a stream for each tab, closed while it is hidden.
function watchWhileVisible() {
  if (document.hidden) return addEventListener("visibilitychange", watchWhileVisible, { once: true });
  const visible = new AbortController();
  addEventListener("visibilitychange", () => (visible.abort(), watchWhileVisible()), { once: true });
  watch(hear, visible.signal);
}

export function listen() {
  if (window.SharedWorker) {
    const worker = new SharedWorker(new URL("stream-worker.js", import.meta.url), { type: "module" });
    worker.onerror = watchWhileVisible;
    worker.port.onmessage = new BroadcastChannel("events").onmessage = ({ data }) => hear(data);
  } else {
    watchWhileVisible();
  }
  addEventListener("visibilitychange", catchUp);
  setInterval(refreshSoon, IDLE_MS);
  setInterval(() => (document.querySelector("[aria-busy=true], [data-running]") ? catchUp() : checkTasks()), BUSY_MS);
}
