// A matrix drawn from two windows: a sample of the whole, and what is in view at finer detail.

import { oneAtATime, request, url } from "../lib/api.js";
import { ColourScale } from "../lib/colours.js";
import { el } from "../lib/dom.js";

const MOST_CELLS = 300_000;

export class MatrixLayer {
  #address;
  #onLoad;
  #overview = null;
  #detail = null;
  #timer;

  /** `address` answers windows of float32. `scale` describes a `ColourScale`. */
  constructor(address, scale, onLoad) {
    [this.#address, this.#onLoad] = [address, onLoad];
    this.recolour(scale);
  }

  recolour(scale) {
    this.scale = new ColourScale(scale);
    for (const part of [this.#overview, this.#detail]) if (part) this.#paint(part);
  }

  draw(pen, rows, columns) {
    pen.imageSmoothingEnabled = false;
    for (const part of [this.#overview, this.#detail]) {
      if (!part) continue;
      const [x, width, left, across] = visiblePart(part.columns, columns);
      const [y, height, top, down] = visiblePart(part.rows, rows);
      if (width > 0 && height > 0)
        pen.drawImage(part.image, x, y, width, height, left, top, across, down);
    }
    // Wait for a pause, so that a drag is not slowed by windows that it will never show.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#fetch(rows, columns), this.#overview ? 60 : 0);
  }

  /** A cell's value if it has been fetched, or else undefined. */
  valueAt(row, column) {
    const part = this.#detail ?? this.#overview;
    const [y, x] = [part?.rows.indexOf(row), part?.columns.indexOf(column)];
    return y >= 0 && x >= 0 ? part.values[y * part.columns.size + x] : undefined;
  }

  #fetch = oneAtATime(async (rows, columns) => {
    const range = (span) => (this.#overview ? span.visible : [0, span.count]);
    const across = new Sample(range(columns), Math.min(columns.pixels, Math.sqrt(MOST_CELLS)));
    const down = new Sample(range(rows), Math.min(rows.pixels, MOST_CELLS / across.size));
    const address = url(this.#address, { rows: down, columns: across, format: "float32" });
    if (address === (this.#detail ?? this.#overview)?.address) return;
    const values = new Float32Array(await (await request(address)).arrayBuffer());
    const part = { address, rows: down, columns: across, values };
    this.#paint(part);
    if (this.#overview) this.#detail = part;
    else this.#overview = part;
    this.#onLoad();
  });

  #paint(part) {
    part.image = this.scale.paint(el("canvas"), part.values, part.columns.size);
  }
}

/** Every `step`-th position of a range, so that there are at most `most`. */
class Sample {
  constructor([start, stop], most) {
    Object.assign(this, { start, stop, step: Math.ceil((stop - start) / Math.max(most, 1)) });
    this.size = Math.ceil((stop - start) / this.step);
  }

  indexOf(position) {
    const index = (position - this.start) / this.step;
    return Number.isInteger(index) && index < this.size ? index : -1;
  }

  toString() {
    return `${this.start}:${this.stop}:${this.step}`;
  }
}

/** The cells of a sample that are in view, and the pixels that they cover: two starts and lengths. */
function visiblePart({ start, step, size }, span) {
  const first = Math.max(Math.floor((span.start - start) / step), 0);
  const cells = Math.min(Math.ceil((span.stop - start) / step), size) - first;
  return [first, cells, span.pixelOf(start + first * step), cells * step * span.scale];
}
