// Lists of terms: by how many datasets cover them, or those that one dataset covers.

import { url } from "../lib/api.js";
import { $, $$, counted, el } from "../lib/dom.js";
import { LazyList } from "../lib/list.js";

function termRow(term, figure, ...details) {
  const id = term.term === term.title ? "" : `${term.term} · `;
  const facts = el("small", {}, id, counted(term.genes, "gene"), ...details);
  const number = el("span", { class: "number muted" }, figure);
  return el("div", { class: "term" }, el("span", {}, term.title), number, facts);
}

function coveredRow(term) {
  const best = el("a", { href: url("compendium/dataset", { name: term.best }) }, term.best);
  const figure = counted(term.significant, "dataset");
  return termRow(term, figure, ...(term.best ? [" · best in ", best] : []));
}

for (const group of $$("[data-group]")) {
  const [list, search] = [new LazyList(group), $("#query [name=q]")];
  const onTotal = (total) => {
    $("[data-count]", group.parentElement).textContent = total.toLocaleString("en");
  };
  const show = () => {
    const address = url(group.dataset.group, { q: search.value });
    list.show(address, coveredRow, { limit: 100, empty: "None.", onTotal });
  };
  search.addEventListener("input", show);
  show();
}
for (const list of $$("[data-tests]")) {
  const row = (term) => termRow(term, `q ${term.q.toExponential(1)}`);
  new LazyList(list).show(list.dataset.tests, row, { limit: 100, empty: "None." });
}
$("#query select")?.addEventListener("change", ({ target }) => target.form.requestSubmit());
