// One stream for all tabs: a browser allows only six connections to a site.
// Unlike Web Locks, a shared worker and a broadcast channel also exist on plain HTTP.
import { watch } from "./stream.js";

const tabs = new BroadcastChannel("events");
let state;

onconnect = ({ ports: [tab] }) => state && tab.postMessage(state);

watch((news) => {
  if (news !== "changed") state = news;
  tabs.postMessage(news);
});
