// Searching, sorting and paging change the URL, and the page follows it without being loaded again.
// `[data-stay]` marks such a link, and `form[data-filter]` a form whose fields are parameters of the URL.
import { refresh } from "./live.js";

const TYPING_MS = 200;
let typing;

async function show(url, remember = "pushState") {
  if (url) history[remember](null, "", url);
  document.body.classList.add("loading");
  await refresh();
}

function filter(field) {
  const url = new URL(location.href);
  const refining = field.type === "search" && url.searchParams.has(field.name);
  url.searchParams.delete("page");
  if (field.value) url.searchParams.set(field.name, field.value);
  else url.searchParams.delete(field.name);
  show(url, refining ? "replaceState" : "pushState");
}

function onInput({ target, isComposing }) {
  if (!target.closest("form[data-filter]") || isComposing) return;
  clearTimeout(typing);
  if (target.type !== "search") return filter(target);
  const { name, value, type } = target;
  typing = setTimeout(filter, TYPING_MS, { name, value, type });
}

addEventListener("input", onInput);
addEventListener("compositionend", onInput);
addEventListener("submit", (event) => event.target.matches("[data-filter]") && event.preventDefault());

addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-stay]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await show(link.href);
  const list = document.getElementById("list");
  if (list?.getBoundingClientRect().top < 0) list.scrollIntoView();
});

addEventListener("popstate", () => {
  if (document.activeElement.closest("form[data-filter]")) document.activeElement.blur();
  show();
});
