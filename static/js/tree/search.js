// The search beside the viewer. Its text is the address's `q`.

import { json, oneAtATime } from "../lib/api.js";
import { $, el } from "../lib/dom.js";

export class Search {
  #state;
  #box = $("[type=search][name=q]");
  #zoomsToHits;
  #load;

  /**
   * `address(q)` answers with `matches`. `mark(matches, zooms)` shows them in the viewer, and
   * gives `{ heading, notes }` for the panel.
   */
  constructor(state, address, mark) {
    this.#state = state;
    // A shared address keeps its own zoom; only a search made here moves the view.
    this.#zoomsToHits = !state.values.rows;
    this.#load = oneAtATime(async () => {
      const { q } = state.values;
      const { matches } = q ? await json(address(q)) : { matches: [] };
      const { heading, notes } = mark(matches, this.#zoomsToHits);
      this.#zoomsToHits = false;
      $("#found").hidden = !matches.length;
      $("#found h2").textContent = `${heading || "Nothing"} found`;
      $("#found .notes").replaceChildren(...notes);
    });
    this.#box.addEventListener("input", () => this.#box.value || this.#start(""));
    this.#box.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#start(this.#box.value.trim());
    });
    $("#found button").addEventListener("click", () => this.#start(""));
  }

  /** Agree with the address. */
  render() {
    this.#box.value = this.#state.values.q;
    this.#load();
  }

  /** A note on a term that found nothing, with other spellings to click. */
  notFound({ term, suggestions }) {
    const offer = (name) => {
      const onclick = () => this.#start(this.#state.values.q.replace(term, () => name));
      return el("button", { type: "button", class: "link", onclick }, name);
    };
    const hint = suggestions.length ? " Did you mean: " : "";
    return el("li", {}, `Nothing is named “${term}”.${hint}`, ...suggestions.map(offer));
  }

  #start(q) {
    this.#zoomsToHits = true;
    if (q === this.#state.values.q) this.#load();
    this.#state.set({ q, branch: "" }, { step: true });
  }
}
