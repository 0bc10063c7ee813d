// One subject: what is stored of them, and erasing it.

import { eraseSubject, getBasis, getFrame, getSubject } from "../api/endpoints.js";
import { asProblem } from "../api/problem.js";
import { hasRole } from "../api/session.js";
import { links } from "../routes.js";
import { ask } from "../ui/dialog.js";
import { button, card, el, fill, isolated } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { objectUrl } from "../ui/lifetime.js";
import { pagedList } from "../ui/pages.js";
import { emptyState, loading } from "../ui/states.js";
import { count, moment } from "../ui/wording.js";
import { metadataCard } from "./metadata.js";
import { qualityCard } from "./quality.js";

/**
 * @typedef {import("../api/types.js").Place} Place
 * @typedef {import("../api/types.js").Subject} Subject
 */

const FRAMES_TO_A_PAGE = 24;
/** @type {Record<string, string>} */
const COMPRESSIONS = { karcher: "Karcher mean", svd: "SVD", none: "Uncompressed" };

/**
 * @param {Place} place
 * @param {string} id
 */
export function subjectScreen(place, id) {
  const { caller, gallery, signal } = place;
  return loading(signal, async () => {
    const subject = await getSubject(gallery.name, id, signal);
    const times = `Enrolled ${moment(subject.created_at)} · updated ${moment(subject.updated_at)}`;
    const add = el("a", { class: "button", href: links.enrol(gallery.name, id) }, icon("add"), "Add images");
    const erase = button("Erase subject", () => askToErase(place, subject), { class: "caution" });
    const pictures = hasRole(caller, "admin")
      ? [framesCard(place, subject), basisCard(place, subject)]
      : emptyState("face", "Pictures need an admin key", "This key can enrol and erase, but cannot see stored faces.");
    return [
      el(
        "header",
        "spread",
        el("div", {}, el("h2", "subject-name", isolated(subject.subject)), el("p", "muted", times)),
        el("div", "row", add, erase),
      ),
      el(
        "div",
        "workbench",
        el("div", "stack", qualityCard(subject.quality), metadataCard(place, subject)),
        el("div", "stack", pictures),
      ),
    ];
  });
}

/**
 * @param {Place} place
 * @param {Subject} subject
 */
function framesCard({ gallery, signal }, { subject, image_count }) {
  if (!gallery.recipe.keep_frames) return card("Frames", null, el("p", "muted", "This gallery keeps no frames."));

  /**
   * @param {number} index
   * @param {AbortSignal} shown
   */
  function frame(index, shown) {
    const tile = el("span", "thumbnail");
    getFrame(gallery.name, subject, index, shown).then(
      (picture) => fill(tile, el("img", { src: objectUrl(picture, shown), alt: `Frame ${index + 1}` })),
      (error) => {
        if (shown.aborted) return;
        tile.title = asProblem(error).message;
        fill(tile, icon("warning"), "Failed");
      },
    );
    return tile;
  }

  const indices = [...Array(image_count).keys()];
  const pages = pagedList(indices, { size: FRAMES_TO_A_PAGE, list: "thumbnails frames", signal }, frame);
  return card("Frames", el("span", "muted", count(image_count, "frame")), pages);
}

/**
 * @param {Place} place
 * @param {Subject} subject
 */
function basisCard({ gallery, signal }, { subject, template }) {
  const picture = loading(signal, async () => {
    const src = objectUrl(await getBasis(gallery.name, subject, signal), signal);
    const image = el("img", { src, alt: "The basis, as a row of faces" });
    image.style.setProperty("--faces", String(template.rank));
    return el("div", "basis", image);
  });
  const meaning = "What a probe is compared with. The first face holds every patch's first vector, and so on.";
  const method = el("span", "muted", `${COMPRESSIONS[template.compression]}, rank ${template.rank}`);
  return card("Basis", method, picture, el("p", "muted", meaning));
}

/**
 * @param {Place} place
 * @param {Subject} subject
 */
async function askToErase({ gallery, signal }, { subject, image_count }) {
  const loss = `This erases the template, the metadata and what is kept of ${count(image_count, "image")}.`;
  const erased = await ask(
    {
      title: ["Erase ", isolated(subject), "?"],
      body: el("p", {}, `${loss} It cannot be undone.`),
      confirm: "Erase",
      danger: true,
      action: () => eraseSubject(gallery.name, subject),
    },
    signal,
  );
  if (erased) location.replace(links.subjects(gallery.name));
}
