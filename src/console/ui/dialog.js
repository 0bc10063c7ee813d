// Modal dialogs.

import { button, el, fill, form } from "./dom.js";
import { atEnd } from "./lifetime.js";
import { problemNotice } from "./states.js";

/**
 * Shows a dialog until it is closed or its screen is left, and gives a signal that aborts then.
 * @param {HTMLDialogElement} dialog
 * @param {AbortSignal} signal
 */
export function showModal(dialog, signal) {
  const shown = new AbortController();
  // `close` is reported a frame after Escape, which is too late for a camera.
  for (const type of ["cancel", "close"]) dialog.addEventListener(type, () => shown.abort());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  atEnd(signal, () => dialog.close());
  return shown.signal;
}

/**
 * @typedef {object} Question
 * @property {import("./dom.js").Content} title
 * @property {import("./dom.js").Content} body
 * @property {string} confirm The label of the button that goes ahead.
 * @property {boolean} [danger]
 * @property {(signal: AbortSignal) => Promise<unknown>} [action] Runs on confirmation. If it fails, the dialog stays.
 */

/**
 * Cancel comes before the confirming button, so it has the focus unless there is a field.
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} Whether the user went ahead.
 */
export function ask({ title, body, confirm, danger, action }, signal) {
  const failure = el("div");
  const cancel = button("Cancel", () => dialog.close());
  const proceed = el("button", `button ${danger ? "danger" : "primary"}`, confirm);
  const heading = el("h2", { id: "dialog-title" }, title);
  const dialog = el(
    "dialog",
    { class: "question", "aria-labelledby": heading.id },
    form(submit, heading, body, failure, el("div", "row end", cancel, proceed)),
  );
  const shown = showModal(dialog, signal);
  let wentAhead = Promise.resolve(false);

  async function goAhead() {
    fill(failure);
    proceed.disabled = true;
    try {
      await action?.(shown);
      dialog.close();
      return true;
    } catch (error) {
      if (!shown.aborted) fill(failure, problemNotice(error));
      proceed.disabled = false;
      return false;
    }
  }

  function submit() {
    wentAhead = goAhead();
  }

  // Closing the dialog cannot call back an erasure that is under way, so the answer waits for it.
  return new Promise((resolve) => {
    dialog.addEventListener("close", async () => resolve((await wentAhead) && !signal.aborted));
  });
}
