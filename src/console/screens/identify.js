// Who is this? Takes a probe set and shows its search.

import { Problem } from "../api/problem.js";
import { hasRole } from "../api/session.js";
import { PROBE_LIGHTS } from "../camera/lights.js";
import { search } from "../result/search.js";
import { links } from "../routes.js";
import { dropZone, sampleTiles } from "../sets/source.js";
import { el, fill } from "../ui/dom.js";
import { succession } from "../ui/lifetime.js";
import { emptyState, load } from "../ui/states.js";

/** @param {import("../api/types.js").Place} place */
export function identifyScreen(place) {
  const nextProbe = succession(place.signal);
  const result = el("section", { class: "stack", "aria-label": "Result" });

  function clear() {
    nextProbe();
    fill(result, invitation(place));
  }

  /** @param {import("../sets/source.js").Gather} gather */
  function take(gather) {
    const signal = nextProbe();
    load(result, signal, async () => {
      const set = await gather(signal);
      if ("sets" in set) {
        throw new Problem("several-folders", "The files lie in several folders. Give the folder of just one person.");
      }
      return search(place, set, { signal, restart: (again) => take(async () => again), cancel: clear });
    });
  }

  clear();
  const sources = el("div", "stack", dropZone(place, PROBE_LIGHTS, take), sampleTiles(place.samples.probes, take));
  return el("div", "workbench", sources, result);
}

/** @param {import("../api/types.js").Place} place */
function invitation({ caller, gallery, samples }) {
  if (gallery.subjects === 0) {
    const enrol = el("a", { class: "button primary", href: links.enrol(gallery.name) }, "Enrol someone");
    const advice = "Only people who are in this gallery can be recognised.";
    return emptyState("person", "Nobody is enrolled yet", advice, hasRole(caller, "enrol") && enrol);
  }
  const start = samples.probes.length > 0 ? "Click a sample, or give" : "Give";
  const advice = `${start} one or more photos of a person. The answer appears here.`;
  return emptyState("face", "Who is this?", advice);
}
