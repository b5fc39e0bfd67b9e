// The view as a PNG file that is large enough to print, with its title and keys.
import { View } from "./camera.js";
import { byId, element } from "./dom.js";
import { DotPainter, paintRows } from "./dots.js";
import { download } from "./download.js";
import { classKey, hiddenClasses, scaleKey } from "./key.js";
import { state } from "./state.js";
import { content } from "./unpacking.js";

const PICTURE = { side: 800, keyWidth: 260, margin: 16, line: 18, sharpness: 3, classes: 30 };

/** Writes the keys from top to bottom. */
class KeyWriter {
  constructor(pen) {
    Object.assign(this, { pen, x: PICTURE.side + PICTURE.margin, y: PICTURE.margin });
    this.width = PICTURE.keyWidth - 2 * PICTURE.margin;
  }

  /** Text is broken into lines at spaces, and a word that is too long for a line is squeezed. */
  write(text, { weight = "normal", indent = 0 } = {}) {
    Object.assign(this.pen, { font: `${weight} 13px system-ui, sans-serif`, fillStyle: "#222", textBaseline: "top" });
    const lines = [];
    for (const word of text.split(" ").filter(Boolean)) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && this.pen.measureText(longer).width <= this.width - indent) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    for (const line of lines) {
      this.pen.fillText(line, this.x + indent, this.y, this.width - indent);
      this.y += PICTURE.line;
    }
  }

  swatch(colour, name) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(this.x, this.y, 12, 12);
    this.write(name, { indent: 18 });
  }

  gradient(colours, [low, high]) {
    const fill = this.pen.createLinearGradient(this.x, 0, this.x + this.width, 0);
    for (const [k, colour] of colours.entries()) fill.addColorStop(k / (colours.length - 1), colour);
    Object.assign(this.pen, { fillStyle: fill, strokeStyle: "#999" });
    this.pen.fillRect(this.x, this.y, this.width, 12);
    this.pen.strokeRect(this.x, this.y, this.width, 12);
    this.y += PICTURE.line;
    this.write(low);
    this.y -= PICTURE.line;
    this.write(high, { indent: this.width - this.pen.measureText(high).width });
  }

  heading(text) {
    this.y += PICTURE.line / 2;
    this.write(text, { weight: "bold" });
  }
}

function writeKeys(pen) {
  const { colouring, camera, selection, isShaded } = state;
  const { ramp, sure, unsure } = content.colours;
  const keys = new KeyWriter(pen);
  keys.write(content.title, { weight: "bold" });
  if (content.dimensions > 2)
    keys.write(`Dimensions ${camera.axes.map((axis) => axis + 1).join(", ")} of ${content.dimensions}`);
  if (selection) keys.write(`Selected: ${selection.name}`);
  if (hiddenClasses()) keys.write(`Hidden: ${hiddenClasses()}`);
  if (isShaded) {
    keys.heading("Uncertainty");
    keys.gradient([sure, unsure], ["low", "high"]);
  }
  if (!colouring) return keys.y;
  keys.heading(colouring.name);
  const { entries, ends, note } = colouring.classes ? classKey(colouring, PICTURE.classes) : scaleKey(colouring);
  if (ends) keys.gradient(ramp, ends);
  for (const { code, colour, name } of entries ?? []) {
    if (!state.hidden.get(colouring)?.has(code)) keys.swatch(colour, name);
  }
  keys.write(note);
  return keys.y;
}

export function savePicture() {
  const { side, keyWidth, sharpness } = PICTURE;
  const view = new View(state.camera, side, side);
  const [xs, ys, nearness] = [0, 1, 2].map(() => new Float32Array(content.count));
  view.project({ xs, ys, nearness });
  const dots = element("canvas");
  new DotPainter(dots).paint(view, { xs, ys, nearness }, paintRows(), sharpness);

  const height = Math.max(side, writeKeys(element("canvas").getContext("2d")));
  const canvas = element("canvas", { width: (side + keyWidth) * sharpness, height: height * sharpness });
  const pen = canvas.getContext("2d");
  const cover = (colour, ...box) => {
    pen.fillStyle = colour;
    pen.fillRect(...box);
  };
  pen.scale(sharpness, sharpness);
  cover(state.isShaded ? content.colours.unsure : "#fff", 0, 0, side, side);
  const [x, y, length] = view.square();
  if (state.isShaded) pen.drawImage(byId("shade"), x, y, length, length);
  pen.drawImage(dots, 0, 0, side, side);
  cover("#fff", side, 0, keyWidth, height);
  cover("#fff", 0, side, side, height - side);
  writeKeys(pen);
  canvas.toBlob((blob) => download(blob, state.colouring?.name ?? "", "png"));
}
