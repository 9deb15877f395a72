// What each key does in the viewer.

import { clamp } from "../lib/dom.js";

/** Keys act on the rows, or with Shift on the columns of a table. */
export function keyAction(viewer, { key, shiftKey }) {
  const onColumns = shiftKey && !viewer.symmetric && /^(Arrow|Enter|Page|Escape)/.test(key);
  const axis = onColumns ? viewer.columns : viewer.rows;
  const { tree, span, selected } = axis;
  const page = (direction) => {
    for (const each of viewer.spansWith(axis)) each.pan(direction * each.pixels * 0.8);
    viewer.moved();
  };
  const reveal = (first, stop) => {
    if (stop > span.start && first < span.stop) return;
    const start = (first + stop - span.length) / 2;
    for (const each of viewer.spansWith(axis)) each.show(start, start + span.length);
    viewer.moved();
  };
  const walk = (next) => {
    const node = selected === null ? tree.root : next();
    if (node < 0) return;
    viewer.onSelect(axis, node);
    reveal(tree.start[node], tree.stop[node]);
  };
  const step = (direction) => {
    const [start, stop] = axis.stretch ?? [span.visible[0] + 1, span.visible[0]];
    const position = clamp(direction < 0 ? start - 1 : stop, 0, span.count - 1);
    viewer.onStretch?.(axis, [position, position + 1]);
    reveal(position, position + 1);
  };
  const resize = (by) => {
    const [start, stop] = axis.stretch ?? [span.visible[0], span.visible[0]];
    viewer.onStretch?.(axis, [start, clamp(stop + by, start + 1, span.count)]);
  };
  return {
    "+": () => viewer.zoom(2),
    "=": () => viewer.zoom(2),
    "-": () => viewer.zoom(0.5),
    0: () => viewer.zoom(0),
    PageUp: () => page(1),
    PageDown: () => page(-1),
    ArrowUp: () => step(-1),
    ArrowDown: () => step(1),
    ArrowLeft: () => resize(1),
    ArrowRight: () => resize(-1),
    Enter: () => viewer.frame(...(axis.stretch ?? [0, span.count]), axis),
    Escape: () => viewer.onStretch?.(axis, null),
    ...(tree && {
      ArrowLeft: () => walk(() => tree.parent[selected]),
      ArrowRight: () => walk(() => tree.upper[selected]),
      ArrowUp: () => walk(() => tree.beside(selected, -1)),
      ArrowDown: () => walk(() => tree.beside(selected, 1)),
      Enter: () => viewer.frameNode(selected ?? tree.root, axis),
      Escape: () => viewer.onSelect(axis, null),
    }),
  }[key];
}
