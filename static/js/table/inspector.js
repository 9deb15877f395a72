// The panel beside a table: the selection's profiles and rows.

import { ProfileChart } from "../charts/profiles.js";
import { json, oneAtATime } from "../lib/api.js";
import { $, counted, el } from "../lib/dom.js";
import { LazyList } from "../lib/list.js";
import { api } from "./source.js";

export class Inspector {
  #chart = new ProfileChart($("#profiles"));
  #list = new LazyList($("#members .row-list"));

  /** `onRow(position)` hears a click on a listed row. */
  constructor(onRow) {
    this.onRow = onRow;
  }

  /** `selection` holds the API's `branch`, `column_branch` and `q`. */
  show(selection, treeOrder) {
    const isPart = Object.values(selection).some(Boolean);
    $("#about").hidden = isPart;
    $("#members").hidden = !isPart;
    $("[data-action=deselect]").hidden = !(selection.branch || selection.column_branch);
    $("[data-action=zoom]").hidden = !isPart;
    this.#loadProfiles(selection, treeOrder, isPart);
    if (isPart) this.#list.show(api("rows", selection), (row) => this.#row(row), { limit: 100 });
  }

  #loadProfiles = oneAtATime(async (selection, treeOrder, isPart) => {
    const profiles = await json(api("profiles", { ...selection, tree_order: treeOrder }));
    const { branch, column_branch: columns } = selection;
    const width = columns ? ` × ${counted(profiles.columns.length, "column")}` : "";
    $("#selection").hidden = !profiles.count;
    $("#selection h2").replaceChildren(
      isPart ? `${counted(profiles.count, "row")}${width} ` : "All rows",
      el("span", { class: "muted" }, branch),
    );
    this.#chart.show(profiles);
  });

  #row({ position, id, name }) {
    return el(
      "button",
      { type: "button", title: name || null, onclick: () => this.onRow(position) },
      el("span", {}, id),
      el("span", { class: "muted" }, name),
    );
  }
}
