// Why a face was refused for not being live, in words.

/** @type {Record<string, string>} */
const REASONS = {
  grey: "This gallery needs a live face, and a grey or infrared image cannot show that.",
  cropped: "This gallery needs a live face, and the image shows too little around the face to tell.",
  unclear: "This gallery needs a live face, and it is unclear whether this is one.",
};

/** @param {import("../api/types.js").Liveness} liveness */
export const refusal = ({ reason }) => REASONS[reason ?? ""] ?? "This looks like a picture of a face, not a live one.";

/** @param {import("../api/types.js").Person} person */
export function nameOf({ match, liveness }) {
  if (!liveness.refused) return match ?? "Not known";
  return liveness.verdict === "fake" ? "A picture" : "Not seen to be live";
}
