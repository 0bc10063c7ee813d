// A choice among a few options, each with a line that explains it.

import { el } from "./dom.js";

/**
 * Radio buttons.
 * @param {string} legend
 * @param {string[][]} options Each is a value, a title and its explanation.
 * @param {string} [chosen] The first, by default.
 */
export function choices(legend, options, chosen = options[0][0]) {
  const labels = options.map(([value, title, detail]) =>
    el(
      "label",
      "option",
      el("input", { type: "radio", name: legend, value, checked: value === chosen }),
      el("strong", {}, title),
      el("span", "muted small", detail),
    ),
  );
  const element = el("fieldset", {}, el("legend", {}, legend), labels);
  return { element, value: () => /** @type {HTMLInputElement} */ (element.querySelector(":checked")).value };
}
