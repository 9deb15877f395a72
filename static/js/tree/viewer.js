// The one tree viewer, for assays, genes and arrays: a row tree, a matrix, and a column tree.

import { ACCENT, font, freshPen, MUTED } from "../lib/canvas.js";
import { $, $$, clamp, el } from "../lib/dom.js";
import { Axis, STRIP } from "./axis.js";
import { listen } from "./input.js";
import { MatrixLayer } from "./matrix.js";

const MARGIN = 20;
const LARGEST_CELL = 56; // pixels, for a table of few rows or columns

export class TreeViewer {
  showsMatrix = true;
  #frame = 0;

  /**
   * `rows` and `columns` each give `{ count, tree, label }`. Without `columns` the matrix is
   * symmetric, and its axes zoom and select together. `matrix` gives `{ address, scale, name }`.
   * `onSelect(axis, node)` and `onMove()` report what the user does. On an axis without a tree,
   * `onStretch(axis, [start, stop])` reports the display positions chosen, or null.
   */
  constructor(element, { rows, columns, matrix, noun, onSelect, onStretch, onMove }) {
    Object.assign(this, { element, noun, onSelect, onStretch, onMove, symmetric: !columns });
    this.canvas = $("canvas", element);
    this.rows = new Axis(rows);
    this.columns = new Axis(columns ?? { count: rows.count, label: rows.label });
    this.matrix = new MatrixLayer(matrix.address, matrix.scale, () => this.redraw());
    this.matrixName = matrix.name;
    this.recolour(matrix.scale);
    listen(this);
    for (const button of $$("[data-zoom]", element)) {
      button.addEventListener("click", () =>
        this.zoom({ in: 2, out: 0.5, all: 0 }[button.dataset.zoom]),
      );
    }
    if (columns) this.#addColumnZoom();
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
  }

  #addColumnZoom() {
    const button = (text, label, factor) => {
      const onclick = () => this.zoom(factor, this.columns);
      return el("button", { type: "button", "aria-label": label, title: label, onclick }, text);
    };
    $("[data-zoom=all]", this.element).before(
      button("←→", "Widen the columns", 2),
      button("→←", "Narrow the columns", 0.5),
    );
  }

  /** Change the matrix's colours to `{ low, high, colours }`. */
  recolour(scale) {
    this.matrix.recolour(scale);
    $("[data-matrix-key]", this.element).replaceChildren(
      this.matrixName,
      ...this.matrix.scale.key(),
    );
    this.redraw();
  }

  /** The spans that move when `axis` does. */
  spansWith(axis) {
    return this.symmetric ? [this.rows.span, this.columns.span] : [axis.span];
  }

  /** Zoom about the middle. A factor of 0 shows everything. */
  zoom(factor, axis = this.rows) {
    const spans = factor ? this.spansWith(axis) : [this.rows.span, this.columns.span];
    for (const span of spans) span.zoom(factor);
    this.moved();
  }

  /** Bring display positions into view. */
  frame(start, stop, axis = this.rows) {
    for (const span of this.spansWith(axis)) span.frame(start, stop, axis === this.rows ? 30 : 0);
    this.moved();
  }

  /** Fill the view with a branch. */
  frameNode(node, axis = this.rows) {
    this.frame(axis.tree.start[node], axis.tree.stop[node], axis);
  }

  moved() {
    this.redraw();
    this.onMove();
  }

  /** Draw before the next frame, once however often this is called. */
  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #layOut(width, height) {
    const { rows, columns } = this;
    const labels = this.symmetric ? clamp(width * 0.16, 70, 180) : clamp(width * 0.22, 90, 360);
    const treeShare = this.showsMatrix ? (this.symmetric ? 0.36 : 0.21) : 1;
    const strip = rows.clusters.length ? STRIP : 3;
    const treeEnd = rows.tree ? (width - labels - strip) * treeShare : MARGIN;
    const top = columns.tree ? Math.min(height * 0.14, 110) : 28;
    const foot = this.symmetric ? 8 : clamp(30 + 6 * columns.longestLabel, 40, height * 0.22);
    const place = (axis, offset, room) => {
      const most = this.symmetric ? room : axis.span.count * LARGEST_CELL;
      Object.assign(axis.span, { offset, pixels: Math.min(room, most) });
      return offset + axis.span.pixels;
    };
    columns.labelsAt = place(rows, top, height - top - foot);
    rows.labelsAt = place(columns, treeEnd + strip, width - labels - treeEnd - strip);
    [rows.end, columns.end] = [width, height];
    Object.assign(rows.dendrogram ?? {}, { rootAt: MARGIN + 6, leavesAt: treeEnd });
    Object.assign(columns.dendrogram ?? {}, { rootAt: 12, leavesAt: top - 3 });
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { canvas, rows, columns } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!width || !height) return;
    this.#layOut(width, height);
    const pen = freshPen(canvas);
    // With every row in view there is nothing to drag, so a finger scrolls the page.
    canvas.style.touchAction = rows.span.isWhole ? "pan-y" : "none";

    const within = (box, draw) => {
      pen.save();
      pen.beginPath();
      pen.rect(...box);
      pen.clip();
      draw();
      pen.restore();
    };
    const [down, across] = [rows.span, columns.span];
    if (rows.tree) this.#drawScale(pen);
    within([0, down.offset, width, down.pixels], () => rows.draw(pen, false));
    if (!this.symmetric) {
      within([across.offset, 0, across.pixels, height], () => {
        pen.transform(0, 1, 1, 0, 0, 0);
        columns.draw(pen, true);
      });
    }
    if (this.showsMatrix) {
      within([across.offset, down.offset, across.pixels, down.pixels], () => {
        this.matrix.draw(pen, down, across);
        this.#outlineSelection(pen);
      });
    }
  }

  #drawScale(pen) {
    const { dendrogram, span } = this.rows;
    Object.assign(pen, { fillStyle: MUTED, font: font(11), textAlign: "center" });
    for (const height of dendrogram.ticks()) {
      const across = Math.round(dendrogram.pixelOf(height));
      pen.fillText(height, across, span.offset - 14);
      pen.fillRect(across, span.offset - 7, 1, 4);
    }
  }

  #outlineSelection(pen) {
    const { rows, columns } = this;
    const [down, across] = [rows.selection, (this.symmetric ? rows : columns).selection];
    if (!down && !across) return;
    const extent = (span, [start, stop]) => [span.pixelOf(start), (stop - start) * span.scale];
    const [y, height] = extent(rows.span, down ?? rows.span.visible);
    const [x, width] = extent(columns.span, across ?? columns.span.visible);
    for (const [strokeStyle, lineWidth] of [
      ["white", 4],
      [ACCENT, 2],
    ]) {
      Object.assign(pen, { strokeStyle, lineWidth });
      pen.strokeRect(x, y, width, height);
    }
  }
}
