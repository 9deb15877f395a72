// A canvas with two numbered axes, redrawn as its width changes.

import { font, freshPen, INK, LINE, MUTED, ticks } from "../lib/canvas.js";
import { el } from "../lib/dom.js";

const [TOP, RIGHT, FOOT] = [8, 12, 42];

export class Plot {
  canvas = el("canvas", { class: "plot", role: "img" });
  #axes = null;
  #paint;

  /** `paint(pen, x, y)` draws the data. `x` and `y` turn values into places. */
  constructor(container, paint) {
    this.#paint = paint;
    container.append(this.canvas);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** Each axis is `{ title, low, high }`. */
  show(across, up) {
    this.#axes = [across, up].map(({ title, low, high }) => {
      const room = (high - low) * 0.03 || 1;
      return { title, low: low - room, high: high + room };
    });
    this.canvas.setAttribute("aria-label", `${up.title} against ${across.title}`);
    this.draw();
  }

  draw() {
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!this.#axes || !width) return;
    const pen = Object.assign(freshPen(canvas), { font: font(12) });

    const [across, up] = this.#axes;
    const [xTicks, yTicks] = this.#axes.map(({ low, high }) => ticks(low, high));
    const left = Math.max(...yTicks.map((value) => pen.measureText(value).width)) + 28;
    const [right, bottom] = [width - RIGHT, height - FOOT];
    const share = (value, { low, high }) => (value - low) / (high - low);
    this.x = (value) => left + share(value, across) * (right - left);
    this.y = (value) => bottom - share(value, up) * (bottom - TOP);

    pen.fillStyle = LINE;
    for (const value of xTicks) pen.fillRect(Math.round(this.x(value)), TOP, 1, bottom - TOP);
    for (const value of yTicks) pen.fillRect(left, Math.round(this.y(value)), right - left, 1);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "right" });
    for (const value of yTicks) pen.fillText(value, left - 5, this.y(value));
    pen.textAlign = "center";
    for (const value of xTicks) pen.fillText(value, this.x(value), bottom + 11);
    pen.fillStyle = INK;
    pen.fillText(across.title, (left + right) / 2, height - 9);
    pen.rotate(-Math.PI / 2);
    pen.fillText(up.title, -(TOP + bottom) / 2, 9);
    pen.rotate(Math.PI / 2);
    this.#paint(pen, this.x, this.y);
  }
}
