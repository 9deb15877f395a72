// The strip of photographs, each with how it stands.

import { $, el } from "../lib/dom.js";

function standing({ state }, result) {
  if (state === "left out") return state;
  if (result?.problem) return "needs help";
  if (state === "accepted") return state;
  return result?.doubts.length ? "in doubt" : "";
}

export class Queue {
  #batch;
  #cards;

  constructor(container, batch, onChoose) {
    this.#batch = batch;
    this.#cards = batch.reviews.map((_, index) =>
      el(
        "button",
        { type: "button", class: "card", onclick: () => onChoose(index) },
        el("img", { alt: "", loading: "lazy" }),
        el("span", { class: "caption" }, el("span")),
        el("span", { class: "badge" }),
      ),
    );
    container.replaceChildren(...this.#cards);
    for (const index of this.#cards.keys()) this.update(index);
  }

  update(index) {
    const batch = this.#batch;
    const [card, review, result] = [this.#cards[index], batch.reviews[index], batch.results[index]];
    const state = standing(review, result);
    card.dataset.state = state;
    $(".caption > span", card).textContent = review.id || "no ID";
    Object.assign($(".badge", card), { textContent: state, hidden: !state });
    const name = result && !result.problem ? "fitted.png" : "raw";
    $("img", card).src = batch.picture(index, name, { size: 240, levels: 1 });
  }

  mark(shown) {
    for (const card of this.#cards) card.removeAttribute("aria-current");
    const card = this.#cards[shown];
    card.setAttribute("aria-current", "true");
    const strip = card.parentElement;
    strip.scrollLeft = card.offsetLeft - strip.offsetLeft - strip.clientWidth / 2;
  }
}
