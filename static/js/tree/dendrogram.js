// Drawing a tree with its root at the left. A caller can swap the canvas's axes for columns.

import { MUTED, ticks } from "../lib/canvas.js";

const REACH = 4; // pixels by which a click may miss a join

export class Dendrogram {
  /** The pixels at which the root and the leaves are drawn. */
  rootAt = 0;
  leavesAt = 1;

  constructor(tree, span) {
    Object.assign(this, { tree, span });
    this.tallest = tree.height[tree.root] || 1;
  }

  pixelOf(height) {
    return this.leavesAt - (height / this.tallest) * (this.leavesAt - this.rootAt);
  }

  /** The branch at a point: the largest that holds that row and does not reach further left. */
  nodeAt(across, along) {
    const reaches = (parent) => this.pixelOf(this.tree.height[parent]) >= across - REACH;
    return this.tree.climb(this.span.itemAt(along), reaches);
  }

  /**
   * Draw what is in view. `colours` maps nodes to the colour of everything under them.
   *
   * The work grows with the pixels, not the leaves: branches thinner than a pixel become one line
   * a row, and a segment that would cover no new pixel is skipped.
   */
  draw(pen, colours) {
    const { tree, span } = this;
    const snap = (pixel) => Math.round(pixel * devicePixelRatio) / devicePixelRatio;
    const acrossOf = (node) => snap(this.pixelOf(tree.height[node]));
    const alongOf = (node) => snap(span.pixelOf(tree.centre[node]));
    const [top, bottom] = [span.offset - 2, span.offset + span.pixels + 2];
    const weight = span.scale > 6 ? 1.5 : 1;
    const twigs = new Map();
    let current = null;

    const segment = (colour, x, y, width, height) => {
      if (colour !== current) pen.fillStyle = current = colour;
      pen.fillRect(x, y, width + weight, height + weight);
    };

    const pending = [[tree.root, snap(this.rootAt - 6), MUTED]];
    while (pending.length) {
      const [node, from, inherited] = pending.pop();
      if (tree.stop[node] < span.start || tree.start[node] > span.stop) continue;
      const colour = colours.get(node) ?? inherited;
      const [across, along] = [acrossOf(node), alongOf(node)];
      if (tree.isLeaf(node) || tree.size(node) * span.scale < 2) {
        if (!(twigs.get(along)?.from <= from)) twigs.set(along, { from, colour });
        continue;
      }
      if (across > from) segment(colour, from, along, across - from, 0);
      const upper = Math.max(alongOf(tree.upper[node]), top);
      const lower = Math.min(alongOf(tree.lower[node]), bottom);
      if (lower > upper) segment(colour, across, upper, 0, lower - upper);
      pending.push([tree.lower[node], across, colour], [tree.upper[node], across, colour]);
    }
    for (const [along, { from, colour }] of twigs) {
      segment(colour, from, along, this.leavesAt - from, 0);
    }
  }

  /** Round heights to mark on the scale, far enough apart to label. */
  ticks() {
    return ticks(0, this.tallest * 1.02, Math.max((this.leavesAt - this.rootAt) / 40, 1));
  }
}
