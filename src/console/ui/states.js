// What stands in for content: waiting, nothing yet, and failure.

import { asProblem } from "../api/problem.js";
import { button, el, fill } from "./dom.js";
import { icon } from "./icons.js";
import { count, sentence } from "./wording.js";

/** @typedef {import("./dom.js").Content} Content */

/** @type {Record<string, string>} */
const TITLES = {
  "bad-name": "That name cannot be used",
  "bad-metadata": "That is not a JSON object",
  forbidden: "This key may not do that",
  "gallery-exists": "A gallery has that name",
  "gallery-not-found": "No such gallery",
  "gallery-unreadable": "This gallery cannot be read",
  "key-exists": "A key has that name",
  "no-camera": "The camera cannot be used",
  "no-detail": "No face can be made out",
  "no-detector": "The server has no face detector",
  "no-embedder": "The server lacks the model that recognises faces",
  "no-liveness-model": "The server lacks the model that tells a face from a picture",
  "no-files": "Nothing to send",
  "no-usable-image": "No image could be used",
  "not-ready": "The server is not ready",
  overloaded: "The server is busy",
  "rate-limited": "Too many requests",
  "request-too-large": "That is too much to send at once",
  "several-folders": "This may be more than one person",
  "subject-damaged": "This person's stored data is damaged",
  "subject-not-found": "No such person",
  "two-people": "One person at a time",
  unauthorized: "That key was not accepted",
  unreachable: "The server cannot be reached",
};

/**
 * In place of the server's details that speak of the API.
 * @type {Record<string, string>}
 */
const DETAILS = {
  "gallery-not-found": "It may have been erased.",
  "subject-not-found": "They may have been renamed, merged or erased.",
  unauthorized: "Check that you copied all of it, and that it has not been revoked.",
};

/**
 * @param {"info" | "warning" | "error"} tone
 * @param {Content} title
 * @param {Content[]} content
 */
export const notice = (tone, title, ...content) =>
  el(
    "div",
    { class: `notice ${tone}`, role: tone === "error" ? "alert" : undefined },
    icon(tone === "info" ? "info" : "warning"),
    el("div", {}, el("strong", {}, title), ...content),
  );

/**
 * @param {unknown} error
 * @param {() => unknown} [retry] Offered only where it could help.
 */
export function problemNotice(error, retry) {
  const { code, message, retryAfter, passing } = asProblem(error);
  return notice(
    "error",
    TITLES[code] ?? "That did not work",
    el("p", {}, sentence(DETAILS[code] ?? message), retryAfter > 0 && ` Wait ${count(retryAfter, "second")}.`),
    passing && retry && button("Try again", retry),
  );
}

/**
 * @param {import("./icons.js").IconName} symbol
 * @param {Content} title
 * @param {Content} advice
 * @param {Content} [action]
 */
export const emptyState = (symbol, title, advice, action) =>
  el("div", "empty", el("span", "emblem", icon(symbol)), el("h2", {}, title), el("p", {}, advice), action);

export const spinner = () => el("div", { class: "spinner", role: "progressbar", "aria-label": "Loading" });

/**
 * A bar for an upload, which turns to `working` once everything is sent.
 * @param {string} working
 * @param {() => void} cancel
 */
export function uploadProgress(working, cancel) {
  const label = el("strong", {}, "Sending…");
  const bar = el("progress", { "aria-label": "Upload", value: 0 });
  return {
    panel: el("div", "card upload", el("div", {}, label, bar), button("Cancel", cancel)),
    /** @param {number} share */
    onProgress(share) {
      bar.value = share;
      if (share < 1) return;
      bar.removeAttribute("value");
      label.textContent = working;
    },
  };
}

/**
 * Fills `slot` with a spinner, and then with what `build` gives or with why it failed.
 * @param {HTMLElement} slot
 * @param {AbortSignal} signal
 * @param {() => Promise<Content>} build
 */
export async function load(slot, signal, build) {
  fill(slot, spinner());
  try {
    const content = await build();
    if (!signal.aborted) fill(slot, content);
  } catch (error) {
    if (signal.aborted) return;
    const retry = () => load(slot, signal, build);
    fill(slot, problemNotice(error, retry));
  }
}

/**
 * An element that loads its own content.
 * @param {AbortSignal} signal
 * @param {() => Promise<Content>} build
 */
export function loading(signal, build) {
  const slot = el("div", "stack");
  load(slot, signal, build);
  return slot;
}
