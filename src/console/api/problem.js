// A failure that the user should be told about, from the server or from the console itself.

export class Problem extends Error {
  /**
   * @param {string} code
   * @param {string} detail
   * @param {{status?: number, retryAfter?: number, images?: import("./types.js").ImageOutcome[]}} reply
   */
  constructor(code, detail, { status = 0, retryAfter = 0, images = [] } = {}) {
    super(detail);
    this.code = code;
    this.status = status;
    this.retryAfter = retryAfter;
    this.images = images;
  }

  /** Whether the same request may succeed later. */
  get passing() {
    return this.code === "unreachable" || [408, 429].includes(this.status) || this.status >= 500;
  }
}

/**
 * Lets a `catch` handle problems and still report the console's own bugs.
 * @param {unknown} error
 */
export function asProblem(error) {
  if (error instanceof Problem) return error;
  throw error;
}
