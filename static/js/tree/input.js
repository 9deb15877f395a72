// The viewer's pointer, fingers and keyboard.

import { $, counted } from "../lib/dom.js";
import { keyAction } from "./keys.js";

const DRAG = 4; // pixels that a click may wander

export function listen(viewer) {
  const { canvas } = viewer;
  const tooltip = $(".tooltip", viewer.element);
  let press = null;

  function hover(target, event) {
    for (const axis of [viewer.rows, viewer.columns]) {
      axis.hovered = target?.axis === axis ? target.node : null;
    }
    tooltip.hidden = !target;
    if (target) {
      tooltip.textContent = target.text;
      const left = Math.min(event.offsetX + 14, canvas.clientWidth - tooltip.offsetWidth);
      tooltip.style.left = `${Math.max(left, 0)}px`;
      tooltip.style.top = `${event.offsetY + 16}px`;
    }
    viewer.redraw();
  }

  canvas.addEventListener("pointerdown", (event) => {
    press = null; // a second finger makes it a pinch
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    press = { x: event.offsetX, y: event.offsetY, dragging: false, on: targetAt(viewer, event) };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!press) return hover(event.pointerType === "touch" ? null : targetAt(viewer, event), event);
    const [dx, dy] = [event.offsetX - press.x, event.offsetY - press.y];
    if (!press.dragging && Math.hypot(dx, dy) < DRAG) return;
    Object.assign(press, { x: event.offsetX, y: event.offsetY, dragging: true });
    const { rows, columns } = viewer;
    rows.span.pan(dy);
    // Dragging a symmetric matrix's tree keeps the diagonal in view.
    const follows = viewer.symmetric && !press.on?.isCell;
    columns.span.pan(follows ? (dy * columns.span.scale) / rows.span.scale : dx);
    hover(null);
    viewer.moved();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press?.on && !press.dragging) choose(viewer, press.on, event.shiftKey);
    press = null;
  });
  canvas.addEventListener("pointercancel", () => {
    press = null;
  });
  canvas.addEventListener("pointerleave", () => hover(null));
  canvas.addEventListener("dblclick", (event) => {
    const target = targetAt(viewer, event);
    if (target?.axis.tree) viewer.frameNode(target.node, target.axis);
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      hover(null);
      const pixels =
        (event.deltaY || (event.shiftKey && event.deltaX)) * (event.deltaMode ? 30 : 1);
      zoomAt(viewer, event, 2 ** (-pixels / (event.ctrlKey ? 80 : 250))); // a trackpad's pinch has ctrlKey
    },
    { passive: false },
  );
  followPinches(canvas, (middle, factor) => zoomAt(viewer, middle, factor));
  canvas.addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && keyAction(viewer, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** Select what was clicked or, when `extending`, all from the selection to there. */
function choose(viewer, { axis, node, position }, extending) {
  const { tree, selection } = axis;
  const [first, stop] = (extending && selection) || [position, position + 1];
  const stretch = [Math.min(first, position), Math.max(stop, position + 1)];
  if (!tree) viewer.onStretch?.(axis, stretch);
  else viewer.onSelect(axis, extending ? tree.joining(stretch[0], stretch[1] - 1) : node);
}

/** `onPinch` hears the point between two fingers, and by what factor they have parted. */
function followPinches(canvas, onPinch) {
  let before = null;
  const follow = (event) => {
    const [a, b] = event.targetTouches;
    const apart = b && Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (apart && before) {
      event.preventDefault();
      const { left, top } = canvas.getBoundingClientRect();
      const offsetX = (a.clientX + b.clientX) / 2 - left;
      onPinch({ offsetX, offsetY: (a.clientY + b.clientY) / 2 - top }, apart / before);
    }
    before = apart;
  };
  for (const type of ["touchstart", "touchmove"])
    canvas.addEventListener(type, follow, { passive: false });
}

function zoomAt(viewer, event, factor) {
  const [down, across] = [viewer.rows.span, viewer.columns.span];
  const [row, column] = [down.positionAt(event.offsetY), across.positionAt(event.offsetX)];
  if (viewer.symmetric) {
    down.zoom(factor, row);
    across.zoom(factor, across.holds(event.offsetX) ? column : row);
  } else if (event.shiftKey || !down.holds(event.offsetY)) across.zoom(factor, column);
  else down.zoom(factor, row);
  viewer.moved();
}

/** What lies under a pointer: an axis, the node that a click would select, and a description. */
function targetAt(viewer, { offsetX: x, offsetY: y }) {
  const { rows, columns } = viewer;
  const [inRows, inColumns] = [rows.span.holds(y), columns.span.holds(x)];
  if (inRows && inColumns) return cellAt(viewer, rows.span.itemAt(y), columns.span.itemAt(x));
  if (inRows) return itemAt(rows, x, y, viewer.noun);
  return inColumns && !viewer.symmetric ? itemAt(columns, y, x, "column") : null;
}

function itemAt(axis, across, along, noun) {
  const { tree, dendrogram } = axis;
  const position = axis.span.itemAt(along);
  let node = tree?.order[position] ?? null;
  if (tree && across <= dendrogram.leavesAt) node = dendrogram.nodeAt(across, along);
  else if (tree && across < axis.labelsAt) node = axis.clusterAt(position) ?? node;
  if (!tree || tree.isLeaf(node)) return { axis, node, position, text: labelOf(axis, position) };
  const text = `${counted(tree.size(node), noun)}, joined at distance ${tree.height[node].toFixed(3)}`;
  return { axis, node, position, text };
}

function cellAt(viewer, row, column) {
  const { rows, columns } = viewer;
  const value = viewer.matrix.valueAt(row, column);
  const lines = [labelOf(rows, row), labelOf(columns, column)];
  if (value !== undefined) {
    lines.push(
      Number.isNaN(value) ? "missing" : `${viewer.matrixName} ${+value.toPrecision(4)}`.trim(),
    );
  }
  const node = viewer.symmetric ? rows.tree.joining(row, column) : (rows.tree?.order[row] ?? null);
  return { axis: rows, node, position: row, text: lines.join("\n"), isCell: true };
}

const labelOf = (axis, position) => axis.label(position).join("  ").slice(0, 90);
