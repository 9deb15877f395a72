// What every page does.

import { Refusal, save } from "./lib/api.js";
import { $$, showSliderValues, toast } from "./lib/dom.js";
import { addSuggestions } from "./lib/suggest.js";
import "./workspace/forms.js";

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) {
    event.preventDefault();
    toast(event.reason.message);
  }
});

function closeMenus(except) {
  for (const menu of $$("details.menu[open]")) menu.open = menu === except;
}

addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
addEventListener("click", async (event) => {
  closeMenus(event.target.closest("details.menu"));
  const slow = event.target.closest("a[data-slow]");
  if (slow) {
    event.preventDefault();
    toast("Preparing the file…");
    await save(slow.href);
    toast("Saved to your downloads.");
  }
});

addEventListener("input", showSliderValues);

$$("input[data-suggest]").forEach(addSuggestions);

for (const time of $$("time[datetime]")) {
  const style = {
    weekday: "long",
    day: "numeric",
    month: "long",
    hour: "2-digit",
    minute: "2-digit",
  };
  time.textContent = new Date(time.dateTime).toLocaleString("en-GB", style);
}
