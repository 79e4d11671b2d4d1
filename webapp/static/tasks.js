// Toasts for the refreshes that were started in this tab, and so for no scheduled run and no replayed event.
// They are kept in the tab's storage, to go on when another page is opened.
import { dismiss, READING_MS, toast } from "./toasts.js";

// By task: the last state that each of its toasts was shown in.
const followed = JSON.parse(sessionStorage.getItem("tasks") ?? "{}");
const running = new Set();
let checking = false;
let again = false;

const save = () => sessionStorage.setItem("tasks", JSON.stringify(followed));

export function follow(task) {
  followed[task.id] = {};
  save();
  checkTasks();
}

export async function checkTasks() {
  again = true;
  if (checking) return;
  checking = true;
  while (again) {
    again = false;
    // A check that fails is made again at the next event or tick.
    await Promise.allSettled(Object.keys(followed).map(check));
  }
  checking = false;
}

async function check(id) {
  const response = await fetch(`/tasks/${id}/toasts`, { redirect: "manual" });
  if (response.status === 404) return forget(id);
  const { toasts, finished, link } = await response.json();
  for (const { key, state, text } of toasts) {
    const news = state === "running" ? !running.has(key) : followed[id][key] !== state;
    if (state === "running") running.add(key);
    followed[id][key] = state;
    const isVerdict = state === "failed" && finished && key === toasts.at(-1).key;
    if (news) toast({ key, state, text, ...(isVerdict && { link, milliseconds: READING_MS }) });
  }
  if (finished) delete followed[id];
  save();
}

function forget(id) {
  Object.keys(followed[id]).forEach(dismiss);
  delete followed[id];
  save();
}
