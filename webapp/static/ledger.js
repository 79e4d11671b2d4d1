// A time that is typed or picked is in the browser's zone, which the URL names so that a link means the same to all.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

addEventListener("formdata", ({ target, formData }) => {
  if (!formData.has("tz")) return;
  const { at } = target.elements;
  if (at.value !== at.defaultValue || !formData.get("tz")) formData.set("tz", zone);
  if (!at.value.trim()) for (const name of ["at", "tz"]) formData.delete(name);
});

// While capturing, so that the zone is in the URL before the list follows it.
addEventListener("input", ({ target }) => {
  if (target.type !== "datetime-local") return;
  if (target.dataset.picks) {
    document.getElementById(target.dataset.picks).value = target.value.replace("T", " ");
    return;
  }
  const url = new URL(location.href);
  url.searchParams.set("tz", zone);
  history.replaceState(null, "", url);
}, true);

addEventListener("click", ({ target }) => target.dataset.picks && target.showPicker());
