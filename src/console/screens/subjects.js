// A gallery's subjects, searched by id.

import { listSubjects } from "../api/endpoints.js";
import { links } from "../routes.js";
import { el, fill, isolated } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { succession } from "../ui/lifetime.js";
import { pagedByCursor } from "../ui/pages.js";
import { emptyState } from "../ui/states.js";
import { moment } from "../ui/wording.js";
import { lightVariation } from "./quality.js";

const PAGE_SIZE = 25;
const TYPING_PAUSE_MS = 200;

/** @param {import("../api/types.js").Place} place */
export function subjectsScreen({ gallery, signal }) {
  const nextSearch = succession(signal);
  const list = el("div");
  const input = el("input", { type: "search", placeholder: "Search by id", "aria-label": "Search by id" });

  function search() {
    const text = input.value.trim();
    /**
     * @param {string | undefined} cursor
     * @param {AbortSignal} shown
     */
    const page = async (cursor, shown) => {
      const reply = await listSubjects(gallery.name, { search: text, cursor, limit: String(PAGE_SIZE) }, shown);
      const content = reply.subjects.length > 0 ? table(gallery.name, reply.subjects) : nobody(gallery.name, text);
      return { content, next: reply.next_cursor };
    };
    fill(list, pagedByCursor(nextSearch(), page));
  }

  let pause = 0;
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(search, TYPING_PAUSE_MS);
  });
  search();
  return el("div", "stack", gallery.subjects > 0 && el("div", "search", icon("search"), input), list);
}

/**
 * @param {string} gallery
 * @param {string} text
 */
function nobody(gallery, text) {
  if (text) return emptyState("search", "No subject found", ["No id here contains “", isolated(text), "”."]);
  const enrol = el("a", { class: "button primary", href: links.enrol(gallery) }, "Enrol someone");
  return emptyState("person", "Nobody is enrolled yet", "Enrol people from files, a folder or the camera.", enrol);
}

/**
 * It has no pictures, since each one shown is an entry in the audit trail.
 * @param {string} gallery
 * @param {import("../api/types.js").Subject[]} subjects
 */
function table(gallery, subjects) {
  const headings = ["Subject", "Images", "Light variation", "Advice", "Updated"].map((title) => el("th", {}, title));
  const rows = subjects.map(({ subject, image_count, quality, updated_at }) => {
    const link = el("a", { href: links.subject(gallery, subject) }, isolated(subject));
    const cells = [link, image_count.toLocaleString("en"), lightVariation(quality), quality.advice, moment(updated_at)];
    return el(
      "tr",
      {},
      cells.map((cell) => el("td", {}, cell)),
    );
  });
  return el("div", "card subjects", el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rows)));
}
