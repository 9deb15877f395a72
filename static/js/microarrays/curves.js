// The ROC and precision-recall curves, each over a dotted line for chance.

import { Plot } from "../charts/plot.js";
import { ACCENT, MUTED } from "../lib/canvas.js";
import { $ } from "../lib/dom.js";

export function showCurves([falseRate, recall, precision]) {
  const roc = falseRate.map((rate, at) => [rate, recall[at]]);
  addCurve($("#roc"), ["False positive rate", "True positive rate"], [[0, 0], ...roc], [0, 1]);
  const steps = precision.flatMap((level, at) => [
    [recall[at - 1] ?? 0, level],
    [recall[at], level],
  ]);
  addCurve($("#precision"), ["Recall", "Precision"], steps, [precision.at(-1), precision.at(-1)]);
}

function addCurve(container, titles, points, chance) {
  const plot = new Plot(container, (pen, x, y) => {
    const stroke = (line, strokeStyle, lineWidth, dashes) => {
      Object.assign(pen, { strokeStyle, lineWidth }).setLineDash(dashes);
      pen.beginPath();
      for (const [across, up] of line) pen.lineTo(x(across), y(up));
      pen.stroke();
    };
    stroke(chance.entries(), MUTED, 1, [2, 3]);
    stroke(points, ACCENT, 2, []);
  });
  plot.show(...titles.map((title) => ({ title, low: 0, high: 1 })));
}
