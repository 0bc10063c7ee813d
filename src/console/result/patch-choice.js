// Which patches of one probe take part in its search.

export class PatchChoice {
  /** @param {import("../api/types.js").Patch[]} patches */
  constructor(patches) {
    this.names = patches.map((patch) => patch.name);
    /** Those that the server compares when it is left to choose. */
    this.visible = this.names;
    /** @type {Set<string>} */
    this.leftOut = new Set();
  }

  /** `patches=` declares its patches visible, so it must never name one that the server found covered. */
  get included() {
    return this.visible.filter((name) => !this.leftOut.has(name));
  }

  /** The value of `patches=`, if the user has made a choice. */
  get query() {
    return this.leftOut.size > 0 ? this.included.join(",") : undefined;
  }

  /** @param {import("../api/types.js").Candidate[]} candidates */
  learnFrom(candidates) {
    if (this.leftOut.size > 0 || candidates.length === 0) return;
    this.visible = this.names.filter((name) => candidates.some(({ patches }) => Object.hasOwn(patches, name)));
  }

  /**
   * @param {string} name
   * @returns {boolean} False for the last patch, which has to stay.
   */
  toggle(name) {
    if (this.leftOut.delete(name)) return true;
    if (this.included.length === 1) return false;
    this.leftOut.add(name);
    return true;
  }
}
