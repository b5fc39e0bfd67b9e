// Rows as dots, painted pixel by pixel. It needs no graphics card, and costs a few steps a row.
// Each row has a key: its layer, then its rank within the layer, then its colour. The highest key takes a pixel.
import { clamp } from "./numbers.js";
import { state } from "./state.js";
import { content } from "./unpacking.js";

const COLOUR_BITS = 10;
const RANK_BITS = 16;
const COLOUR_MASK = 2 ** COLOUR_BITS - 1;
const RANK_MASK = (2 ** RANK_BITS - 1) << COLOUR_BITS;
const FADED_ALPHA = 45;
const [SMALLEST_RADIUS, LARGEST_RADIUS] = [0.5, 4.5];

function asPixel(hex, alpha) {
  const bytes = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...bytes, alpha).buffer)[0];
}

/** The colours in use, of which the last is for rows with no value, and the function that picks a row's. */
function coloursOf(colouring) {
  const { ramp, plain, missing } = content.colours;
  if (!colouring) return [[plain, missing], () => 0];
  const { palette, classes, codes, values, scale } = colouring;
  if (classes) {
    return [
      [...palette, missing],
      (row) => (codes[row] < classes.length ? codes[row] % palette.length : palette.length),
    ];
  }
  const [low, high] = scale;
  const steps = high > low ? ramp.length / (high - low) : 0;
  const step = (value) => clamp(Math.floor((clamp(value, low, high) - low) * steps), 0, ramp.length - 1);
  return [[...ramp, missing], (row) => (Number.isNaN(values[row]) ? ramp.length : step(values[row]))];
}

/** Each row's key, which is 0 if it is hidden, and the pixel that each colour stands for. */
export function paintRows() {
  const [colours, colourOf] = coloursOf(state.colouring);
  const { shown } = state;
  const mask = state.selection?.mask;
  const keys = new Int32Array(content.count);
  for (let row = 0; row < keys.length; row++) {
    if (!shown[row]) continue;
    const colour = colourOf(row);
    const isFaded = mask !== undefined && !mask[row];
    const layer = (isFaded ? 0 : 2) + (colour === colours.length - 1 ? 0 : 1);
    // A scrambled rank, so that no class buries the others.
    const rank = (Math.imul(row, 0x9e3779b1) >>> (32 - RANK_BITS)) << COLOUR_BITS;
    keys[row] = (layer << (RANK_BITS + COLOUR_BITS)) | rank | (1 + colour + (isFaded ? colours.length : 0));
  }
  const pixels = [255, FADED_ALPHA].flatMap((alpha) => colours.map((hex) => asPixel(hex, alpha)));
  return { keys, pixels: Uint32Array.of(0, ...pixels) };
}

/** The offsets of a disc's pixels from its centre, in a picture whose lines are `stride` long. */
function disc(radius, stride) {
  const offsets = [];
  const reach = Math.floor(radius);
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) if (dx * dx + dy * dy <= radius * radius) offsets.push(dy * stride + dx);
  }
  return Int32Array.from(offsets);
}

/** Dots shrink as more of them are in view. */
function dotRadius({ width, height }, { xs, ys }, keys) {
  const step = Math.ceil(keys.length / 50_000);
  let inView = 0;
  for (let row = 0; row < keys.length; row += step) {
    if (keys[row] && xs[row] >= 0 && xs[row] < width && ys[row] >= 0 && ys[row] < height) inView += step;
  }
  return clamp(0.9 * Math.sqrt(Math.min(width, height)) * (inView + 1) ** -0.26, SMALLEST_RADIUS, LARGEST_RADIUS);
}

export class DotPainter {
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Paint with `sharpness` pixels of the canvas to one of the view. */
  paint(view, projected, { keys, pixels }, sharpness) {
    const [width, height] = [view.width, view.height].map((length) => Math.max(1, Math.round(length * sharpness)));
    // A border as wide as a dot saves testing each of its pixels against the edges.
    const border = Math.ceil(LARGEST_RADIUS * sharpness);
    const stride = width + 2 * border;
    if (this.picture?.width !== width || this.picture.height !== height || this.stride !== stride) {
      Object.assign(this.canvas, { width, height });
      Object.assign(this, { stride, picture: new ImageData(width, height) });
      this.winners = new Int32Array(stride * (height + 2 * border));
    }
    const { xs, ys, nearness } = projected;
    const winners = this.winners.fill(0);
    const offsets = disc(dotRadius(view, projected, keys) * sharpness, stride);
    const isSolid = view.camera.axes.length === 3;
    for (let row = 0; row < keys.length; row++) {
      const x = xs[row] * sharpness;
      const y = ys[row] * sharpness;
      let key = keys[row];
      if (!(key && x >= 0 && x < width && y >= 0 && y < height)) continue;
      if (isSolid) key = (key & ~RANK_MASK) | ((nearness[row] * 2 ** RANK_BITS) << COLOUR_BITS);
      const centre = ((y | 0) + border) * stride + (x | 0) + border;
      for (let k = 0; k < offsets.length; k++) {
        if (winners[centre + offsets[k]] < key) winners[centre + offsets[k]] = key;
      }
    }
    const out = new Uint32Array(this.picture.data.buffer);
    for (let y = 0; y < height; y++) {
      const start = (y + border) * stride + border;
      for (let x = 0; x < width; x++) out[y * width + x] = pixels[winners[start + x] & COLOUR_MASK];
    }
    this.canvas.getContext("2d").putImageData(this.picture, 0, 0);
  }
}
