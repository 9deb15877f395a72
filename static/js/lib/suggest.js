// A text box that suggests gene names and IDs as you type.

import { json, oneAtATime, url } from "./api.js";
import { $, el } from "./dom.js";

let boxes = 0;

/**
 * `data-suggest` holds the space to look in, or nothing for all; `data-source` another address to
 * ask. With `data-several`, only the last name typed is completed.
 */
export function addSuggestions(input) {
  const id = `suggestions-${++boxes}`;
  const list = el("div", {
    id,
    class: "suggestions",
    role: "listbox",
    "aria-label": "Suggestions",
  });
  const spaceField = $("input[name=space][disabled]", input.parentElement);
  let items = [];
  let active = -1;

  const lastTerm = () => input.value.match("several" in input.dataset ? /[^\s,;]*$/ : /.*/)[0];

  function show(found, highlighted = -1) {
    [items, active] = [found, highlighted];
    list.replaceChildren(
      ...items.map((item, index) =>
        el(
          "div",
          {
            id: `${id}-${index}`,
            role: "option",
            "aria-selected": String(index === active),
            onpointerdown: (event) => event.preventDefault(), // keeps the focus in the box
            onclick: () => choose(item),
          },
          item.name,
          spaceField && el("span", { class: "muted" }, item.space),
        ),
      ),
    );
    list.hidden = !items.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `${id}-${active}`);
  }

  function choose(item) {
    input.value = input.value.slice(0, input.value.length - lastTerm().length) + item.name;
    if (spaceField) Object.assign(spaceField, { value: item.space, disabled: false });
    input.form.requestSubmit();
  }

  let wanted = false;
  const look = oneAtATime(async () => {
    const q = lastTerm().trim();
    const address = url(input.dataset.source ?? "api/names", { q, space: input.dataset.suggest });
    const found = q ? (await json(address)).items : [];
    if (wanted) show(found);
  });

  function close() {
    wanted = false;
    show([]);
  }

  input.addEventListener("input", () => {
    wanted = true;
    if (spaceField) spaceField.disabled = true;
    look();
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && items.length)
      show(items, ((active + step + items.length + 2) % (items.length + 1)) - 1);
    else if (event.key === "Enter" && active >= 0) choose(items[active]);
    else if (event.key === "Escape" && items.length) close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
  Object.assign(input, {
    role: "combobox",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  input.setAttribute("aria-controls", id);
  input.after(list);
  close();
}
