// Enrols one person, or hands a folder of several to `enrolFolders`.

import { enrol, findSubject, listSubjects } from "../api/endpoints.js";
import { asProblem } from "../api/problem.js";
import { hasRole } from "../api/session.js";
import { ENROLMENT_LIGHTS } from "../camera/lights.js";
import { links } from "../routes.js";
import { oneEach } from "../sets/files.js";
import { outcomes, setFailure } from "../sets/outcomes.js";
import { dropZone, sampleTiles } from "../sets/source.js";
import { thumbnail } from "../sets/thumbnail.js";
import { takeVisitor } from "../sets/visitor.js";
import { banner } from "../ui/banner.js";
import { ask } from "../ui/dialog.js";
import { button, card, el, field, fill, form, isolated } from "../ui/dom.js";
import { succession } from "../ui/lifetime.js";
import { pagedList } from "../ui/pages.js";
import { emptyState, load, notice, uploadProgress } from "../ui/states.js";
import { count } from "../ui/wording.js";
import { duplicatesNotice } from "./duplicates.js";
import { enrolFolders } from "./enrol-folders.js";
import { qualityAdvice } from "./quality.js";

/**
 * @typedef {import("../api/types.js").ImageSet} ImageSet
 * @typedef {import("../api/types.js").Place} Place
 */

/**
 * @param {Place} place
 * @param {string} [subject] Whom the user came to add images to.
 */
export function enrolScreen(place, subject) {
  const nextSet = succession(place.signal);
  const work = el("section", { class: "stack", "aria-label": "Enrolment" });

  function clear() {
    nextSet();
    const { embedding, rank } = place.gallery.recipe;
    const advice = embedding
      ? "One clear photo of the person is enough. More, in other light and poses, make it surer."
      : `Give ${2 * rank} or more images of one person, with the head still and a new light for each.`;
    const several = " To enrol many, give a folder that has a photo or a folder for each, under their name.";
    const title = subject ? ["Add photos to ", isolated(subject)] : "Enrol a person";
    fill(work, emptyState("person", title, [advice, !subject && several]));
  }

  /**
   * @param {import("../sets/source.js").Gather} gather
   * @param {boolean} [isSample]
   */
  async function take(gather, isSample = false) {
    const signal = nextSet();
    await load(work, signal, async () => {
      const set = await gather(signal);
      if ("sets" in set) return enrolFolders(place, set, { signal, discard: clear });
      const split = () => take(async () => oneEach(set));
      return enrolPerson(place, set, isSample ? set.label : (subject ?? set.label), { signal, discard: clear, split });
    });
    if (signal.aborted) return;
    /** @type {HTMLElement | null} */ (work.querySelector("input, .primary"))?.focus();
    if (isSample) work.querySelector("form")?.requestSubmit();
  }

  clear();
  const visitor = takeVisitor();
  if (visitor) take(async () => visitor);
  const samples = sampleTiles(place.samples.enrolments, (gather) => take(gather, true));
  return el("div", "workbench", el("div", "stack", dropZone(place, ENROLMENT_LIGHTS, take), samples), work);
}

/**
 * @param {Place} place
 * @param {ImageSet} staged
 * @param {string} suggestedId
 * @param {{signal: AbortSignal, discard: () => void, split: () => void}} owner
 */
