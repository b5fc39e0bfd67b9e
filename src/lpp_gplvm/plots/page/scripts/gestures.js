// The pointer, fingers and keyboard on the map.
import { clearChoices, pin, reset, select } from "./actions.js";
import { byId } from "./dom.js";
import { currentView, insideOf, nearestRow } from "./map.js";
import { clamp } from "./numbers.js";
import { describeRow } from "./row_panel.js";
import { state, update } from "./state.js";
import { content } from "./unpacking.js";

// All in pixels.
const POINTER_REACH = 10;
const FINGER_REACH = 22;
const LONGEST_TAP = 6;
const KEY_STEP = 12;
const TIP_OFFSET = 14;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const ZOOM_STEP = 1.5;

const apart = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
const closeLoop = () => select("Lasso", insideOf(state.loop));

function pixelOf(event) {
  const { left, top } = byId("map").getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** Look at what lies under a pixel, and return its row. In over two dimensions, only rows have a place. */
function probeAt(pixel, reach) {
  const row = nearestRow(pixel, reach);
  update({ probe: { row, place: content.dimensions <= 2 ? currentView().toPlace(pixel) : null } });
  return row;
}

function showTip(row, { clientX, clientY }) {
  const tip = byId("tip");
  tip.hidden = row === null;
  if (tip.hidden) return;
  tip.textContent = describeRow(row);
  tip.style.left = `${Math.min(clientX + TIP_OFFSET, innerWidth - tip.offsetWidth)}px`;
  tip.style.top = `${Math.min(clientY + TIP_OFFSET, innerHeight - tip.offsetHeight)}px`;
}

/** Two fingers pan by their midpoint, and zoom by their distance. */
function pinch(from, to, other) {
  update({ camera: currentView().panned((to[0] - from[0]) / 2, (to[1] - from[1]) / 2) });
  const middle = to.map((value, k) => (value + other[k]) / 2);
  update({ camera: currentView().zoomed((apart(to, other) + 1) / (apart(from, other) + 1), middle) });
}

function followPointers(map) {
  const down = new Map();
  let press = null;
  map.addEventListener("pointerdown", (event) => {
    map.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixelOf(event));
    const [isFirst, pans] = [down.size === 1, event.button !== 0];
    const draws = isFirst && !pans && (state.isLassoing || event.shiftKey);
    press = { start: pixelOf(event), isTap: isFirst && !pans, draws, pans };
    update({ loop: draws ? [press.start] : [], cursor: null });
    showTip(null, event);
  });
  map.addEventListener("pointermove", (event) => {
    const [from, to] = [down.get(event.pointerId), pixelOf(event)];
    if (!from) return showTip(probeAt(to, POINTER_REACH), event);
    press.isTap &&= apart(press.start, to) < LONGEST_TAP;
    if (press.isTap) return;
    down.set(event.pointerId, to);
    const other = [...down.values()].find((pixel) => pixel !== to);
    if (other) pinch(from, to, other);
    else if (press.draws) update({ loop: [...state.loop, to] });
    else update({ camera: currentView()[press.pans ? "panned" : "dragged"](to[0] - from[0], to[1] - from[1]) });
  });
  map.addEventListener("pointerup", (event) => {
    if (!down.delete(event.pointerId)) return;
    if (press.isTap) pin(probeAt(press.start, event.pointerType === "touch" ? FINGER_REACH : POINTER_REACH));
    else if (state.loop.length > 2) closeLoop();
    update({ loop: [] });
  });
  map.addEventListener("pointercancel", (event) => {
    down.delete(event.pointerId);
    update({ loop: [] });
  });
  map.addEventListener("pointerleave", (event) => showTip(null, event));
  map.addEventListener("contextmenu", (event) => event.preventDefault());
  map.addEventListener("dblclick", reset);
}

function zoomByWheel(event) {
  event.preventDefault();
  const steps = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 250 : 8);
  update({ camera: currentView().zoomed(ZOOM_STEP ** -steps, pixelOf(event)) });
}

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const view = currentView();
  const cursor = state.cursor ?? [view.width / 2, view.height / 2];
  const step = ARROWS[event.key]?.map((way) => way * KEY_STEP);
  const zoom = (factor) => () => update({ camera: view.zoomed(factor, cursor) });
  const move = () => {
    const moved = [view.width, view.height].map((length, k) => clamp(cursor[k] + step[k], 0, length));
    // A cursor that pushes against an edge pans the map.
    const [dx, dy] = moved.map((value, k) => value - cursor[k] - step[k]);
    update({ cursor: moved, ...((dx || dy) && { camera: view.panned(dx, dy) }) });
    probeAt(moved, POINTER_REACH);
  };
  const act = {
    "+": zoom(ZOOM_STEP),
    "=": zoom(ZOOM_STEP),
    "-": zoom(1 / ZOOM_STEP),
    0: reset,
    Escape: clearChoices,
    " ": () => update({ cursor, loop: [...state.loop, cursor] }),
    Enter: () => (state.loop.length > 2 ? closeLoop() : pin(nearestRow(cursor, Infinity))),
    ...(step && { [event.key]: event.shiftKey ? () => update({ camera: view.dragged(...step) }) : move }),
  }[event.key];
  if (act) event.preventDefault();
  act?.();
}

export function startGestures() {
  followPointers(byId("map"));
  byId("map").addEventListener("wheel", zoomByWheel, { passive: false });
  byId("map").addEventListener("keydown", pressKey);
}
