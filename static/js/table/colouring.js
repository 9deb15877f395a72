// The controls of the heat map's colours.

import { $ } from "../lib/dom.js";
import { table } from "./source.js";

const form = $("#colouring");
const fields = form.elements;
const usual = table.scale;

/** Call `onChange` with what the user changes: `centre`, `contrast` or `colours`. */
export function watchColouring(onChange) {
  form.addEventListener("input", ({ target: { name, value } }) => {
    if (name === "strength") onChange({ contrast: +(usual.contrast / 2 ** value).toPrecision(2) });
    else if (name === "contrast" ? value > 0 : value) onChange({ [name]: value });
  });
}

/** Make the controls agree with the address, and give the scale that it means. */
export function showColouring(given) {
  const number = (name) => Number.parseFloat(given[name]);
  const centre = Number.isFinite(number("centre")) ? number("centre") : usual.centre;
  const isReach = number("contrast") > 0 && Number.isFinite(number("contrast"));
  const contrast = isReach ? number("contrast") : usual.contrast;
  const colours = Object.hasOwn(table.palettes, given.colours) ? given.colours : usual.colours;
  const strength = Math.log2(usual.contrast / contrast);
  for (const [name, value] of Object.entries({ centre, contrast, strength })) {
    // Rewriting a number while it is typed would swallow its point.
    if (Number.parseFloat(fields[name].value) !== value) fields[name].value = value;
  }
  fields.colours.value = colours;
  const [low, high] = [centre - contrast, centre + contrast];
  const first = table.lowest >= centre ? centre : low; // the key leaves out a half that is not used
  return { low, high, first, colours: table.palettes[colours] };
}
