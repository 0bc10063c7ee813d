// The camera's picture, with a name on each face. The screen never flashes here.

import { recognize } from "../api/endpoints.js";
import { frameFile, startCamera, takeFrame } from "../camera/device.js";
import { nameTag } from "../result/name-tags.js";
import { button, el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { repeat, succession } from "../ui/lifetime.js";
import { emptyState, load, problemNotice } from "../ui/states.js";

const PAUSE_MS = 300;
/** Each search has this many of the latest frames, so one bad frame does not make a name blink. */
const FRAMES = 3;

/** @param {import("../api/types.js").Place} place */
export function liveScreen({ gallery, signal }) {
  const nextSitting = succession(signal);
  const view = el("div", "stack");

  function stop() {
    nextSitting();
    const advice = "Faces are named as they appear. Each look is a search, and is kept in the audit trail.";
    fill(
      view,
      emptyState(
        "camera",
        "Who is at the camera?",
        advice,
        button([icon("camera"), "Start"], start, { class: "primary" }),
      ),
    );
  }

  function start() {
    const running = nextSitting();
    load(view, running, async () => {
      const video = el("video", { playsinline: true, "aria-label": "The camera's picture" });
      const [tags, trouble] = [el("div"), el("div")];
      await startCamera(video, running);
      follow(gallery.name, video, { tags, trouble }, running);
      return [el("div", "row", button("Stop", stop)), trouble, el("div", "scene mirrored", video, tags)];
    });
  }

  stop();
  return view;
}

/**
 * @param {string} gallery
 * @param {HTMLVideoElement} video
 * @param {{tags: HTMLElement, trouble: HTMLElement}} slots
 * @param {AbortSignal} signal
 */
function follow(gallery, video, { tags, trouble }, signal) {
  /** @type {File[]} */
  let frames = [];
  repeat(signal, PAUSE_MS, async () => {
    const size = [video.videoWidth, video.videoHeight];
    try {
      frames = [...frames, await frameFile(takeFrame(video, [0, 0, size[0], size[1]]), 0)].slice(-FRAMES);
      const { people } = await recognize(gallery, frames, signal);
      const present = people.flatMap((person) => {
        const { image, box } = person.faces[person.faces.length - 1];
        // The picture is shown as in a mirror, and the names are not.
        return image < frames.length - 2
          ? []
          : nameTag(person, [size[0] - box[0] - box[2], box[1], box[2], box[3]], size);
      });
      fill(tags, present);
      fill(trouble);
    } catch (error) {
      frames = [];
      fill(tags);
      if (!signal.aborted && !trouble.firstChild) fill(trouble, problemNotice(error));
    }
  });
}
