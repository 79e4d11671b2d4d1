// Heartbeats and queues change without an event.
import { refreshSoon } from "./live.js";

setInterval(refreshSoon, 3000);
