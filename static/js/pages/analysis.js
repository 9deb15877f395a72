// The analysis page. Controls write to the address; `render` makes the page agree with it.

import { ClusterCards } from "../analysis/clusters.js";
import { ImageGrid } from "../analysis/grid.js";
import { elsewhereNote, Inspector } from "../analysis/inspector.js";
import { api, consensus, noun, run, similarity } from "../analysis/source.js";
import { AXES, isSolid, space } from "../embryo/space.js";
import { AddressState } from "../lib/address.js";
import { json, oneAtATime, url } from "../lib/api.js";
import { $, $$, counted, sentence, toast } from "../lib/dom.js";
import { TreeModel } from "../tree/model.js";
import { Search } from "../tree/search.js";
import { TreeViewer } from "../tree/viewer.js";

const OVERLAP = {
  low: 0,
  high: 1,
  colours: ["#ffffff", "#cfe3ec", "#6fa8cc", "#2c5f9e", "#131f4f"],
};
const SIGNED = {
  low: -1,
  high: 1,
  colours: ["#1f4f96", "#8fbcdb", "#ffffff", "#f0a07c", "#9c1127"],
};

const tools = $("#tools").elements;
const state = new AddressState(
  {
    view: "tree",
    clusters: tools.count.defaultValue,
    branch: "",
    q: "",
    show: "annotation",
    matrix: "on",
    rows: "",
    columns: "",
    voxel: "",
    names: "",
    tree: "",
    width: $("[name=width]").defaultValue,
  },
  render,
  ["names", "width"],
);
const sent = await json(api("tree"));
const tree = new TreeModel(sent);

function assayAt(position) {
  const leaf = tree.order[position];
  return { id: sent.ids[leaf], gene: sent.genes[leaf], has_image: sent.has_image[leaf], consensus };
}

// A branch's name means something only in one run of the analysis, so the address says which.
const THIS_TREE = run.slice(0, 6);
const selectBranch = (branch) => state.set({ branch, tree: THIS_TREE }, { step: true });
const select = (node) => selectBranch(tree.name(node));

const viewer = new TreeViewer($("#viewer"), {
  rows: {
    count: tree.count,
    tree,
    label: (at) => [assayAt(at).gene, consensus ? "" : assayAt(at).id],
  },
  matrix: {
    address: api("matrix"),
    name: sentence(similarity),
    scale: similarity === "correlation" ? SIGNED : OVERLAP,
  },
  noun,
  onSelect: (_, node) => select(node),
  onMove: () => state.set({ rows: viewer.rows.span, columns: viewer.columns.span }),
});
const { rows } = viewer;
const grid = new ImageGrid($("#grid"), rows, assayAt, select);
const inspector = new Inspector((voxel) => state.set({ voxel }));
const search = new Search(state, (q) => api("search", { q }), mark);
const cards = new ClusterCards(selectBranch);

/** The user's names for branches, kept in the address as lines of `NODE12X=name`. */
const branchNames = () =>
  new Map([...state.values.names.matchAll(/^(\w+)=(.+)$/gm)].map((match) => match.slice(1)));

function repaint() {
  viewer.redraw();
  grid.update();
}

function selectionTitle() {
  if (rows.selected === null) return "";
  const cluster = rows.clusters.indexOf(rows.selected) + 1;
  return `${cluster ? `Cluster ${cluster}: ` : ""}${counted(tree.size(rows.selected), noun)}`;
}

const loadCut = oneAtATime(async () => {
  const { branches } = await json(api("cut", { clusters: state.values.clusters }));
  rows.clusters = branches.map((name) => tree.named(name));
  inspector.retitle(selectionTitle());
  repaint();
});

function mark(matches, zooms) {
  const found = matches.flatMap(({ leaves }) => leaves.map((leaf) => tree.start[leaf]));
  found.sort((a, b) => a - b);
  rows.marks = new Set(found);
  if (found.length && zooms) {
    viewer.frame(found[0], found.at(-1) + 1);
    grid.reveal(found[0], found[0] + 1);
  }
  repaint();
  const notes = matches.flatMap((match) => {
    if (match.elsewhere.length) return elsewhereNote(match);
    return match.leaves.length ? [] : search.notFound(match);
  });
  return { heading: found.length && counted(rows.marks.size, noun), notes };
}

