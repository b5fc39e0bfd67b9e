// What the model decodes, read from the table that decoding.py made.
import { clamp } from "./numbers.js";
import { data } from "./state.js";
import { content } from "./unpacking.js";
import { positionOf } from "./values.js";

/** One line of a table: the inverse of `rounded_rows` in packing.py. */
function tabulated({ codes, terms }, line) {
  const values = new Float64Array(terms.length / 4);
  for (let k = 0; k < values.length; k++) {
    const squeezed = terms[4 * k + 2] + terms[4 * k + 3] * codes[line * values.length + k];
    values[k] = terms[4 * k] + terms[4 * k + 1] * Math.sinh(squeezed);
  }
  return values;
}

/** The mean and deviation, as weighted sums of the table's lines. */
function blended(weightedLines) {
  const blend = (table) => {
    const lines = weightedLines.map(([line, weight]) => tabulated(table, line).map((value) => weight * value));
    return lines.reduce((sum, line) => sum.map((value, k) => value + line[k]));
  };
  return { mean: blend(data.decoded.mean), std: data.decoded.std && blend(data.decoded.std) };
}

/** Bilinear between the four grid nodes around a place, or null outside the decoded square. */
export function decodePlace([x, y = 0]) {
  const { left, bottom, width } = content.square;
  const { side } = data.decoded;
  const shares = [(x - left) / width, (y - bottom) / width];
  if (shares.some((share) => share < 0 || share > 1)) return null;
  const [[column, u], [line, v]] = shares.map((share) => {
    const cell = clamp(Math.floor(share * (side - 1)), 0, side - 2);
    return [cell, share * (side - 1) - cell];
  });
  const node = line * side + column;
  return blended([
    [node, (1 - u) * (1 - v)],
    [node + 1, u * (1 - v)],
    [node + side, (1 - u) * v],
    [node + side + 1, u * v],
  ]);
}

export const placeOf = (row) => data.places.map((axis) => axis[row]);

/** At the row's own place or, if neither an anchor nor the grid has that, at the anchor `standIn`. */
export function decodeRow(row) {
  const { side, anchors } = data.decoded;
  const own = positionOf(anchors, row);
  if (own >= 0) return blended([[side ** 2 + own, 1]]);
  if (side) return decodePlace(placeOf(row));
  const distances = Array.from(anchors, (anchor) =>
    data.places.reduce((sum, axis) => sum + (axis[anchor] - axis[row]) ** 2, 0),
  );
  const nearest = distances.indexOf(Math.min(...distances));
  return { ...blended([[nearest, 1]]), standIn: anchors[nearest] };
}
