// The page of a clustered table. Controls write to the address; `render` makes the page agree.

import { AddressState } from "../lib/address.js";
import { $, $$, counted } from "../lib/dom.js";
import { showColouring, watchColouring } from "../table/colouring.js";
import { Inspector } from "../table/inspector.js";
import { api, table } from "../table/source.js";
import { TreeModel } from "../tree/model.js";
import { Search } from "../tree/search.js";
import { TreeViewer } from "../tree/viewer.js";

const state = new AddressState(
  {
    branch: "",
    column_branch: "",
    q: "",
    rows: "",
    columns: "",
    tree_order: "",
    centre: String(table.scale.centre),
    contrast: String(table.scale.contrast),
    colours: table.scale.colours,
  },
  render,
);

const axisOf = ({ ids, names, tree }, leafPrefix) => ({
  count: ids.length,
  tree: tree && new TreeModel(tree, leafPrefix),
  label: (position) => [ids[position], names[position]],
});

const viewer = new TreeViewer($("#viewer"), {
  rows: axisOf(table.rows, "GENE"),
  columns: axisOf(table.columns, "ARRY"),
  matrix: {
    address: api("matrix"),
    name: $("#table").dataset.unit,
    scale: showColouring(state.values),
  },
  noun: "row",
  onSelect: (axis, node) => select(axis, axis.tree.name(node)),
  onStretch: (axis, stretch) => select(axis, stretch && `${stretch[0] + 1}-${stretch[1]}`),
  onMove: () => state.set({ rows: rows.span, columns: columns.span }),
});
const { rows, columns } = viewer;
const search = new Search(state, (q) => api("search", { q }), mark);

const inspector = new Inspector((position) => {
  const { tree } = rows;
  select(rows, tree ? tree.name(tree.order[position]) : `${position + 1}-${position + 1}`);
  viewer.frame(position, position + 1);
});

function select(axis, name) {
  state.set({ [axis === rows ? "branch" : "column_branch"]: name }, { step: true });
}

/** Select the branch or the positions that a name means. Gives it back, if it means any. */
function restoreSelection(axis, name) {
  const [first, last] =
    name
      .match(/^(\d+)-(\d+)$/)
      ?.slice(1)
      .map(Number) ?? [];
  axis.stretch = first >= 1 && first <= last && last <= axis.span.count ? [first - 1, last] : null;
  axis.selected = axis.tree?.named(name) ?? null;
  return axis.selection ? name : "";
}

function mark(matches, zooms) {
  const found = Object.entries({ row: rows, column: columns }).map(([noun, axis]) => {
    axis.marks = new Set(matches.flatMap((match) => match[`${noun}s`]).sort((a, b) => a - b));
    return axis.marks.size && counted(axis.marks.size, noun);
  });
  if (zooms) frameHits();
  viewer.redraw();
  const missed = matches.filter((match) => !match.rows.length && !match.columns.length);
  return {
    heading: found.filter(Boolean).join(" and "),
    notes: missed.map((match) => search.notFound(match)),
  };
}

function frameHits() {
  const found = [...rows.marks];
  if (found.length) viewer.frame(found[0], found.at(-1) + 1);
}

function render(changed) {
  const { values } = state;
  const any = (...names) => names.some((name) => changed.has(name));
  rows.span.restore(values.rows);
  columns.span.restore(values.columns);
  if (any("centre", "contrast", "colours")) viewer.recolour(showColouring(values));
  if (any("q")) search.render();
  if (any("branch", "column_branch", "q", "tree_order")) {
    const selection = {
      branch: restoreSelection(rows, values.branch),
      column_branch: restoreSelection(columns, values.column_branch),
      q: values.q,
    };
    $("#tree-order").checked = Boolean(values.tree_order);
    inspector.show(selection, values.tree_order);
    for (const button of $$("[data-action=parent]")) {
      button.hidden = rows.selected === null;
      button.disabled = rows.selected === rows.tree.root;
    }
  }
  viewer.redraw();
}

const actions = {
  deselect: () => state.set({ branch: "", column_branch: "" }, { step: true }),
  parent: () => select(rows, rows.tree.name(rows.tree.parent[rows.selected])),
  zoom: () => {
    if (!rows.selection) frameHits();
    for (const axis of [rows, columns]) if (axis.selection) viewer.frame(...axis.selection, axis);
  },
};
for (const button of $$("[data-action]")) {
  button.addEventListener("click", actions[button.dataset.action]);
}
$("#tree-order").addEventListener("input", ({ target }) =>
  state.set({ tree_order: target.checked ? "on" : "" }),
);
watchColouring((changes) => state.set(changes));

state.start();
