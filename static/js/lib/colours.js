// How values become colours, in every heat map of numbers.

import { clamp, el } from "./dom.js";

const STEPS = 256;
const [MISSING] = new Uint32Array(Uint8Array.of(160, 160, 160, 255).buffer);

const written = (value) => String(+value.toPrecision(4)).replace("-", "−");

export class ColourScale {
  #pixels;

  /** `colours` are spread evenly from `low` to `high`. The key starts at `first`. */
  constructor({ low, high, colours, first = low }) {
    Object.assign(this, { low, high, first });
    const pen = el("canvas", { width: STEPS, height: 1 }).getContext("2d");
    pen.fillStyle = pen.createLinearGradient(0, 0, STEPS, 0);
    for (const [at, colour] of colours.entries())
      pen.fillStyle.addColorStop(at / (colours.length - 1), colour);
    pen.fillRect(0, 0, STEPS, 1);
    this.#pixels = new Uint32Array(pen.getImageData(0, 0, STEPS, 1).data.buffer);
  }

  /** Give a canvas one pixel for each value, in rows of `width`. Null and NaN are grey. */
  paint(canvas, values, width) {
    const { low, high } = this;
    const picture = new ImageData(width, values.length / width);
    const pixels = new Uint32Array(picture.data.buffer);
    for (let cell = 0; cell < pixels.length; cell++) {
      const step = Math.floor((((values[cell] ?? Number.NaN) - low) / (high - low)) * STEPS);
      pixels[cell] = Number.isNaN(step) ? MISSING : this.#pixels[clamp(step, 0, STEPS - 1)];
    }
    Object.assign(canvas, { width, height: picture.height });
    canvas.getContext("2d").putImageData(picture, 0, 0);
    return canvas;
  }

  /** The ramp between its two ends, for an element of class `scale`. */
  key() {
    const { first, high } = this;
    const values = Array.from({ length: STEPS }, (_, at) => first + ((high - first) * at) / STEPS);
    const ramp = this.paint(el("canvas", { "aria-hidden": "true" }), values, STEPS);
    return [el("span", {}, written(first)), ramp, el("span", {}, written(high))];
  }
}
