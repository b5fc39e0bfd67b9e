// The things that a user can do, however they are asked for.
import { homeCamera } from "./camera.js";
import { showPanel } from "./dom.js";
import { data, state, update } from "./state.js";
import { content } from "./unpacking.js";

export const className = ({ classes }, code) => classes[code] ?? "(no label)";

export function colourByFeature(feature) {
  const { scale } = data.values.columns[feature];
  update({ colouring: { name: content.features[feature], feature, scale, values: data.values.ofFeature(feature) } });
}

export function setHidden(annotation, code, isHidden) {
  const codes = new Set(state.hidden.get(annotation));
  if (isHidden) codes.add(code);
  else codes.delete(code);
  hideOnly(new Map(state.hidden).set(annotation, codes));
}

export function hideOnly(hidden) {
  const shown = new Uint8Array(content.count).fill(1);
  for (const [{ classes, codes }, hiddenCodes] of hidden) {
    const stays = Uint8Array.from({ length: classes.length + 1 }, (_, code) => !hiddenCodes.has(code));
    for (let row = 0; row < shown.length; row++) shown[row] &= stays[codes[row]];
  }
  update({ hidden, shown });
}

/** Select those of the rows shown for which `belongs(row)` holds. */
export function select(name, belongs) {
  const mask = new Uint8Array(content.count);
  let size = 0;
  for (let row = 0; row < mask.length; row++) {
    if (state.shown[row] && belongs(row)) {
      mask[row] = 1;
      size++;
    }
  }
  update({ selection: size ? { name, mask, size } : null, loop: [] });
  showPanel("group");
}

export function selectClass(annotation, code) {
  if (state.hidden.get(annotation)?.has(code)) setHidden(annotation, code, false);
  select(`${annotation.name} = ${className(annotation, code)}`, (row) => annotation.codes[row] === code);
}

export function pin(row) {
  update({ pinned: row });
  showPanel("row");
}

export const clearChoices = () => update({ selection: null, kept: null, pinned: null, loop: [] });

export function reset() {
  hideOnly(new Map());
  clearChoices();
  update({ camera: homeCamera(state.camera.axes), isLassoing: false });
}
