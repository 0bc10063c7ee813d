// The method's figures and pictures, folded away until someone asks for them.

import { el } from "./dom.js";

let isOpen = false;

/**
 * It opens as the user last left one.
 * @param {import("./dom.js").Content} content
 * @param {() => void} [onOpen] For what is worth loading only once it shows.
 */
export function details(content, onOpen) {
  const element = el(
    "details",
    { class: "method", open: isOpen },
    el("summary", {}, "Details"),
    el("div", "stack", content),
  );
  element.addEventListener("toggle", () => {
    isOpen = element.open;
    if (element.open) onOpen?.();
  });
  return element;
}
