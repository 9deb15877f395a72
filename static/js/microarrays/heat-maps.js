// Small heat maps with every row named. Pointing at a cell reads it out.

import { ColourScale } from "../lib/colours.js";
import { $, $$, clamp, el } from "../lib/dom.js";

const MOST_NAMED_COLUMNS = 60;

export function showHeatMaps(maps, palettes) {
  const canvases = maps.map(() => el("canvas", { role: "img", "aria-label": "Heat map" }));
  $("#heat-maps").append(...maps.map((map, index) => figureOf(map, canvases[index])));

  function paint() {
    const colours = palettes[$("[name=colours]:checked").value];
    const scales = maps.map(({ low, high }) => new ColourScale({ low, high, colours }));
    for (const [at, { values, columns }] of maps.entries()) {
      scales[at].paint(canvases[at], values.flat(), columns.length);
    }
    $("#colour-key").replaceChildren(...scales[0].key());
  }
  for (const choice of $$("[name=colours]")) choice.addEventListener("change", paint);
  paint();
}

const short = (value) => String(+value.toPrecision(3)).replace("-", "−");

const labelOf = ({ name, score }) =>
  el("div", { title: name }, score && el("span", { class: "score" }, score), name);

function figureOf({ title, rows, columns, series, values }, canvas) {
  const reading = el("figcaption", { class: "muted" });
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const at = (offset, length, items) =>
      clamp(Math.floor((offset / length) * items.length), 0, items.length - 1);
    const row = at(offsetY, canvas.clientHeight, rows);
    const column = at(offsetX, canvas.clientWidth, columns);
    const value = values[row][column];
    reading.textContent =
      value === null ? "" : `${short(value)}: ${rows[row].name} · ${columns[column].name}`;
  });
  canvas.addEventListener("pointerleave", () => reading.replaceChildren());
  const grid = el(
    "div",
    { class: "heat-map" },
    el("div", { class: "column-names" }, ...columnNames(columns, series)),
    el("div", { class: "row-names" }, ...rows.map(labelOf)),
    canvas,
  );
  grid.style.setProperty("--rows", rows.length);
  grid.style.setProperty(
    "--named-columns",
    columns.length <= MOST_NAMED_COLUMNS ? columns.length : 20,
  );
  const region = {
    class: "scrolls",
    role: "region",
    "aria-label": title || "Heat map",
    tabindex: 0,
  };
  return el("figure", {}, title && el("h3", {}, title), el("div", region, grid), reading);
}

/** Every column's name or, where there is no room, each series' at its start. */
function columnNames(columns, series) {
  if (columns.length <= MOST_NAMED_COLUMNS) return columns.map(labelOf);
  const step = Math.ceil(columns.length / 20);
  const some = columns
    .map(({ name }, start) => ({ name, start }))
    .filter((_, at) => at % step === 0);
  return (series.length ? series : some).map(({ name, start }, index, marks) => {
    const label = labelOf({ name });
    label.className = "series";
    const length = (marks[index + 1]?.start ?? columns.length) - start;
    label.style.width = `${(100 * length) / columns.length}%`;
    return label;
  });
}
