// Reads the event stream for as long as `signal` allows, and reports "live", "changed" and "lost".
// Pages only need to know that something changed, so events are not parsed.

// The server sends a keep-alive every 10 s. Longer silence is a connection that died without a word.
const SILENCE_MS = 25_000;

export async function watch(report, signal) {
  for (let failures = 0; !signal?.aborted; failures++) {
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    let timer = setTimeout(abort, SILENCE_MS);
    signal?.addEventListener("abort", abort);
    try {
      const response = await fetch("/api/events", { signal: attempt.signal, cache: "no-store" });
      if (response.ok) {
        failures = 0;
        report("live");
        const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
        for (let chunk; !(chunk = await reader.read()).done; ) {
          clearTimeout(timer);
          timer = setTimeout(abort, SILENCE_MS);
          if (chunk.value !== ": keep-alive\n\n") report("changed");
        }
      }
    } catch {
      // However it ended, the remedy is to connect again.
    }
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    if (!signal?.aborted) report("lost");
    await new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** failures, 5000)));
  }
}
