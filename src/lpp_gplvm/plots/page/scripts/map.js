// The map on the screen: its shading, dots and marks, and which rows lie where.
import { View } from "./camera.js";
import { placeOf } from "./decoder.js";
import { byId, setAttributes, shape } from "./dom.js";
import { DotPainter, paintRows } from "./dots.js";
import { data, state, update, watch } from "./state.js";
import { content } from "./unpacking.js";

// Up to this many rows, dots are painted at twice the size and scaled down, which smooths their edges.
const MOST_SMOOTH_ROWS = 30_000;
const TRIPOD = { inset: 48, arm: 30 };

export const projected = Object.fromEntries(
  ["xs", "ys", "nearness"].map((name) => [name, new Float32Array(content.count)]),
);
export const currentView = () => new View(state.camera, byId("map").clientWidth, byId("map").clientHeight);

/** The nearest row shown within `reach` pixels, or null. */
export function nearestRow([x, y], reach) {
  const { xs, ys } = projected;
  const { shown } = state;
  let nearest = null;
  let least = reach * reach;
  for (let row = 0; row < xs.length; row++) {
    const distance = (xs[row] - x) * (xs[row] - x) + (ys[row] - y) * (ys[row] - y);
    if (distance < least && shown[row]) {
      nearest = row;
      least = distance;
    }
  }
  return nearest;
}

/** A test of whether a row lies in a polygon, which is painted once so that its corners cost no time a row. */
export function insideOf(corners) {
  const { width, height } = currentView();
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fill();
  const painted = pen.getImageData(0, 0, width, height).data;
  const { xs, ys } = projected;
  return (row) =>
    xs[row] >= 0 &&
    xs[row] < width &&
    ys[row] >= 0 &&
    ys[row] < height &&
    painted[4 * ((ys[row] | 0) * width + (xs[row] | 0)) + 3] > 127;
}

/** One pixel for each node of the uncertainty's grid, which the browser stretches over the square. */
function paintShading() {
  const side = Math.sqrt(data.shading.length);
  const [low, high] = [Math.min(...data.shading), Math.max(...data.shading)];
  const [sure, unsure] = [content.colours.sure, content.colours.unsure].map((hex) =>
    Number.parseInt(hex.slice(1, 3), 16),
  );
  const picture = new ImageData(side, side);
  data.shading.forEach((value, node) => {
    const grey = sure + (unsure - sure) * ((value - low) / (high - low) || 0);
    picture.data.set([grey, grey, grey, 255], 4 * ((side - 1 - Math.floor(node / side)) * side + (node % side)));
  });
  Object.assign(byId("shade"), { width: side, height: side }).getContext("2d").putImageData(picture, 0, 0);
}

function placeShading() {
  const [x, y, side] = currentView().square();
  Object.assign(byId("shade").style, { left: `${x}px`, top: `${y}px`, width: `${side}px`, height: `${side}px` });
  setAttributes(byId("square"), { x, y, width: side, height: side });
  byId("shade").hidden = byId("shading-key").hidden = !state.isShaded;
  byId("map").classList.toggle("hatched", state.isShaded);
}

function drawTripod() {
  const { camera, directions, height } = currentView();
  const [x1, y1] = [TRIPOD.inset, height - TRIPOD.inset];
  const arms = camera.axes.flatMap((axis, k) => {
    const [dx, dy] = directions[k].map((share) => share * TRIPOD.arm);
    const name = Object.assign(shape("text", { x: x1 + 1.3 * dx, y: y1 + 1.3 * dy }), { textContent: axis + 1 });
    return [shape("line", { x1, y1, x2: x1 + dx, y2: y1 + dy }), name];
  });
  byId("tripod").replaceChildren(...arms);
}

function drawMarks() {
  const { pinned, loop, cursor } = state;
  byId("pin").toggleAttribute("hidden", pinned === null);
  if (pinned !== null) {
    const [cx, cy] = currentView().toScreen(placeOf(pinned));
    setAttributes(byId("pin"), { cx, cy });
  }
  byId("loop").setAttribute("points", loop.join(" "));
  byId("cursor").setAttribute("d", cursor ? `M${cursor}m-10,0h20m-10,-10v20` : "");
}

export function startMap() {
  const painter = new DotPainter(byId("dots"));
  let paint;
  watch(["colouring", "shown", "selection"], () => {
    paint = paintRows();
  });
  watch(["camera"], () => currentView().project(projected));
  watch(["camera", "colouring", "shown", "selection"], () => {
    const sharpness = content.count > MOST_SMOOTH_ROWS ? Math.min(devicePixelRatio, 2) : 2;
    painter.paint(currentView(), projected, paint, sharpness);
  });
  watch(["camera", "pinned", "loop", "cursor"], drawMarks);
  byId("shade").hidden = !data.shading;
  if (data.shading) paintShading();
  watch(["camera", "isShaded"], data.shading ? placeShading : drawTripod);
  new ResizeObserver(() => update({ camera: state.camera })).observe(byId("map"));
}
