// The key, which lasts as long as the tab, and what its role allows.

/** @typedef {import("./types.js").Role} Role */

// Servers under different prefixes of one origin share its storage.
const ITEM = `facespan-key:${location.pathname}`;
/** @type {Role[]} */
const ROLES = ["match", "enrol", "admin"];
const refusals = new EventTarget();

export const storedKey = () => sessionStorage.getItem(ITEM);
/** @param {string} key */
export const storeKey = (key) => sessionStorage.setItem(ITEM, key);
export const forgetKey = () => sessionStorage.removeItem(ITEM);

export const reportKeyRefused = () => refusals.dispatchEvent(new Event("refused"));
/** @param {() => void} listener */
export const onKeyRefused = (listener) => refusals.addEventListener("refused", listener);

/**
 * @param {import("./types.js").Caller} caller
 * @param {Role} role
 */
export const hasRole = (caller, role) => ROLES.indexOf(caller.role) >= ROLES.indexOf(role);
