// Everything on show belongs to an AbortSignal, which ends its requests and frees its pictures.

/**
 * Gives signals of which only the newest is live, so that a slow reply can never overwrite a later one.
 * @param {AbortSignal} [parent] Ends them all.
 * @returns {() => AbortSignal}
 */
export function succession(parent) {
  let current = new AbortController();
  parent?.addEventListener("abort", () => current.abort());
  return () => {
    current.abort();
    current = new AbortController();
    if (parent?.aborted) current.abort();
    return current.signal;
  };
}

/**
 * Runs `end` when the signal aborts, or now if it has.
 * @param {AbortSignal} signal
 * @param {() => void} end
 */
export function atEnd(signal, end) {
  if (signal.aborted) end();
  else signal.addEventListener("abort", end);
}

/**
 * @param {Blob} blob
 * @param {AbortSignal} signal
 */
export function objectUrl(blob, signal) {
  const url = URL.createObjectURL(blob);
  atEnd(signal, () => URL.revokeObjectURL(url));
  return url;
}

/**
 * Runs `step` again and again, with a pause between, until the signal aborts. It rests while the tab is hidden.
 * @param {AbortSignal} signal
 * @param {number} pause In milliseconds.
 * @param {() => Promise<void>} step
 */
export async function repeat(signal, pause, step) {
  while (!signal.aborted) {
    if (!document.hidden) await step();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
