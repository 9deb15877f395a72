// Rows as lines across the columns, with their mean ± one standard deviation.

import { ACCENT, font, freshPen, INK, LINE, MUTED, ticks } from "../lib/canvas.js";
import { clamp, counted, el } from "../lib/dom.js";

const [TOP, RIGHT, LABEL_ROOM] = [8, 8, 64];

export class ProfileChart {
  #canvas = el("canvas", { role: "img", tabindex: 0, "aria-label": "Profiles" });
  #caption = el("figcaption", { class: "muted" });
  #profiles = null;
  #column = null;
  #left = 0;

  /** Add a chart to `container`. `noun` says what a line is. */
  constructor(container, { noun = "row" } = {}) {
    this.noun = noun;
    const canvas = this.#canvas;
    container.append(el("figure", { class: "profiles" }, canvas, this.#caption));
    new ResizeObserver(() => this.#draw()).observe(canvas);
    canvas.addEventListener("pointermove", ({ offsetX }) =>
      this.#point(Math.floor((offsetX - this.#left) / this.#step)),
    );
    canvas.addEventListener("keydown", ({ key }) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (by) this.#point((this.#column ?? -1) + by);
    });
    for (const type of ["pointerleave", "blur"]) canvas.addEventListener(type, () => this.#point());
  }

  /**
   * Draw `{ count, columns, series, mean, sd, lines }`, where null is a gap. `range` fixes the
   * lowest and highest value, so that several charts can share a scale.
   */
  show(profiles, { range = rangeOf(profiles) } = {}) {
    this.#profiles = { ...profiles, range };
    const { count, columns } = profiles;
    const label = `Profiles of ${counted(count, this.noun)} over ${counted(columns.length, "column")}`;
    this.#canvas.setAttribute("aria-label", label);
    this.#point();
  }

  get #step() {
    return (this.#canvas.clientWidth - this.#left - RIGHT) / this.#profiles?.columns.length;
  }

  #point(column) {
    if (!this.#profiles) return;
    const last = this.#profiles.columns.length - 1;
    this.#column = column === undefined ? null : clamp(column, 0, last);
    this.#caption.textContent = this.#describe();
    this.#draw();
  }

  #describe() {
    const { count, columns, mean, sd, lines } = this.#profiles;
    const at = this.#column;
    if (at !== null) {
      const spread = sd[at] === null ? "" : ` ± ${short(sd[at])}`;
      return `${columns[at]}: ${mean[at] === null ? "missing" : short(mean[at]) + spread}`;
    }
    if (count < 2) return counted(count, this.noun);
    const drawn = lines.length < count ? `; ${lines.length} drawn` : "";
    return `Mean ± one standard deviation of ${counted(count, this.noun)}${drawn}`;
  }

  #draw() {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!this.#profiles || !width) return;
    const pen = Object.assign(freshPen(canvas), { font: font(11) });

    const { columns, series, mean, sd, lines, range } = this.#profiles;
    const marks = series.length ? series : columns.map((name, start) => ({ name, start }));
    const widest = (texts) =>
      texts.reduce((most, text) => Math.max(most, pen.measureText(text).width), 0);
    const values = ticks(...range);
    this.#left = widest(values) + 10;
    const foot = Math.min(widest(marks.map(({ name }) => name)), LABEL_ROOM) + 8;
    const [left, step, bottom] = [this.#left, this.#step, height - foot];
    const x = (column) => left + (column + 0.5) * step;
    const y = (value) => bottom - ((value - range[0]) / (range[1] - range[0])) * (bottom - TOP);

    pen.textAlign = "right";
    for (const value of values) {
      pen.fillStyle = value ? LINE : MUTED;
      pen.fillRect(left, Math.round(y(value)), width - left - RIGHT, 1);
      pen.fillStyle = MUTED;
      pen.fillText(value, left - 5, y(value));
    }
    for (const { start } of series.slice(1)) {
      for (let at = TOP; at < bottom; at += 6) pen.fillRect(Math.round(x(start - 0.5)), at, 1, 3);
    }
    writeMarks(pen, marks, columns.length, x, bottom + 5);

    pen.beginPath();
    pen.rect(left, 0, width, bottom + 1);
    pen.clip();
    const breaks = new Set(series.map(({ start }) => start));
    const runs = (numbers) => unbrokenRuns(numbers, breaks);
    const through = (run, line) => run.map((column) => [x(column), y(line[column])]);
    const faint = clamp(1.2 / Math.sqrt(lines.length), 0.1, 0.6);
    Object.assign(pen, { strokeStyle: MUTED, lineWidth: 0.75, globalAlpha: faint });
    const stroke = (line) => {
      for (const run of runs(line)) trace(pen, through(run, line)).stroke();
    };
    lines.forEach(stroke);
    Object.assign(pen, { fillStyle: ACCENT, globalAlpha: 0.28 });
    const edges = edgesOf({ mean, sd });
    for (const run of runs(sd)) {
      const [upper, lower] = edges.map((edge) => widened(through(run, edge)));
      trace(pen, [...upper, ...lower.reverse()]).fill();
    }
    Object.assign(pen, { strokeStyle: ACCENT, lineWidth: 2, globalAlpha: 1 });
    stroke(mean);
    pen.fillStyle = INK;
    if (this.#column !== null) pen.fillRect(Math.round(x(this.#column)), TOP, 1, bottom - TOP);
  }
}

/** The lowest and highest value that one or more charts draw, with a little room. */
export function rangeOf(...charts) {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const chart of charts) {
    for (const value of [...chart.lines, ...edgesOf(chart)].flat()) {
      if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  const room = (high - low) * 0.04 || Math.abs(high) * 0.1 || 1;
  return low <= high ? [low - room, high + room] : [-1, 1];
}

/** The mean plus and minus one standard deviation. */
const edgesOf = ({ mean, sd }) =>
  [1, -1].map((side) => mean.map((value, at) => (value === null ? null : value + side * sd[at])));

const short = (value) => +value.toPrecision(4);

/** Write each name downwards, under the middle of its columns. In a collision, the wider wins. */
function writeMarks(pen, marks, count, x, top) {
  const places = marks.map(({ name, start }, index) => {
    const stop = marks[index + 1]?.start ?? count;
    return { name, length: stop - start, middle: x((start + stop - 1) / 2) };
  });
  const taken = [];
  pen.save();
  pen.rotate(Math.PI / 2);
  pen.textAlign = "left";
  for (const { name, middle } of places.sort((a, b) => b.length - a.length)) {
    if (taken.some((other) => Math.abs(other - middle) < 11)) continue;
    pen.fillText(name.length > 13 ? `${name.slice(0, 12)}…` : name, top, -middle, LABEL_ROOM);
    taken.push(middle);
  }
  pen.restore();
}

/** The runs of columns that a line may join: it crosses no gap, nor the start of a series. */
function unbrokenRuns(numbers, breaks) {
  const runs = [];
  numbers.forEach((value, column) => {
    if (value === null) return;
    if (breaks.has(column) || runs.at(-1)?.at(-1) !== column - 1) runs.push([]);
    runs.at(-1).push(column);
  });
  return runs;
}

/** A lone point becomes a dash, so that it shows. */
const widened = (points) =>
  points.length > 1 ? points : [-3, 3].map((by) => [points[0][0] + by, points[0][1]]);

function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of widened(points)) pen.lineTo(x, y);
  return pen;
}