function enrolPerson(place, staged, suggestedId, { signal, discard, split }) {
  const { gallery } = place;
  const nextAttempt = succession(signal);
  const input = el("input", {
    required: true,
    value: suggestedId,
    list: "known-names",
    autocomplete: "off",
    spellcheck: "false",
  });
  const status = el("div", { class: "stack", "aria-live": "polite" });
  const draft = card(
    "Ready to enrol",
    el("span", "muted", count(staged.files.length, "file")),
    pagedList(staged.files, { size: 24, list: "thumbnails", signal }, (file, shown) =>
      thumbnail({ file, name: file.name, whole: true }, shown),
    ),
    form(
      () => send(staged),
      field("Name", input),
      knownNames(gallery.name, input, signal),
      el("div", "row", el("button", "button primary", "Enrol"), button("Discard", discard)),
    ),
    staged.files.length > 1 &&
      el(
        "div",
        "row",
        el("span", "muted", "Are the files named after different people?"),
        button("Enrol one person for each file", split),
      ),
  );

  function cancel() {
    nextAttempt();
    draft.inert = false;
    const caveat = "If the upload had finished, the server may have stored it. Sending it again does no harm.";
    fill(status, notice("info", "Cancelled", el("p", {}, caveat)));
  }

  /**
   * Offers an admin to overrule the check that the images show one person.
   * @param {ImageSet} set
   */
  function overrule(set) {
    if (!hasRole(place.caller, "admin")) return null;
    const risk = "Everyone in them will match under this name. The audit trail records the choice.";
    const action = button("Enrol all anyway", () => send(set, true));
    return notice(
      "warning",
      "Are you sure that these images show one person?",
      el("p", {}, risk),
      el("div", "row", action),
    );
  }

  /**
   * @param {ImageSet} set
   * @param {boolean} [skipCheck]
   */
  async function send(set, skipCheck = false) {
    const attempt = nextAttempt();
    const id = input.value.trim();
    try {
      const existing = await findSubject(gallery.name, id, attempt);
      if (existing && !(await confirmExisting(existing, gallery.recipe, attempt))) return;
      const { panel, onProgress } = uploadProgress("Enrolling…", cancel);
      fill(status, panel);
      draft.inert = true;
      const replace = existing !== null && !gallery.recipe.keep_frames;
      const enrolment = await enrol(gallery.name, id, set, { signal: attempt, onProgress, replace, skipCheck });
      draft.hidden = true;
      const images = outcomes(set, enrolment.images, send, signal);
      const hasStrays = enrolment.images.some((image) => image.reason?.code === "another-person");
      const notices = [duplicatesNotice(gallery.name, enrolment), hasStrays && overrule(set)];
      fill(status, enrolled(gallery.name, enrolment), notices, qualityAdvice(enrolment.quality), images);
      status.querySelector("h2")?.focus();
      place.recount();
    } catch (error) {
      if (attempt.aborted) return;
      draft.inert = false;
      fill(status, setFailure(error, set, send, signal), asProblem(error).code === "two-people" && overrule(set));
      status.scrollIntoView({ block: "nearest" });
    }
  }

  return [status, draft];
}

/**
 * Suggests enrolled people as a name is typed, for adding photos to one of them.
 * @param {string} gallery
 * @param {HTMLInputElement} input
 * @param {AbortSignal} signal
 */
function knownNames(gallery, input, signal) {
  const [list, nextSearch] = [el("datalist", { id: "known-names" }), succession(signal)];
  input.addEventListener("input", async () => {
    // Suggestions are a courtesy, so a failure only leaves the last ones.
    const page = await listSubjects(gallery, { search: input.value.trim(), limit: "10" }, nextSearch()).catch(
      () => null,
    );
    if (page)
      fill(
        list,
        page.subjects.map(({ subject }) => el("option", { value: subject })),
      );
  });
  return list;
}

/**
 * @param {import("../api/types.js").Subject} existing
 * @param {import("../api/types.js").Recipe} recipe
 * @param {AbortSignal} signal
 */
function confirmExisting({ subject, image_count }, { keep_frames }, signal) {
  const held = count(image_count, "image");
  const effect = keep_frames
    ? `These images will be added to that person's ${held}.`
    : `This gallery keeps no photos, so these images will replace that person's ${held}.`;
  return ask(
    {
      title: [isolated(subject), " is already enrolled"],
      body: el("p", {}, `${effect} If they show someone else, cancel and choose another name.`),
      confirm: keep_frames ? "Add images" : "Replace images",
      danger: !keep_frames,
    },
    signal,
  );
}

/**
 * @param {string} gallery
 * @param {import("../api/types.js").Enrolment} enrolment
 */
function enrolled(gallery, { subject, created, image_count, images }) {
  const changed = images.some((image) => image.status === "used");
  const title = created ? "Enrolled " : changed ? "Updated " : "Nothing new for ";
  return banner(
    true,
    [title, isolated(subject)],
    `They have ${count(image_count, "photo")}.`,
    el("a", { class: "button", href: links.subject(gallery, subject) }, "Open person"),
    el("a", { class: "button", href: links.identify(gallery) }, "Try identifying"),
  );
}
