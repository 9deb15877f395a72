// Making a template from one photograph.

import { json, oneAtATime, Refusal, request, url } from "../lib/api.js";
import { $, showSliderValues } from "../lib/dom.js";

const form = $("#from-photograph");
const tools = form.elements;

function address(ending, parameters) {
  const index = new FormData(form).get("photograph");
  return url(`${form.dataset.batch}/${index}/${ending}`, {
    flip: tools.flip.checked,
    ...parameters,
  });
}

let isNewPhotograph = true;

async function preview() {
  if (isNewPhotograph) {
    isNewPhotograph = false;
    tools.angle.value = (await json(address("level"))).angle;
  }
  showSliderValues();
  const response = await request(address("template.png", { angle: tools.angle.value, size: 768 }));
  const [image, blob] = [$("#preview"), await response.blob()];
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

const update = oneAtATime(async () => {
  const problem = await preview().catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return error.message;
  });
  Object.assign($("#problem"), { textContent: problem, hidden: !problem });
  $("#preview").hidden = $("button", form).disabled = Boolean(problem);
});

form.addEventListener("input", ({ target }) => {
  if (target.name === "flip") tools.angle.value = -tools.angle.value;
  isNewPhotograph ||= target.name === "photograph";
  if (target.name !== "name") update();
});
update();
