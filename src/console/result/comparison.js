// The probe beside one candidate: their faces and, under Details, the angles and the principal vectors that make them.

import { explain, sourceOf } from "../api/endpoints.js";
import { hasRole } from "../api/session.js";
import { portrait, seesPictures } from "../sets/portrait.js";
import { thumbnail } from "../sets/thumbnail.js";
import { details } from "../ui/details.js";
import { card, el, facts, fill, isolated } from "../ui/dom.js";
import { emptyState, problemNotice, spinner } from "../ui/states.js";
import { degrees } from "../ui/wording.js";

/** @typedef {import("../ui/dom.js").Content} Content */

/**
 * @param {Content} picture
 * @param {Content} title
 * @param {Content} caption
 */
const figure = (picture, title, caption) =>
  el("figure", {}, picture, el("figcaption", {}, el("strong", {}, title), el("span", "muted", caption)));

/**
 * @param {import("../api/types.js").Candidate} candidate
 * @returns {[string, string][]}
 */
const featureAngles = ({ features }) =>
  Object.entries(features).map(([name, { angle }]) => [name === "patches" ? "Patches" : "Embedding", degrees(angle)]);

/**
 * @param {import("../api/types.js").Place} place
 * @param {import("../api/types.js").ImageSet} set
 * @param {import("../api/types.js").ImageOutcome[]} images
 * @param {ReturnType<typeof import("./patch-map.js").patchMap>} map
 */
export function comparison(place, set, images, map) {
  const { caller, gallery } = place;
  const [faces, features] = [el("div", "side-by-side"), el("div")];
  const title = el("span");
  const standing = el("span");
  const vectors = el("div", "vectors");
  const legend = el("span");
  const angles = figure(map.element, legend, "Click a patch to leave it out.");

  /**
   * @param {string} subject
   * @param {string | undefined} patches
   * @param {AbortSignal} signal
   */
  async function showVectors(subject, patches, signal) {
    const [ofProbe, ofSubject] = [0, 1].map(() => el("div", "face", spinner()));
    fill(
      vectors,
      figure(ofProbe, "The probe's principal vectors", "The nearest blend of its images."),
      figure(ofSubject, [isolated(subject), "'s principal vectors"], "The nearest blend of the enrolment."),
    );
    try {
      const { patches: pairs } = await explain(gallery.name, subject, set, patches, signal);
      /**
       * Each picture is transparent outside its patch, so they stack into a face.
       * @param {"probe" | "subject"} side
       */
      const layers = (side) =>
        pairs.map((pair) =>
          el("img", { src: `data:image/png;base64,${pair[side]}`, alt: `${pair.patch} of the ${side}` }),
        );
      fill(ofProbe, layers("probe"));
      fill(ofSubject, layers("subject"));
    } catch (error) {
      const retry = () => showVectors(subject, patches, signal);
      if (!signal.aborted) fill(vectors, problemNotice(error, retry));
    }
  }

  /** @type {(() => void) | undefined} */
  let whenOpen;
  function catchUp() {
    whenOpen?.();
    whenOpen = undefined;
  }
  const method = details([features, el("div", "comparison", angles, vectors)], catchUp);

  return {
    element: card(title, standing, faces, method),
    /**
     * @param {import("../api/types.js").Candidate | undefined} candidate
     * @param {{match: string | null, patches: string | undefined}} search
     * @param {AbortSignal} signal
     */
    show(candidate, { match, patches }, signal) {
      map.showAngles(candidate?.patches);
      const given = thumbnail(sourceOf(set, images.find(({ status }) => status === "used") ?? images[0]), signal);
      const stored = candidate && seesPictures(place) && portrait(place, candidate.subject, signal);
      fill(
        faces,
        figure(given, "This photo", null),
        stored && figure(stored, "Enrolled photo", isolated(candidate.subject)),
      );
      fill(features, candidate && facts(featureAngles(candidate)));
      whenOpen = undefined;
      fill(title, candidate ? ["Compared with ", isolated(candidate.subject)] : "This search");
      fill(standing, candidate && candidate.subject !== match && el("span", "tag", "Not a match"));
      fill(legend, candidate ? "Angles: smaller is nearer" : "The probe");
      if (!candidate) {
        fill(vectors, emptyState("face", "Nobody to compare with", "Angles appear when there is a candidate."));
      } else if (hasRole(caller, "admin")) {
        whenOpen = () => showVectors(candidate.subject, patches, signal);
        if (method.open) catchUp();
      } else {
        fill(vectors, emptyState("face", "Pictures need an admin key", "They show the stored face behind each angle."));
      }
    },
  };
}
