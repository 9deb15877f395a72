// Cases on two principal components. A click or a search names them.

import { Plot } from "../charts/plot.js";
import { ACCENT, INK, MARK } from "../lib/canvas.js";
import { $, $$, clamp } from "../lib/dom.js";
import { matcher } from "./lists.js";

const MOST_NAMED = 12;
const REACH = 20; // how far from a point a click may land, in pixels

export function showScatter(panel, { names, shares, axes }) {
  const [choices, search, status] = [$$("select", panel), $("input", panel), $(".found", panel)];
  const cases = names.map((_, index) => index);
  const radius = clamp(40 / Math.sqrt(cases.length), 1.5, 4.5);
  const place = (index) => {
    const [across, up] = choices.map(({ value }) => axes[value][index]);
    return [plot.x(across), plot.y(up)];
  };
  let marked = [];

  const plot = new Plot(panel, (pen) => {
    const dots = (chosen, size, fillStyle, globalAlpha) => {
      Object.assign(pen, { fillStyle, globalAlpha });
      for (const index of chosen) {
        pen.beginPath();
        pen.arc(...place(index), size, 0, 2 * Math.PI);
        pen.fill();
      }
    };
    dots(cases, radius, ACCENT, marked.length ? 0.25 : 0.6);
    dots(marked, radius + 1.5, MARK, 1);
    pen.fillStyle = INK;
    for (const index of marked.length <= MOST_NAMED ? marked : []) {
      const [x, y] = place(index);
      const side = x > plot.canvas.clientWidth / 2 ? -1 : 1;
      pen.textAlign = side < 0 ? "right" : "left";
      pen.fillText(names[index].slice(0, 24), x + side * (radius + 5), y);
    }
  });

  function mark(chosen, otherwise = "Click a point to name it.") {
    marked = chosen;
    const rest = chosen.length - MOST_NAMED;
    const listed = chosen.slice(0, MOST_NAMED).map((index) => names[index]);
    status.textContent =
      (rest > 0 ? `${chosen.length} found: ` : "") + listed.join("; ") || otherwise;
    plot.draw();
  }

  function showAxes() {
    const axisOf = ({ value }) => ({
      title: `PC${+value + 1}: ${(100 * shares[value]).toFixed(1)}% of the variance`,
      low: axes[value].reduce((a, b) => Math.min(a, b)),
      high: axes[value].reduce((a, b) => Math.max(a, b)),
    });
    plot.show(...choices.map(axisOf));
  }

  plot.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const distances = cases.map(place).map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const least = distances.reduce((a, b) => Math.min(a, b), REACH);
    search.value = "";
    mark(cases.filter((index) => distances[index] === least));
  });
  search.addEventListener("input", () => {
    if (!search.value.trim()) return mark([]);
    const matches = matcher(search.value);
    mark(
      cases.filter((index) => matches(names[index])),
      "Nothing has that name.",
    );
  });
  for (const choice of choices) choice.addEventListener("change", showAxes);
  showAxes();
  mark([]);
}
