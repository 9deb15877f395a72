// What an upload was understood to hold: each pattern with its files and its coverage.

import { assayCard } from "../embryo/cards.js";
import { url } from "../lib/api.js";
import { $, el } from "../lib/dom.js";
import { LazyList } from "../lib/list.js";

const percent = (share) => (share && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`);

function contactCard(contact) {
  const { coverage, outside, files } = contact;
  const words = coverage ? `Covers ${percent(coverage)}` : "Empty";
  const card = assayCard(contact);
  card.title = files.join("\n");
  card.append(
    el(
      "span",
      { class: "coverage" },
      el("meter", { value: coverage, "aria-label": "Share of the embryo" }),
      outside ? `${words}, ${percent(outside)} outside` : words,
    ),
  );
  return card;
}

const cards = $("[data-contacts]");
const list = new LazyList(cards);
const show = () =>
  list.show(url(cards.dataset.contacts, { order: $("#order").order.value }), contactCard);

$("#order").addEventListener("change", show);
show();