function showSlices(text) {
  const voxel = text.split(",").map(Number);
  const isValid =
    voxel.length === 3 && voxel.every((at, axis) => at >= 0 && at < space.shape[axis]);
  inspector.embryo.look(isValid ? voxel : null);
  const link = $("#heat-picture");
  link.href = url(link.href, { slice: isValid ? voxel[AXES.indexOf(space.default_axis)] : null });
}

function render(changed) {
  const { view, clusters, branch, q, show, matrix, voxel } = state.values;
  const any = (...names) => names.some((name) => changed.has(name));
  rows.selected = tree.named(branch);
  rows.span.restore(state.values.rows);
  viewer.columns.span.restore(state.values.columns);
  viewer.showsMatrix = tools.matrix.checked = matrix === "on";
  if (any("view")) {
    tools.view.value = view === "grid" ? view : "tree";
    for (const part of $$("[data-in-view]")) part.hidden = part.dataset.inView !== tools.view.value;
  }
  if (any("show") && $("#pictures")) {
    $("#pictures").show.value = show;
    grid.showRaw(show === "raw");
  }
  if (any("clusters")) {
    tools.clusters.value = tools.count.value = clusters;
    loadCut();
    cards.show(clusters);
  }
  if (any("q")) search.render();
  if (any("branch")) cards.describe(branch);
  if (any("names")) cards.rename(branchNames());
  $("#branch-name").value = branchNames().get(branch) ?? "";
  if (any("width")) $("[name=width]").value = state.values.width;
  if (any("voxel") && isSolid) showSlices(voxel);
  if (any("branch", "q")) inspector.showSelection(tree.name(rows.selected), selectionTitle(), q);
  if (any("branch", "view") && rows.selected !== null) {
    grid.reveal(tree.start[rows.selected], tree.stop[rows.selected]);
  }
  $("[data-action=parent]").disabled = rows.selected === tree.root;
  repaint();
}

$("#tools").addEventListener("input", ({ target }) => {
  const { name, value } = target;
  if (name === "view") state.set({ view: value }, { step: true });
  if (name === "matrix") state.set({ matrix: target.checked ? "on" : "off" });
  if ((name === "clusters" || name === "count") && value && target.validity.valid) {
    state.set({ clusters: target.valueAsNumber, branch: "", q: "" });
  }
});
$("#pictures")?.addEventListener("input", ({ target }) =>
  state.set({ show: target.value }, { step: true }),
);

$("#branch-name").addEventListener("input", ({ target }) => {
  const names = [...branchNames().set(state.values.branch, target.value)].filter(
    ([, name]) => name,
  );
  state.set({ names: names.map((entry) => entry.join("=")).join("\n") });
});
$("[name=width]").addEventListener("change", ({ target }) => state.set({ width: target.value }));

async function showMethods() {
  if (!$("#methods").open) return;
  const texts = await json(api("methods", { clusters: state.values.clusters }));
  for (const part of $$("[data-part]")) part.textContent = texts[part.dataset.part];
}
$("#methods").addEventListener("toggle", showMethods);

const actions = {
  deselect: () => select(null),
  parent: () => select(tree.parent[rows.selected]),
  zoom: () => {
    state.set({ view: "tree" });
    viewer.frameNode(rows.selected);
  },
};
for (const button of $$("[data-action]"))
  button.addEventListener("click", actions[button.dataset.action]);

if (state.values.tree && state.values.tree !== THIS_TREE) {
  state.set({ branch: "", names: "", rows: "", columns: "", tree: "" });
  toast(
    "This analysis has run again since that address was saved, so its selection no longer holds.",
  );
}
if (!/^[1-9]\d*$/.test(state.values.clusters)) state.set({ clusters: tools.count.defaultValue });
state.start();
showMethods(); // the menu may have been opened while the tree loaded
