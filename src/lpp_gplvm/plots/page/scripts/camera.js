// Between the map and the screen. A camera looks at `centre` along up to three of the map's `axes`.
import { clamp } from "./numbers.js";
import { data } from "./state.js";
import { content } from "./unpacking.js";

const MARGIN = 1.12;
const ZOOMS = [0.25, 1e5];
const RADIANS_A_PIXEL = 0.008;

function extent(coordinates) {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < coordinates.length; row++) {
    low = Math.min(low, coordinates[row]);
    high = Math.max(high, coordinates[row]);
  }
  return [low, high];
}

export function homeCamera(axes) {
  const extents = axes.map((axis) => extent(data.places[axis]));
  const widths = extents.map(([low, high]) => high - low);
  const isSolid = axes.length === 3;
  return {
    axes,
    centre: extents.map(([low, high]) => (low + high) / 2),
    span: MARGIN * (Math.max(...widths) || 1),
    depth: Math.hypot(...widths) || 1,
    zoom: isSolid ? 0.85 : 1,
    pan: [0, 0],
    yaw: isSolid ? 0.5 : 0,
    pitch: isSolid ? 0.35 : 0,
  };
}

/** A camera on a screen of some size. */
export class View {
  constructor(camera, width, height) {
    Object.assign(this, { camera, width, height });
    this.scale = (camera.zoom * Math.max(1, Math.min(width, height))) / camera.span;
    this.origin = [width / 2 + camera.pan[0] * this.scale, height / 2 + camera.pan[1] * this.scale];
    const [cy, sy, cp, sp] = [camera.yaw, camera.pitch].flatMap((angle) => [Math.cos(angle), Math.sin(angle)]);
    /** For each axis, how it runs rightwards, downwards and towards the viewer. */
    this.directions = [
      [cy, -sy * sp, -sy * cp],
      [0, -cp, sp],
      [sy, cy * sp, cy * cp],
    ];
  }

  /** Where a place of the whole map lies on the screen. */
  toScreen(place) {
    const { axes, centre } = this.camera;
    return this.origin.map((start, way) =>
      axes.reduce((sum, axis, k) => sum + this.scale * this.directions[k][way] * (place[axis] - centre[k]), start),
    );
  }

  /** The place under a pixel, on a map of one or two dimensions. */
  toPlace([x, y]) {
    const offsets = [x - this.origin[0], this.origin[1] - y];
    return this.camera.centre.map((centre, k) => centre + offsets[k] / this.scale);
  }

  /** The left, top and side of the decoded square. */
  square() {
    const { left, bottom, width } = content.square;
    const [x, y] = this.toScreen([left + width / 2, bottom + width / 2]);
    const side = width * this.scale;
    return [x - side / 2, y - side / 2, side];
  }

  /** Fill in every row's pixel, and its nearness to the viewer from 0 to 1. */
  project({ xs, ys, nearness }) {
    const { axes, centre, depth } = this.camera;
    // Axes that the camera lacks repeat the first, with no weight.
    const [a, b, c] = [0, 1, 2].map((k) => data.places[axes[k] ?? axes[0]]);
    const fill = (out, way, start, factor) => {
      const weights = [0, 1, 2].map((k) => (k < axes.length ? factor * this.directions[k][way] : 0));
      const base = centre.reduce((sum, middle, k) => sum - weights[k] * middle, start);
      const [u, v, w] = weights;
      for (let row = 0; row < out.length; row++) out[row] = base + u * a[row] + v * b[row] + w * c[row];
    };
    fill(xs, 0, this.origin[0], this.scale);
    fill(ys, 1, this.origin[1], this.scale);
    if (axes.length === 3) fill(nearness, 2, 0.5, 0.999 / depth);
  }

  panned(dx, dy) {
    const [x, y] = this.camera.pan;
    return { ...this.camera, pan: [x + dx / this.scale, y + dy / this.scale] };
  }

  /** Rotated if the camera has a depth axis, and panned otherwise. */
  dragged(dx, dy) {
    const { axes, yaw, pitch } = this.camera;
    if (axes.length < 3) return this.panned(dx, dy);
    const tilt = clamp(pitch + dy * RADIANS_A_PIXEL, -Math.PI / 2, Math.PI / 2);
    return { ...this.camera, yaw: yaw + dx * RADIANS_A_PIXEL, pitch: tilt };
  }

  /** Zoomed about a pixel, which stays where it is. */
  zoomed(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const zoom = clamp(this.camera.zoom * factor, ...ZOOMS);
    const shrink = this.camera.zoom / zoom - 1;
    return { ...this.panned((x - this.width / 2) * shrink, (y - this.height / 2) * shrink), zoom };
  }
}
