// What the user has chosen, and who is told when it changes.
import { content } from "./unpacking.js";

/** What the file holds. main.js fills it: places, shading and annotations, and later ids, decoded and values. */
export const data = {};

export const state = {
  /** An annotation, or a feature in the same form; null for one colour. */
  colouring: null,
  /** From an annotation to the codes of its hidden classes, and what that leaves of the rows. */
  hidden: new Map(),
  shown: new Uint8Array(content.count).fill(1),
  /** Groups of rows, each {name, mask, size}: the selected one, and one that was kept for comparison. */
  selection: null,
  kept: null,
  pinned: null,
  /** What lies under the pointer or cursor: {row, place}, of which either may be null. */
  probe: null,
  camera: null,
  /** In pixels of the map: the corners of an unfinished lasso, and the keyboard's cursor. */
  loop: [],
  cursor: null,
  isLassoing: false,
  isShaded: content.dimensions <= 2,
};

const watchers = [];
const changed = new Set();

/** Call now, and again once in each frame in which one of these fields has changed. */
export function watch(fields, callback) {
  watchers.push({ fields, callback });
  callback();
}

export function update(changes) {
  Object.assign(state, changes);
  if (!changed.size) requestAnimationFrame(tellWatchers);
  for (const field of Object.keys(changes)) changed.add(field);
}

function tellWatchers() {
  const due = watchers.filter(({ fields }) => fields.some((field) => changed.has(field)));
  changed.clear();
  for (const { callback } of due) callback();
}
