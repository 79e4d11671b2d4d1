// Calls the API as the signed-in user.
import { refresh } from "./live.js";
import { follow } from "./tasks.js";
import { READING_MS, toast } from "./toasts.js";

export class Refusal extends Error {
  constructor(body) {
    super(body.message);
    this.body = body;
  }
}

// `route` is "METHOD /path". `body` is a file, or goes as JSON. `version` is the one that the user saw.
export async function call(route, body, version) {
  const [method, path] = route.split(" ");
  const headers = { "X-CSRFToken": document.getElementById("csrf").content };
  if (version) headers["If-Match"] = `"${version}"`;
  if (body && !(body instanceof Blob)) [body, headers["Content-Type"]] = [JSON.stringify(body), "application/json"];
  let response, answer;
  try {
    response = await fetch(path, { method, headers, body });
    answer = response.status === 204 ? {} : await response.json();
  } catch {
    throw new Refusal({ message: document.getElementById("words").dataset.unreachable });
  }
  if (!response.ok) {
    refresh();
    throw new Refusal(answer);
  }
  if (response.status === 202 && answer.type?.startsWith("runtime.refresh.")) follow(answer);
  return answer;
}

// Replaces each `{name}` with its value.
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "");

// What follows a successful call: `data-done` is said, and then `data-then` is opened or this page is brought up to date.
export async function conclude({ done, then }, answer, values) {
  const warnings = (answer.warnings ?? []).map((text) => ({ text, state: "skipped", milliseconds: READING_MS }));
  const toasts = [...(done ? [{ text: fill(done, { ...values, ...answer }) }] : []), ...warnings];
  if (then) {
    sessionStorage.setItem("toasts", JSON.stringify(toasts));
    return location.assign(fill(then, answer));
  }
  toasts.forEach(toast);
  await refresh();
}

JSON.parse(sessionStorage.getItem("toasts") ?? "[]").forEach(toast);
sessionStorage.removeItem("toasts");
