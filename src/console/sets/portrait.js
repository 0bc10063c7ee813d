// A person's stored picture.

import { getImage } from "../api/endpoints.js";
import { asProblem } from "../api/problem.js";
import { hasRole } from "../api/session.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { objectUrl } from "../ui/lifetime.js";

/** @param {import("../api/types.js").Place} place */
export const seesPictures = ({ caller, gallery }) => hasRole(caller, "admin") && gallery.recipe.keep_frames;

/**
 * An outline stands in where the key may not see pictures, or the gallery keeps none.
 * @param {import("../api/types.js").Place} place
 * @param {string} subject
 * @param {AbortSignal} signal
 * @param {string} [image] The person's first, if none is named.
 */
export function portrait(place, subject, signal, image) {
  const tile = el("span", "thumbnail portrait", icon("person"));
  if (seesPictures(place)) {
    getImage(place.gallery.name, subject, image, signal).then(
      (picture) => fill(tile, el("img", { src: objectUrl(picture, signal), alt: "" })),
      (error) => {
        if (signal.aborted) return;
        tile.title = asProblem(error).message;
        fill(tile, icon("warning"));
      },
    );
  }
  return tile;
}
