// The answer, and the candidates behind it.

import { hasRole } from "../api/session.js";
import { links } from "../routes.js";
import { banner } from "../ui/banner.js";
import { el, facts, isolated } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { confidence, degrees } from "../ui/wording.js";
import { refusal } from "./liveness.js";

/**
 * @typedef {import("../api/types.js").Candidate} Candidate
 * @typedef {import("../api/types.js").Identification} Identification
 */

/**
 * @param {import("../api/types.js").Place} place
 * @param {Identification} reply
 */
export function verdict({ caller, gallery }, { match, candidates, liveness }) {
  if (liveness?.refused) return banner(false, "No match", refusal(liveness));
  const matched = candidates.find(({ subject }) => subject === match);
  const bar = `${Number((100 * (1 - gallery.recipe.false_match_rate.identify)).toPrecision(10))}%`;
  if (!matched) {
    const reason = candidates[0]
      ? [
          "The likeliest subject, ",
          isolated(candidates[0].subject),
          `, is not a match: that needs a confidence of ${bar}.`,
        ]
      : "Nobody enrolled in this gallery is near enough.";
    return banner(false, "No match", reason);
  }
  const reason = `The confidence is ${confidence(matched.confidence)}, and a match needs ${bar}.`;
  const href = links.subject(gallery.name, matched.subject);
  const link = hasRole(caller, "enrol") && el("a", { class: "button", href }, "Open subject");
  return banner(true, ["Match: ", isolated(matched.subject)], reason, link, metadataFacts(matched.metadata));
}

/** @param {import("../api/types.js").Metadata} metadata */
function metadataFacts(metadata) {
  const entries = Object.entries(metadata);
  /** @param {unknown} value */
  const text = (value) => isolated(typeof value === "string" ? value : JSON.stringify(value));
  return entries.length > 0 && facts(entries.map(([name, value]) => [name, text(value)]));
}

/**
 * @param {Candidate} candidate
 * @returns {[string, string][]}
 */
const featureAngles = ({ features }) =>
  Object.entries(features).map(([name, { angle }]) => [name === "patches" ? "Patches" : "Embedding", degrees(angle)]);

/**
 * @param {Identification} reply
 * @param {Candidate | undefined} chosen
 * @param {(candidate: Candidate) => void} choose
 */
export function candidateList({ match, candidates }, chosen, choose) {
  /** @param {Candidate} candidate */
  const option = (candidate) =>
    el(
      "label",
      "candidate option",
      el("input", {
        type: "radio",
        name: "candidate",
        checked: candidate === chosen,
        onchange: () => choose(candidate),
      }),
      el("strong", { title: candidate.subject }, isolated(candidate.subject)),
      candidate.subject === match ? el("span", "tag used", icon("check"), "Match") : el("span", "tag", "Not a match"),
      facts([...featureAngles(candidate), ["Confidence", confidence(candidate.confidence).replace("over ", ">")]]),
    );
  const options = candidates.map(option);
  return (
    options.length > 0 && el("div", { class: "candidates", role: "radiogroup", "aria-label": "Candidates" }, options)
  );
}
