// Every form that posts: sent with a progress bar, and refused in place, with its fields kept.

import { $, $$, el, sentence } from "../lib/dom.js";
import { addDropping, refusalOfSize } from "./files.js";

/** Resolves to the finished request. Only this older interface reports an upload's progress. */
function post(address, body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = onProgress;
    request.onloadend = () => resolve(request);
    request.open("POST", address);
    request.setRequestHeader("Accept", "application/json");
    request.send(body);
  });
}

function refusalOf(request) {
  if (!request.status) return "the server does not answer; is it still running?";
  if (request.status < 400) return null;
  const isOurs = request.getResponseHeader("Content-Type")?.includes("json");
  return isOurs
    ? JSON.parse(request.responseText).error
    : `the request was refused (${request.status} ${request.statusText})`;
}

function refuse(form, message) {
  const startsWithName = /^\S+:/.test(message);
  const text = (startsWithName ? message : sentence(message)).replaceAll("`", "");
  const problem = el("p", { class: "problem", role: "alert", "data-refusal": "" }, text);
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

async function send(form, submitter) {
  $("[data-refusal]", form)?.remove();
  const tooMuch = refusalOfSize(form);
  if (tooMuch) return refuse(form, tooMuch);
  const hasFiles = Boolean($("input[type=file]", form));
  const fields = new FormData(form, submitter);
  const bar = el("progress", { "aria-label": "Uploading" });
  if (hasFiles) form.append(bar);
  form.setAttribute("aria-busy", true);
  const request = await post(
    form.getAttribute("action"),
    hasFiles ? fields : new URLSearchParams(fields),
    ({ loaded, total }) => {
      if (loaded < total) bar.value = loaded / total;
      else bar.removeAttribute("value");
    },
  );
  form.removeAttribute("aria-busy");
  bar.remove();
  const refusal = refusalOf(request);
  if (refusal) refuse(form, refusal);
  else location.assign(request.responseURL);
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  if (!form.dataset.confirm || confirm(form.dataset.confirm)) send(form, event.submitter);
});

$$(".drop").forEach(addDropping);
