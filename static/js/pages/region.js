// Region search. The strokes live after the address's `#`, where their length is no trouble.

import { Brush } from "../embryo/brush.js";
import { assayCard } from "../embryo/cards.js";
import { spacePath } from "../embryo/space.js";
import { EmbryoView } from "../embryo/view.js";
import { AddressState } from "../lib/address.js";
import { request, save, url } from "../lib/api.js";
import { $, counted, showSliderValues } from "../lib/dom.js";
import { followLevels, showLevels } from "../lib/levels.js";
import { LazyList } from "../lib/list.js";

const form = $("#tools");
const tools = form.elements;
const hits = new LazyList($("#hits"));
const embryo = new EmbryoView($("#easel"), { pickable: false });
const state = new AddressState(
  {
    name: "",
    as_gene: "",
    analysis: "",
    branch: "",
    territory: "",
    territories: "",
    per_gene: "",
    share: tools.share.defaultValue,
    margin: tools.margin.defaultValue,
    levels: "strong,moderate,weak",
  },
  render,
);
const earlier = []; // what Undo goes back to
let strokes = readStrokes();

function readStrokes() {
  try {
    return [...JSON.parse(decodeURIComponent(location.hash.slice(1)))];
  } catch {
    return [];
  }
}

function painting() {
  const { name, analysis, branch, share, territory, territories } = state.values;
  const numbers = Object.entries({ analysis, territory, territories }).map(([key, text]) => [
    key,
    Number(text) || null,
  ]);
  return {
    strokes,
    name: name || null,
    as_gene: Boolean(state.values.as_gene),
    branch,
    share: share / 100,
    ...Object.fromEntries(numbers),
  };
}

function address(ending, parameters) {
  const { margin, levels, per_gene } = state.values;
  return url(`api/${spacePath}/region${ending}`, { margin, levels, per_gene, ...parameters });
}

async function picture(view) {
  const response = await request(address(".png", view), painting());
  return URL.createObjectURL(await response.blob());
}

function render() {
  const { name, analysis, territory, share, margin, levels, per_gene } = state.values;
  [tools.name.value, tools.share.value, tools.margin.value] = [name, share, margin];
  tools.per_gene.checked = Boolean(per_gene);
  showLevels(form, levels);
  showSliderValues();
  const hasStart = name || analysis || territory;
  $("#share").hidden = !analysis;
  $("#undo").disabled = !earlier.length && !strokes.length;
  $("#clear").disabled = !hasStart && !strokes.length;
  embryo.show(picture, "The embryo, with the painted region");
  const onTotal = (total) => {
    $("#summary").textContent = total ? counted(total, "hit") : "Hits";
    $("#table").disabled = !total;
  };
  if (hasStart || strokes.some(({ mode }) => mode === "present")) {
    const card = (hit) => assayCard({ ...hit, consensus: per_gene && { levels } });
    hits.show(address(""), card, {
      body: painting(),
      onTotal,
      empty: "Nothing is expressed there.",
    });
  } else {
    onTotal(0);
    hits.say("Paint where expression should be, and the best matches appear here.");
  }
}

function restore({ strokes: wanted, ...start }) {
  strokes = wanted;
  const fragment = strokes.length ? `#${encodeURIComponent(JSON.stringify(strokes))}` : "";
  history.replaceState(null, "", location.pathname + location.search + fragment);
  state.set(start);
  render();
}

function change(next) {
  const { name, as_gene, analysis, branch, territory } = state.values;
  earlier.push({ strokes, name, as_gene, analysis, branch, territory });
  restore(next);
}

const undo = () => restore(earlier.pop() ?? { strokes: strokes.slice(0, -1) });
const startFrom = (name) =>
  change({ strokes: [], name, as_gene: "", analysis: "", branch: "", territory: "" });

for (const plane of embryo.planes) {
  const settings = () => ({ mode: tools.mode.value, radius: tools.radius.valueAsNumber });
  new Brush(embryo, plane, settings, (stroke) => change({ strokes: [...strokes, stroke] }));
}

form.addEventListener("input", ({ target }) => {
  if (["margin", "share"].includes(target.name)) state.set({ [target.name]: target.value });
  if (target.name === "per_gene") state.set({ per_gene: target.checked ? 1 : "" });
});
followLevels(form, (levels) => state.set({ levels }));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const name = tools.name.value.trim();
  if (!name) return;
  await request(address("", { limit: 0 }), { name }); // an unknown name leaves the painting alone
  startFrom(name);
});
$("#undo").addEventListener("click", undo);
$("#clear").addEventListener("click", () => startFrom(""));
$("#table").addEventListener("click", () => save(address("", { format: "tsv" }), painting()));
addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && event.target !== tools.name) undo();
});

addEventListener("hashchange", () => change({ strokes: readStrokes() }));

state.start();
