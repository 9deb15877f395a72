// The clusters of the cut, each as a card. Their trust takes longer, and is filled in after.

import { pageOf, picture } from "../embryo/cards.js";
import { json, oneAtATime } from "../lib/api.js";
import { $, $$, counted, el } from "../lib/dom.js";
import { LazyList } from "../lib/list.js";
import { clusterColour } from "../tree/axis.js";
import { api, consensus, heatMap, noun } from "./source.js";

const PAUSE = 300; // milliseconds that the slider rests before its cut is judged

export class ClusterCards {
  #list = new LazyList($("#overview .cards"));
  #trust = new Map();
  #names = new Map();
  #clusters;
  #timer;
  #selected;
  #onSelect;

  constructor(onSelect) {
    this.#onSelect = onSelect;
  }

  show(clusters) {
    $("#overview h2").textContent = counted(Number(clusters), "cluster");
    [this.#clusters, this.#trust] = [clusters, new Map()];
    this.#list.show(api("clusters", { clusters }), (entry) => this.#card(entry), { limit: 12 });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#judge(clusters), PAUSE);
  }

  /** Show the user's names, given by branch. */
  rename(names) {
    this.#names = names;
    for (const card of $$("#overview .card")) this.#annotate(card);
  }

  /** Repeat a cluster's figures in the panel of the selected branch. */
  describe(branch) {
    this.#selected = branch;
    const trust = this.#trust.get(branch);
    const doubts = trust?.doubts.length ? `: ${trust.doubts.join(" and ")}` : "";
    $("#branch .trust").textContent = trust ? `${figures(trust)}${doubts}.` : "";
  }

  #judge = oneAtATime(async (clusters) => {
    const { items } = await json(api("trust", { clusters, limit: 1000 }));
    if (clusters !== this.#clusters) return;
    this.#trust = new Map(items.map((trust) => [trust.branch, trust]));
    this.rename(this.#names);
    this.describe(this.#selected);
  });

  #annotate(card) {
    const { branch } = card.dataset;
    const trust = this.#trust.get(branch);
    $(".name", card).textContent = this.#names.get(branch) ?? "";
    if (!trust) return;
    const badges = trust.doubts.map((doubt) => el("span", { class: "badge" }, doubt));
    $(".trust", card).replaceChildren(figures(trust), " ", ...badges);
  }

  #card(entry) {
    const { cluster, branch, size, genes } = entry;
    const card = el(
      "div",
      { class: "card", "data-branch": branch },
      el(
        "button",
        { type: "button", onclick: () => this.#onSelect(branch) },
        el(
          "span",
          { class: "pictures" },
          picture(heatMap(branch, { size: 320 }), "Heat map of cluster"),
        ),
        el(
          "span",
          { class: "caption" },
          el("span", { class: "chip" }, cluster),
          el("strong", { class: "name" }),
          counted(size, noun),
        ),
      ),
      el("p", { class: "gene" }, genes.slice(0, 8).join(", ")),
      el("p", { class: "muted" }, ...typical(entry)),
      el("p", { class: "muted trust" }, "Judging…"),
    );
    card.style.setProperty("--cluster", clusterColour(cluster - 1));
    this.#annotate(card);
    return card;
  }
}

const figures = ({ coherence, stability }) =>
  `Coherence ${coherence?.toFixed(2) ?? "–"}, stability ${stability?.toFixed(2) ?? "–"}`;

export const typical = ({ typical_id: id, typical_gene: gene }) => [
  "Typical: ",
  el(
    "a",
    { href: pageOf({ id, gene, consensus }) },
    el("span", { class: "gene" }, gene),
    !consensus && ` ${id}`,
  ),
];
