// What every drawing shares: the style sheet's colours and type, and round numbers for axes.

const style = getComputedStyle(document.documentElement);

export const [ACCENT, INK, LINE, MARK, MUTED] = ["accent", "ink", "line", "mark", "muted"].map(
  (name) => style.getPropertyValue(`--${name}`),
);
const FAMILY = style.fontFamily;

export const font = (size, weight = "") => `${weight} ${size}px ${FAMILY}`;

/** Clear a canvas, and give a pen that draws sharply on it in CSS pixels. */
export function freshPen(canvas) {
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { textBaseline: "middle", lineJoin: "round" });
}

/** Round numbers between two bounds, in at most `most` steps. */
export function ticks(low, high, most = 6) {
  const least = (high - low) / most;
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((multiple) => multiple * unit).find((size) => size >= least);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(12));
}
