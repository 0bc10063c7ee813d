// How good a subject's set is, and what to capture next.

import { card, el, facts } from "../ui/dom.js";

/** @param {import("../api/types.js").Quality} quality */
export const lightVariation = (quality) => `${quality.light_variation.toFixed(1)}°`;

/** @param {import("../api/types.js").Quality} quality */
export const qualityCard = (quality) =>
  card(
    "Quality",
    null,
    facts([
      ["Images", quality.images.toLocaleString("en")],
      ["Light variation", lightVariation(quality)],
      ["Registration error", `${(100 * quality.registration_error).toFixed(1)}%`],
      ["Covered patches", quality.covered.join(", ") || "None"],
    ]),
    el("p", "advice", quality.advice),
  );
