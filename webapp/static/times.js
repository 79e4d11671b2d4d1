// Writes each <time> in the browser's zone: as a date and time, or with `data-age` as how long ago it was.

const language = document.documentElement.lang;
// Swedish happens to write ISO 8601, which reads the same in every country.
const exact = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });
const zoned = new Intl.DateTimeFormat(language, { dateStyle: "full", timeStyle: "long" });
const relative = new Intl.RelativeTimeFormat(language, { numeric: "always", style: "short" });
const now = new Intl.RelativeTimeFormat(language, { numeric: "auto" }).format(0, "second");
const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60], ["second", 1]];

function age(moment) {
  const seconds = (moment - Date.now()) / 1000;
  if (Math.abs(seconds) < 10) return now;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return relative.format(Math.trunc(seconds / length), unit);
}

export function writeTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    const text = "age" in time.dataset ? age(moment) : exact.format(moment);
    if (time.textContent !== text) time.textContent = text;
    time.title = zoned.format(moment);
  }
}

writeTimes(document);
setInterval(() => document.hidden || writeTimes(document), 5000);
