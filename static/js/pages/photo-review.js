// The review of a batch of photographs. The server does the mapping, and keeps every change.

import { Brush } from "../embryo/brush.js";
import { lengths } from "../embryo/space.js";
import { EmbryoView } from "../embryo/view.js";
import { oneAtATime } from "../lib/api.js";
import { $, clamp, counted, showSliderValues } from "../lib/dom.js";
import { Batch } from "../photos/batch.js";
import { Landmarks } from "../photos/landmarks.js";
import { Queue } from "../photos/queue.js";

const SIZE = 768;
const form = $("#review");
const tools = form.elements;
const batch = await Batch.open(form.dataset.batch, (index) => {
  queue.update(index);
  if (index === shown) render();
  else renderProgress();
});
const queue = new Queue($("#queue"), batch, show);
const landmarks = new Landmarks((pairs) => adjust({ landmarks: pairs }));
const easel = new EmbryoView($("#easel"));
let shown = 0;
let settling; // the rest of the batch follows once a shared slider has come to rest
let painted = null; // the address of the levels on the easel

const adjustments = () => batch.reviews[shown].adjustments;
const staining = () => adjustments().staining ?? batch.shared.staining;
const pose = () => ({
  angle: adjustments().angle ?? batch.results[shown]?.angle ?? 0,
  flip: adjustments().flip ?? batch.results[shown]?.flip ?? false,
});

/** Show a change at once, and its result when the server has worked that out. */
function changed(saving) {
  queue.update(shown);
  render();
  return saving;
}

const adjust = (changes) => changed(batch.adjust(shown, changes));

const refreshAll = oneAtATime(async () => {
  for (const index of batch.reviews.keys()) await batch.refresh(index);
});

function show(index) {
  shown = index;
  history.replaceState(null, "", `#${index + 1}`);
  [tools.gene.value, tools.assay.value] = [batch.reviews[index].gene, batch.reviews[index].id];
  queue.mark(index);
  render();
  return batch.refresh(index);
}

function render() {
  const result = batch.results[shown];
  $(".stages").inert = !result;
  renderProgress();
  renderTools(result);
  if (result) renderPictures(result);
  const advice = result?.problem ?? result?.doubts.join("; ") ?? "";
  $("#doubts").textContent = advice && `${advice}.`.replaceAll("`", "");
  $("#doubts").className = advice && `sentence ${result.problem ? "problem" : "callout"}`;
}

function renderProgress() {
  const count = (state) => batch.reviews.filter((review) => review.state === state).length;
  const [waiting, accepted] = [count("waiting"), count("accepted")];
  $("#progress").textContent = `${accepted} accepted, ${waiting} to go`;
  const store = $("#store button");
  store.textContent = `Store ${counted(waiting + accepted, "assay")}`;
  store.disabled = !batch.isSaved || !(waiting + accepted);
  const question = `${counted(waiting, "photograph")} not yet checked will be stored as shown. Go on?`;
  $("#store").dataset.confirm = waiting ? question : "";
}

function renderTools(result) {
  const { landmarks: pairs, follow_outline, corrections, staining: own } = adjustments();
  tools.pose.disabled = pairs.length > 1 || !follow_outline; // the landmarks settle it
  tools.angle.value = tools.pose.disabled ? (result?.angle ?? 0) : pose().angle;
  tools.follow_outline.checked = follow_outline;
  tools.signal.value = staining().signal;
  for (const [place, cut] of staining().thresholds.entries()) tools.cut[place].value = cut;
  tools.shared.checked = !own;
  tools.staining.hidden = Boolean(result?.is_drawn);
  $("#drawn").hidden = !result?.is_drawn;
  $("#undo").disabled = !corrections.length;
  $("#accept").disabled = !result || Boolean(result.problem);
  const share = result?.coverage;
  $("#coverage").textContent = share == null ? "" : `${Math.ceil(100 * share)}% of the embryo`;
  showSliderValues();
}

function renderPictures({ size, outline }) {
  const { reference } = batch.shared;
  const fitted = (index, levels) => batch.picture(index, "fitted.png", { size: SIZE, levels });
  landmarks.show({
    photograph: batch.picture(shown, "raw", { size: 1024 }),
    fitted: fitted(shown),
    reference: reference !== null && fitted(reference),
    size,
    outline: adjustments().follow_outline ? outline : [],
    landmarks: adjustments().landmarks,
  });
  if (painted === fitted(shown, 1)) return;
  painted = fitted(shown, 1);
  easel.show(() => painted, "The levels, over the photograph");
}

function stain(changes) {
  const next = { ...staining(), ...changes };
  if (!tools.shared.checked) return adjust({ staining: next });
  clearTimeout(settling);
  settling = setTimeout(refreshAll, 800);
  return changed(batch.share(next, shown));
}

/** A threshold pushes its neighbours along, so that the three always rise. */
function moveCut(slider) {
  const [moved, value] = [[...tools.cut].indexOf(slider), slider.valueAsNumber];
  const pushed = (cut, place) => clamp(cut, place < moved ? 0 : value, place > moved ? 1 : value);
  return stain({ thresholds: staining().thresholds.map(pushed) });
}

function mirror(about) {
  const { angle, flip } = pose();
  return adjust({ angle: ((about - angle + 540) % 360) - 180, flip: !flip });
}

function conclude(state) {
  const saving = changed(batch.decide(shown, { state }));
  const waiting = [...batch.reviews.keys()].filter((at) => batch.reviews[at].state === "waiting");
  if (waiting.length) show(waiting.find((index) => index > shown) ?? waiting[0]);
  return saving.then(() => {
    if (!waiting.length) $("#store button").focus();
  });
}

const inputs = {
  gene: ({ value }) => changed(batch.decide(shown, { gene: value.trim() })),
  assay: ({ value }) => changed(batch.decide(shown, { id: value.trim() })),
  angle: ({ valueAsNumber }) => adjust({ ...pose(), angle: valueAsNumber }),
  follow_outline: ({ checked }) => adjust({ follow_outline: checked }),
  signal: ({ value }) => stain({ signal: value }),
  cut: moveCut,
  shared: ({ checked }) => adjust({ staining: checked ? null : staining() }),
};
const buttons = {
  mirror: () => mirror(0),
  invert: () => mirror(180),
  automatic: () => adjust({ angle: null, flip: null }),
  undo: () => adjust({ corrections: adjustments().corrections.slice(0, -1) }),
  accept: () => conclude("accepted"),
  "leave-out": () => conclude("left out"),
};
form.addEventListener("input", ({ target }) => inputs[target.name]?.(target));
form.addEventListener("click", ({ target }) => buttons[target.id]?.());
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => batch.isSaved || event.preventDefault());

const brush = () => {
  const level = Number(tools.level.value);
  return { level, mode: level ? "present" : "erase", radius: tools.radius.valueAsNumber };
};
new Brush(easel, easel.planes[0], brush, ({ level, radius, points }) =>
  adjust({ corrections: [...adjustments().corrections, { level, radius, points }] }),
);
$("#easel").style.setProperty("--shape", lengths[1] / lengths[0]);
$("#easel .planes").style.maxWidth = "none";

await show(clamp(Number.parseInt(location.hash.slice(1), 10) || 1, 1, batch.reviews.length) - 1);
refreshAll();
