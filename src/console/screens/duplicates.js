// The other subjects that a face already matched when it was enrolled.

import { links } from "../routes.js";
import { el, isolated } from "../ui/dom.js";
import { notice } from "../ui/states.js";

/**
 * @param {string} gallery
 * @param {import("../api/types.js").Enrolment} enrolment
 */
export function duplicatesNotice(gallery, { duplicates }) {
  if (duplicates.length === 0) return null;
  const names = duplicates.map(({ subject }) => el("a", { href: links.subject(gallery, subject) }, isolated(subject)));
  const advice = el("p", {}, "If they are one person, erase all but one id. A search can name any of them.");
  return notice("warning", "This face already matches another subject", el("div", "row", names), advice);
}
