// The part of an axis that is in view, and where it lies on the canvas.

import { clamp } from "../lib/dom.js";

const FEWEST = 8;

export class Span {
  /** The first pixel and the number of pixels that the span fills. */
  offset = 0;
  pixels = 1;

  constructor(count) {
    this.count = count;
    this.show(0, count);
  }

  /** Show these positions, widened or shifted as the limits require. */
  show(start, stop) {
    this.length = clamp(stop - start, Math.min(FEWEST, this.count), this.count);
    this.start = clamp((start + stop - this.length) / 2, 0, this.count - this.length);
  }

  /** Show these positions with a little room around them. */
  frame(start, stop, fewest = 0) {
    const room = Math.max((stop - start) * 0.04, (fewest - (stop - start)) / 2);
    this.show(start - room, stop + room);
  }

  zoom(factor, fixed = this.start + this.length / 2) {
    const length = clamp(this.length / factor, Math.min(FEWEST, this.count), this.count);
    const start = fixed - ((fixed - this.start) * length) / this.length;
    this.show(start, start + length);
  }

  pan(pixels) {
    const start = this.start - pixels / this.scale;
    this.show(start, start + this.length);
  }

  get stop() {
    return this.start + this.length;
  }

  get isWhole() {
    return this.length === this.count;
  }

  /** Pixels per position. */
  get scale() {
    return this.pixels / this.length;
  }

  /** The whole positions that can be seen: the first, and the one past the last. */
  get visible() {
    return [Math.floor(this.start), Math.min(Math.ceil(this.stop), this.count)];
  }

  pixelOf = (position) => this.offset + (position - this.start) * this.scale;
  positionAt = (pixel) => this.start + (pixel - this.offset) / this.scale;
  itemAt = (pixel) => clamp(Math.floor(this.positionAt(pixel)), 0, this.count - 1);
  holds = (pixel) => pixel >= this.offset && pixel < this.offset + this.pixels;

  /** For the address: `12.5:80`, or nothing for the whole axis. */
  toString() {
    return this.isWhole ? "" : [this.start, this.stop].map((at) => +at.toFixed(1)).join(":");
  }

  restore(text) {
    if (text === String(this)) return;
    const [start, stop] = text.split(":").map(Number);
    if (start < stop && Number.isFinite(stop - start)) this.show(start, stop);
    else this.show(0, this.count);
  }
}
