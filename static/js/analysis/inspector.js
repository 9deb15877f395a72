// The panel beside the tree: a search's hits, or the selected branch.

import { assayCard, geneLinks, pageOf } from "../embryo/cards.js";
import { EmbryoView } from "../embryo/view.js";
import { json, oneAtATime, url } from "../lib/api.js";
import { $, counted, el } from "../lib/dom.js";
import { LazyList } from "../lib/list.js";
import { typical } from "./clusters.js";
import { api, consensus, heatMap, noun } from "./source.js";

export class Inspector {
  #members = new LazyList($("#members .cards"));

  /** `onLook` hears when the heat map's slices move. */
  constructor(onLook) {
    this.embryo = new EmbryoView($("#branch .heat"), { onChange: onLook });
  }

  /** Show a branch's assays or, without a branch, those that the search `q` finds. */
  showSelection(branch, title, q) {
    $("#overview").hidden = Boolean(branch || q);
    $("#members").hidden = !(branch || q);
    $("#branch").hidden = !branch;
    const panel = $("#inspector");
    panel.scrollTop = 0;
    if (panel.getBoundingClientRect().top < 0) panel.scrollIntoView(); // on a phone, the page scrolls
    if (!branch && !q) return;
    const address = api("assays", branch ? { branch } : { q });
    $("#members a[download]").href = url(address, { format: "tsv" });
    this.#members.show(address, (assay) => assayCard({ ...assay, consensus }), {
      limit: 12,
      empty: "",
    });
    if (branch) {
      $("#branch h2").replaceChildren(title, " ", el("span", { class: "muted" }, branch));
      $("[data-action=deselect]").textContent = q ? "Back to the hits" : "Back to clusters";
      this.embryo.show((view) => heatMap(branch, view), `Heat map of ${title}`);
      this.#describe(branch);
    }
  }

  /** A new cut can make the selected branch a cluster. */
  retitle(title) {
    $("#branch h2").firstChild?.replaceWith(title);
  }

  #describe = oneAtATime(async (branch) => {
    const summary = await json(api("branch", { branch }));
    $("#branch .summary").replaceChildren(...geneLinks(summary.genes), ". ", ...typical(summary));
    if (!$("#terms")) return;
    const { items } = await json(api("terms", { branch, limit: 5 }));
    const lines = items.map(({ term, title, hits, size, q }) =>
      el(
        "li",
        {},
        title || term,
        " ",
        el("span", { class: "muted" }, `${hits} of ${size} genes, q ${q.toExponential(0)}`),
      ),
    );
    $("#terms .notes").replaceChildren(
      ...(lines.length ? lines : [el("li", {}, "None, at q ≤ 0.05.")]),
    );
  });
}

/** A note on a term that names assays of the space, which this tree does not hold. */
export function elsewhereNote({ term, elsewhere }) {
  const link = (id) => [el("a", { href: pageOf({ id, gene: id, consensus }) }, id), " "];
  const start = `${term}: ${counted(elsewhere.length, noun)} not in this tree: `;
  return el("li", {}, start, ...elsewhere.slice(0, 8).flatMap(link));
}
