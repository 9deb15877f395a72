// One axis of the viewer: its tree, labels, selection, clusters and search marks.
// It is drawn as rows. For columns, the viewer swaps the canvas's axes first.

import { ACCENT, font, INK, MARK, MUTED } from "../lib/canvas.js";
import { Dendrogram } from "./dendrogram.js";
import { Span } from "./span.js";

const CLUSTER_COLOURS = [
  "#2b6cb0",
  "#b7520b",
  "#2a7d4f",
  "#b0306b",
  "#6b4fbb",
  "#8a6a00",
  "#0b7a8a",
  "#c03434",
  "#5a7212",
  "#7a5545",
];
const SMALLEST_LABEL = 7; // pixels

export const STRIP = 22; // the width of the strip of cluster numbers
export const clusterColour = (index) => CLUSTER_COLOURS[index % CLUSTER_COLOURS.length];

export class Axis {
  selected = null;
  hovered = null;
  /** Display positions that are selected without being a branch: the first, and one past the last. */
  stretch = null;
  /** The nodes of the cut, top to bottom. */
  clusters = [];
  /** The display positions that a search found. */
  marks = new Set();
  /** The pixels across at which labels start, and at which the axis ends. */
  labelsAt = 0;
  end = 0;

  /** `tree` may be null. `label(position)` gives a name and, optionally, a quieter second part. */
  constructor({ count, tree = null, label }) {
    Object.assign(this, { tree, label, span: new Span(count) });
    this.dendrogram = tree && new Dendrogram(tree, this.span);
  }

  #longestLabel;

  /** The characters in the longest label. */
  get longestLabel() {
    this.#longestLabel ??= Array.from({ length: this.span.count }).reduce(
      (most, _, position) => Math.max(most, this.label(position).join(" ").length),
      0,
    );
    return this.#longestLabel;
  }

  /** The selected display positions, as a stretch, or null. */
  get selection() {
    const { tree, selected } = this;
    return selected === null ? this.stretch : [tree.start[selected], tree.stop[selected]];
  }

  /** The pixels that a node's leaves cover: the first, and how many. */
  extent(node) {
    return [this.span.pixelOf(this.tree.start[node]), this.tree.size(node) * this.span.scale];
  }

  /** The cluster that holds a display position, or undefined. */
  clusterAt(position) {
    return this.clusters.find((node) => position < this.tree.stop[node]);
  }

  draw(pen, swapped) {
    if (this.tree) {
      this.#drawBand(pen, this.hovered, 0.06);
      this.#drawBand(pen, this.selected, 0.13);
      this.dendrogram.draw(
        pen,
        new Map(this.clusters.map((node, at) => [node, clusterColour(at)])),
      );
      this.#drawCut(pen);
    }
    this.#drawLabels(pen, swapped);
  }

  #drawBand(pen, node, opacity) {
    if (node === null) return;
    const from = this.dendrogram.pixelOf(this.tree.height[node]) - 5;
    const [top, height] = this.extent(node);
    Object.assign(pen, { fillStyle: ACCENT, globalAlpha: opacity });
    pen.fillRect(from, top, this.end - from, Math.max(height, 2));
    pen.globalAlpha = 1;
  }

  #drawCut(pen) {
    const { tree, span, dendrogram, clusters } = this;
    Object.assign(pen, { font: font(11, "600"), textAlign: "center" });
    let [below, above] = [0, Number.POSITIVE_INFINITY];
    clusters.forEach((node, index) => {
      below = Math.max(below, tree.height[node]);
      above = Math.min(above, tree.height[tree.parent[node]] ?? above);
      const [first, length] = this.extent(node);
      const top = Math.max(first, span.offset);
      const height = Math.min(first + length, span.offset + span.pixels) - top;
      if (height <= 0) return;
      pen.fillStyle = clusterColour(index);
      pen.fillRect(dendrogram.leavesAt + 3, top, STRIP - 5, height > 4 ? height - 1 : height);
      pen.fillStyle = "white";
      if (height > 12)
        pen.fillText(index + 1, dendrogram.leavesAt + STRIP / 2 + 0.5, top + height / 2, STRIP - 6);
    });
    if (clusters.length > 1) {
      const across = Math.round(dendrogram.pixelOf((below + above) / 2));
      pen.fillStyle = MUTED;
      for (let at = 0; at < span.pixels; at += 8) pen.fillRect(across, span.offset + at, 1, 4);
    }
  }

  /** Label every item if there is room, and otherwise marked ones, or some columns, spaced out. */
  #drawLabels(pen, swapped) {
    const { span, marks } = this;
    const [first, stop] = span.visible;
    const roomy = span.scale >= SMALLEST_LABEL;
    const size = roomy ? Math.min(span.scale + (swapped ? 0.5 : 1.5), 13) : swapped ? 10 : 12;
    if (!roomy && !marks.size && !swapped) {
      Object.assign(pen, { fillStyle: MUTED, font: font(12), textAlign: "left" });
      for (const [line, text] of ["Zoom in", "for names"].entries()) {
        pen.fillText(text, this.labelsAt + 10, span.offset + 9 + 15 * line);
      }
    }
    const shown =
      roomy || (swapped && !marks.size)
        ? Array.from({ length: stop - first }, (_, index) => first + index)
        : [...marks].filter((position) => position >= first && position < stop);
    let [freeFrom, marked] = [Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const position of shown) {
      const middle = span.pixelOf(position + 0.5);
      if (marks.has(position) && middle >= marked + 1) {
        pen.fillStyle = MARK;
        pen.fillRect(this.labelsAt + 2, middle - 1.5, 7, 3);
        marked = middle;
      }
      if (!roomy && middle < freeFrom) continue;
      this.#drawLabel(pen, position, middle, size, swapped);
      freeFrom = middle + size;
    }
  }

  #drawLabel(pen, position, middle, size, swapped) {
    const [name, detail] = this.label(position);
    const isMarked = this.marks.has(position);
    pen.save();
    pen.translate(this.labelsAt + 13, middle);
    if (swapped) pen.scale(1, -1); // swapping the axes mirrors text
    Object.assign(pen, { textAlign: "left", fillStyle: isMarked ? MARK : INK });
    pen.font = font(size, isMarked ? "700" : "500");
    const room = this.end - this.labelsAt - 16;
    const indent = writeWithin(pen, name, 0, room) + 6;
    Object.assign(pen, { fillStyle: MUTED, font: font(size - 1) });
    if (detail && room - indent > 2 * size) writeWithin(pen, detail, indent, room - indent);
    pen.restore();
  }
}

/** Write text, cut short if it needs more than `room` pixels. Returns its full width. */
function writeWithin(pen, text, x, room) {
  const { width } = pen.measureText(text);
  const fitting = Math.floor((text.length * room) / width) - 2;
  pen.fillText(width > room ? `${text.slice(0, Math.max(fitting, 1))}…` : text, x, 0, room);
  return width;
}
