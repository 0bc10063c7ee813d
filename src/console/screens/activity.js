// Who came, and what was changed: the gallery's audit trail, which keeps itself up to date.

import { readAudit } from "../api/endpoints.js";
import { links } from "../routes.js";
import { el, field, fill, isolated } from "../ui/dom.js";
import { repeat, succession } from "../ui/lifetime.js";
import { emptyState, problemNotice, spinner } from "../ui/states.js";

const PAUSE_MS = 2000;
const SHOWN = 100;
const FILTERS = [
  ["", "Everything"],
  ["match", "People who were recognised"],
  ["no-match", "People who were not"],
  ["fake,not-live", "Faces refused as not live"],
  ["enrol,erase,rename,merge", "Changes to people"],
];

/**
 * By an action's name, or by what follows its first word.
 * @type {Record<string, string>}
 */
const WORDS = {
  match: "Recognised",
  "no-match": "Not recognised",
  fake: "Refused: a picture of a face",
  "not-live": "Refused: not seen to be live",
  enrol: "Enrolled",
  "enrol-unchecked": "Enrolled without the check",
  "erase-subject": "Erased",
  "erase-image": "Photo removed",
  rename: "Renamed",
  merge: "Merged",
  "merge-unchecked": "Merged without the check",
  "reserve-id": "Name reserved",
  "set-metadata": "Metadata changed",
  "view-pictures": "Pictures viewed",
  "put-gallery": "Gallery set up",
  rebuild: "Gallery rebuilt",
  export: "Gallery exported",
  import: "Gallery imported",
};

/** @param {import("../api/types.js").Place} place */
export function activityScreen({ gallery, signal }) {
  const nextFilter = succession(signal);
  const [list, trouble] = [el("div"), el("div")];
  const options = FILTERS.map(([value, label]) => el("option", { value }, label));
  const kind = el("select", { onchange: follow }, options);
  const before = el("input", { type: "datetime-local", onchange: follow });

  function follow() {
    const running = nextFilter();
    const until = before.value ? new Date(before.value).toISOString() : undefined;
    let shown = "";
    fill(list, spinner());
    repeat(running, PAUSE_MS, async () => {
      try {
        const reply = await readAudit(
          { gallery: gallery.name, action: kind.value, until, limit: String(SHOWN) },
          running,
        );
        fill(trouble);
        // Building the same table again would take away the reader's focus and selection.
        if (JSON.stringify(reply) === shown) return;
        shown = JSON.stringify(reply);
        const more =
          reply.next_cursor !== null &&
          el("p", "muted", `These are the latest ${SHOWN}. Give a time to see earlier ones.`);
        fill(list, table(gallery.name, reply.entries), more);
      } catch (error) {
        if (!running.aborted && !trouble.firstChild) fill(trouble, problemNotice(error));
      }
    });
  }

  follow();
  return el("div", "stack", el("div", "row", field("Show", kind), field("Before", before)), trouble, list);
}

/**
 * @param {string} gallery
 * @param {import("../api/types.js").Entry[]} entries
 */
function table(gallery, entries) {
  if (entries.length === 0) return emptyState("search", "Nothing yet", "New entries appear here by themselves.");
  const headings = ["Time", "What", "Who", "Key"].map((title) => el("th", {}, title));
  const rows = entries.map(({ at, action, subject, subject_number, by }) => {
    const who =
      subject === null
        ? subject_number !== null && "Erased since"
        : el("a", { href: links.subject(gallery, subject) }, isolated(subject));
    const when = new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
    const cells = [when, WORDS[action] ?? WORDS[action.replace(/^\w+-/, "")] ?? action, who, isolated(by)];
    return el(
      "tr",
      {},
      cells.map((cell) => el("td", {}, cell)),
    );
  });
  return el("div", "card activity", el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rows)));
}
