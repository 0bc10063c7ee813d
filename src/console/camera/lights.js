// The screen as a lamp: one white region at a time, and a frame for each.

import { el, fill, placed } from "../ui/dom.js";

/** @typedef {import("../api/types.js").Box} Light A region of the viewport, in percent. */

/** Well under the three flashes a second that can bring on a seizure, and time for the camera to catch up. */
export const HOLD_MS = 600;

/**
 * The four halves.
 * @type {Light[]}
 */
export const PROBE_LIGHTS = [
  [0, 0, 50, 100],
  [0, 0, 100, 50],
  [50, 0, 50, 100],
  [0, 50, 100, 50],
];

/**
 * The sides and the corners, going round, and then the halves.
 * @type {Light[]}
 */
export const ENROLMENT_LIGHTS = [
  [0, 0, 25, 100],
  [0, 0, 50, 50],
  [0, 0, 100, 25],
  [50, 0, 50, 50],
  [75, 0, 25, 100],
  [50, 50, 50, 50],
  [0, 75, 100, 25],
  [0, 50, 50, 50],
  ...PROBE_LIGHTS,
];

/**
 * @template Frame
 * @param {HTMLElement} stage
 * @param {Light[]} lights
 * @param {() => Frame} takeFrame
 * @param {AbortSignal} signal
 */
export async function flash(stage, lights, takeFrame, signal) {
  const frames = [];
  for (const light of lights) {
    const caption = el("p", {}, `Hold still · ${frames.length + 1} of ${lights.length} · Esc or a tap cancels`);
    fill(stage, placed(el("div", "light"), light, [100, 100]), caption);
    // The hold counts from the paint, so a busy page cannot shorten it.
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve, HOLD_MS));
    signal.throwIfAborted();
    frames.push(takeFrame());
  }
  return frames;
}
