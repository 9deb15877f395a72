// A space's territories: the map, and a card for each.

import { geneLinks, picture } from "../embryo/cards.js";
import { isSolid, space, spacePath, thumbnail } from "../embryo/space.js";
import { EmbryoView } from "../embryo/view.js";
import { AddressState } from "../lib/address.js";
import { url } from "../lib/api.js";
import { $, counted, el, showSliderValues } from "../lib/dom.js";
import { followLevels, showLevels } from "../lib/levels.js";
import { LazyList } from "../lib/list.js";

const PICTURE = `pictures/${spacePath}/territories.png`;
const form = $("#tools");
const tools = form.elements;
const figureWidth = $("[name=width]");
const map = new EmbryoView($("#map"));
const cards = new LazyList($("#territories"));
const defaults = {
  count: tools.count.defaultValue,
  levels: "strong,moderate,weak",
  width: figureWidth.defaultValue,
};
const state = new AddressState(defaults, render);

function card({ territory, voxels, markers, terms, colour }, cut) {
  const swatch = el("span", { class: "swatch" });
  swatch.style.background = colour;
  const region = url(`${spacePath}/region`, {
    territory,
    territories: cut.count,
    levels: cut.levels,
  });
  const table = url(`api/${spacePath}/territories/${territory}/terms`, { ...cut, format: "tsv" });
  return el(
    "div",
    { class: "card" },
    el(
      "span",
      { class: "pictures" },
      picture(thumbnail(PICTURE, { ...cut, territory }), `Territory ${territory}`),
    ),
    el(
      "span",
      { class: "caption" },
      swatch,
      el("strong", {}, `Territory ${territory}`),
      el("span", { class: "muted" }, counted(voxels, isSolid ? "voxel" : "pixel")),
    ),
    el("p", {}, ...(markers.length ? geneLinks(markers) : ["No gene marks it."])),
    terms.length > 0 &&
      el(
        "p",
        {},
        "Enriched: ",
        el("a", { href: table, download: "" }, terms.slice(0, 3).join("; ")),
      ),
    el("a", { href: region }, "Search this region"),
  );
}

function render(changed) {
  const { count, levels, width } = state.values;
  tools.count.value = count;
  showSliderValues();
  figureWidth.value = width;
  showLevels(form, levels);
  if (!changed.has("count") && !changed.has("levels")) return;
  const cut = { count, levels };
  map.show(
    (view) => url(PICTURE, { ...cut, ...view, v: space.revision }),
    "Map of the territories",
  );
  cards.show(url(`api/${spacePath}/territories`, cut), (entry) => card(entry, cut), { limit: 40 });
}

followLevels(form, (levels) => state.set({ levels }));
tools.count.addEventListener("input", () => state.set({ count: tools.count.value }));
figureWidth.addEventListener("change", () => state.set({ width: figureWidth.value }));
form.addEventListener("submit", (event) => event.preventDefault());
state.start();
