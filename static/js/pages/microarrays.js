// The result of a microarray analysis: whichever pictures and lists its job has left.

import { ProfileChart, rangeOf } from "../charts/profiles.js";
import { json } from "../lib/api.js";
import { $, $$, el } from "../lib/dom.js";
import { showCurves } from "../microarrays/curves.js";
import { showHeatMaps } from "../microarrays/heat-maps.js";
import { showList, showPerformance } from "../microarrays/lists.js";
import { showScatter } from "../microarrays/scatter.js";

const result = $("#result");
const view = await json(result.dataset.view);

if (view.heat_maps) showHeatMaps(view.heat_maps, JSON.parse(result.dataset.palettes));
if (view.curves) showCurves(view.curves);
if (view.scatter) showScatter($("#scatter"), view.scatter);
if (view.performance) showPerformance($("#performance"), view.performance);
for (const panel of $$("[data-list]")) showList(panel, view.lists[panel.dataset.list]);
for (const [title, profiles] of Object.entries(view.profiles ?? {})) {
  const range = rangeOf(...Object.values(view.profiles));
  $("#profiles").append(el("h3", {}, title));
  new ProfileChart($("#profiles"), { noun: result.dataset.noun }).show(profiles, { range });
}
result.removeAttribute("aria-busy");
