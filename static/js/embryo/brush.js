// Painting on the embryo. The server turns strokes into voxels; this only previews them.

import { freshPen, INK } from "../lib/canvas.js";
import { clamp, el } from "../lib/dom.js";
import { isSolid, lengths, space } from "./space.js";

const PREVIEW = {
  present: "rgb(13 115 104 / 70%)",
  absent: "rgb(204 80 60 / 70%)",
  erase: "rgb(255 255 255 / 80%)",
};
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export class Brush {
  #view;
  #plane;
  #settings;
  #onStroke;
  #canvas;
  #cursor = null;
  #stroke = null;
  #awaited = []; // finished strokes that the server's picture does not show yet

  /** `settings()` gives the mode and radius, and `onStroke` hears each finished stroke. */
  constructor(view, plane, settings, onStroke) {
    [this.#view, this.#plane, this.#settings, this.#onStroke] = [view, plane, settings, onStroke];
    this.#canvas = el("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "Paint on the embryo",
      "aria-describedby": "easel-help",
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => this.#moveTo(plane.voxelAt(event, view.focus)),
      onpointerup: () => this.#finish(),
      onpointercancel: () => this.#finish(),
      onpointerleave: () => this.#moveTo(null),
      onblur: () => this.#finish(),
      onkeydown: (event) => this.#key(event),
      onkeyup: (event) => event.key === " " && this.#finish(),
    });
    plane.element.append(this.#canvas);
    plane.image.addEventListener("load", () => {
      this.#awaited = [];
      this.#draw();
    });
  }

  #press(event) {
    if (event.button !== 0) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#begin(this.#plane.voxelAt(event, this.#view.focus));
  }

  #begin(voxel) {
    const through = isSolid && !this.#view.sliced ? this.#plane.axis : null;
    this.#stroke = { ...this.#settings(), through, points: [] };
    this.#moveTo(voxel);
  }

  #moveTo(voxel) {
    this.#cursor = voxel;
    const points = this.#stroke?.points;
    if (voxel && points && String(voxel) !== String(points.at(-1))) points.push(voxel);
    this.#draw();
  }

  #finish() {
    const stroke = this.#stroke;
    if (!stroke) return;
    this.#stroke = null;
    this.#awaited.push(stroke);
    this.#onStroke(stroke);
  }

  #key(event) {
    const { down, across } = this.#plane;
    const [focus, from] = [this.#view.focus, this.#cursor ?? this.#view.focus];
    const [rise, run] = ARROWS[event.key] ?? [0, 0];
    const stride = (axis) => Math.ceil(space.shape[axis] / 50);
    const step = (axis, by) => clamp(from[axis] + by * stride(axis), 0, space.shape[axis] - 1);
    const voxel = focus.with(down, step(down, rise)).with(across, step(across, run));
    if (event.key === " " && !this.#stroke) this.#begin(voxel);
    else if (event.key === " " || event.key in ARROWS) this.#moveTo(voxel);
    else return;
    event.preventDefault();
  }

  #draw() {
    const canvas = this.#canvas;
    const pen = freshPen(canvas);
    const pixels = (radius) => ((radius + 0.5) * canvas.clientWidth) / lengths[this.#plane.across];
    const at = (voxel) => {
      const [x, y] = this.#plane.place(voxel);
      return [x * canvas.clientWidth, y * canvas.clientHeight];
    };
    pen.lineCap = "round";
    for (const { mode, radius, points } of [...this.#awaited, this.#stroke].filter(Boolean)) {
      Object.assign(pen, { strokeStyle: PREVIEW[mode], lineWidth: 2 * pixels(radius) });
      pen.beginPath();
      for (const voxel of [points[0], ...points]) pen.lineTo(...at(voxel));
      pen.stroke();
    }
    if (this.#cursor) {
      Object.assign(pen, { strokeStyle: INK, lineWidth: 1 });
      pen.beginPath();
      pen.arc(...at(this.#cursor), pixels(this.#settings().radius), 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}
