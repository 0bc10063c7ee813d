// Carries the photos of someone who was not recognised from the search to the Enrol tab.

/** @type {import("../api/types.js").ImageSet | undefined} */
let waiting;

/** @param {import("../api/types.js").ImageSet} set */
export function holdVisitor(set) {
  waiting = { ...set, label: "" };
}

/** Gives the set once. */
export function takeVisitor() {
  const set = waiting;
  waiting = undefined;
  return set;
}
