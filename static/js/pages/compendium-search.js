// The hits of a co-expression search: a strip of the heat map for each gene in each top dataset.

import { ColourScale } from "../lib/colours.js";
import { $, $$, clamp, toast } from "../lib/dom.js";

const table = $("#hits");
const map = JSON.parse(table.dataset.heatMap);
const spans = [...new Set(map.datasets)].map((name) => [
  map.datasets.indexOf(name),
  map.datasets.lastIndexOf(name) + 1,
]);
const strips = $$("tbody tr", table).flatMap((row, gene) =>
  $$("canvas", row).map((canvas, dataset) => ({
    canvas,
    values: map.values[gene].slice(...spans[dataset]),
    conditions: map.conditions.slice(...spans[dataset]),
  })),
);

function draw() {
  const colours = map.palettes[$("[name=colours]:checked").value];
  const scale = new ColourScale({ low: -map.contrast, high: map.contrast, colours });
  for (const { canvas, values } of strips) scale.paint(canvas, values, values.length);
  $("#key").replaceChildren(...scale.key());
}

for (const { canvas, values, conditions } of strips) {
  const read = ({ offsetX }) => {
    const along = Math.floor((offsetX / canvas.clientWidth) * values.length);
    const column = clamp(along, 0, values.length - 1);
    canvas.title = `${conditions[column]}: ${values[column]?.toFixed(2) ?? "not measured"}`;
  };
  canvas.addEventListener("pointermove", read);
  canvas.addEventListener("click", (event) => {
    read(event);
    toast(canvas.title); // a finger gets no tooltip
  });
}
draw();
$(".heat-foot").addEventListener("change", draw);

const form = $("#query");
form.addEventListener("change", ({ target }) => target.name !== "q" && form.requestSubmit());
// Back restores the controls as they were left, which is one change ahead of the hits.
addEventListener("pageshow", () => form.reset());
