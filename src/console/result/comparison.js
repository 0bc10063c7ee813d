// The probe beside one candidate: the angle of each patch, and the principal vectors that make it.

import { explain } from "../api/endpoints.js";
import { hasRole } from "../api/session.js";
import { card, el, fill, isolated } from "../ui/dom.js";
import { emptyState, problemNotice, spinner } from "../ui/states.js";

/** @typedef {import("../ui/dom.js").Content} Content */

/**
 * @param {Content} picture
 * @param {Content} title
 * @param {Content} caption
 */
const figure = (picture, title, caption) =>
  el("figure", {}, picture, el("figcaption", {}, el("strong", {}, title), el("span", "muted", caption)));

/**
 * @param {import("../api/types.js").Place} place
 * @param {import("../api/types.js").ImageSet} set
 * @param {ReturnType<typeof import("./patch-map.js").patchMap>} map
 */
export function comparison({ caller, gallery }, set, map) {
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

  return {
    element: card(title, standing, el("div", "comparison", angles, vectors)),
    /**
     * @param {import("../api/types.js").Candidate | undefined} candidate
     * @param {{match: string | null, patches: string | undefined}} search
     * @param {AbortSignal} signal
     */
    show(candidate, { match, patches }, signal) {
      map.showAngles(candidate?.patches);
      fill(title, candidate ? ["Compared with ", isolated(candidate.subject)] : "Patches");
      fill(standing, candidate && candidate.subject !== match && el("span", "tag", "Not a match"));
      fill(legend, candidate ? "Angles: smaller is nearer" : "The probe");
      if (!candidate) {
        fill(vectors, emptyState("face", "Nobody to compare with", "Angles appear when there is a candidate."));
      } else if (hasRole(caller, "admin")) {
        showVectors(candidate.subject, patches, signal);
      } else {
        fill(vectors, emptyState("face", "Pictures need an admin key", "They show the stored face behind each angle."));
      }
    },
  };
}
