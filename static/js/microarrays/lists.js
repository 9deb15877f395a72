// A result's tables: long lists that can be searched, and the comparison of methods.

import { counted, el, sentence } from "../lib/dom.js";

const PAGE = 15;
const TITLES = { id: "Name", fp: "FP", fn: "FN", tp: "TP", tn: "TN", roc_area: "ROC area" };
const MEASURES = ["fp", "fn", "tp", "tn", "accuracy", "roc_area", "average_precision"];
const SHARES = new Set(["accuracy", "share", "cumulative_share"]);
const MEAN_COUNTS = new Set(["fp", "fn", "tp", "tn", "savings"]);

/** Whether a text holds any of the terms, which commas separate, in any letter case. */
export function matcher(query) {
  const terms = query
    .toLowerCase()
    .split(/[,;]/)
    .map((term) => term.trim())
    .filter(Boolean);
  return (text) => !terms.length || terms.some((term) => text.toLowerCase().includes(term));
}

export function showList(panel, { columns, rows }) {
  if (!rows.length) return panel.append(el("p", {}, "There are none."));
  const holder = el("div");
  const search = el("input", {
    type: "search",
    placeholder: "Find",
    "aria-label": "Find in this list",
  });
  const show = (most) => {
    const matches = matcher(search.value);
    const found = rows.filter((row) =>
      row.some((cell) => typeof cell === "string" && matches(cell)),
    );
    const more = el("button", { class: "link", onclick: () => show(most * 4) }, "Show more");
    holder.replaceChildren(
      tableOf(panel.firstElementChild.textContent, columns, found.slice(0, most)),
      el("p", { class: "muted" }, `${counted(found.length, "row")}. `, found.length > most && more),
    );
  };
  search.addEventListener("input", () => show(PAGE));
  panel.append(rows.length > PAGE ? search : "", holder);
  show(PAGE);
}

/** A panel for each class, with a bar for each method's share of the greatest possible savings. */
export function showPerformance(container, records) {
  for (const [name, methods] of Map.groupBy(records, (record) => record.class)) {
    const rows = methods.map((record) => {
      const { method, savings, savings_sd: spread, tp, fn } = record;
      const bar = el("meter", { value: savings, max: 2 * (tp + fn), "aria-label": "Savings" });
      const text = `${written("savings", savings)}${spread === null ? "" : ` ± ${spread.toFixed(1)}`}`;
      return [method, el("span", {}, bar, text), ...MEASURES.map((measure) => record[measure])];
    });
    const table = tableOf(name, ["method", "savings", ...MEASURES], rows);
    container.append(el("section", { class: "panel" }, el("h2", {}, name), table));
  }
}

function tableOf(label, columns, rows) {
  const look = (at) => ({ class: typeof rows[0]?.[at] === "number" && "number" });
  const title = (column) => TITLES[column] ?? sentence(column.replaceAll("_", " "));
  const line = (row) =>
    el("tr", {}, ...row.map((cell, at) => el("td", look(at), written(columns[at], cell))));
  const head = el("tr", {}, ...columns.map((column, at) => el("th", look(at), title(column))));
  const table = el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows.map(line)));
  return el("div", { class: "scrolls", role: "region", "aria-label": label, tabindex: 0 }, table);
}

function written(column, cell) {
  if (Array.isArray(cell)) return cell.join(", ");
  if (typeof cell !== "number") return cell === "-" ? "−" : cell;
  if (SHARES.has(column)) return `${(100 * cell).toFixed(1)}%`;
  const isCount = ["cluster", "errors", "runs", "votes"].includes(column);
  return cell.toFixed(isCount ? 0 : MEAN_COUNTS.has(column) ? 1 : 3).replace("-", "−");
}
