// What the model decodes at the pinned row or under the pointer, beside the row's own values.
import { className, colourByFeature, pin } from "./actions.js";
import { decodePlace, decodeRow, placeOf } from "./decoder.js";
import { byId, element, link, setAttributes, shape } from "./dom.js";
import { clamp, faithful, rounded, withDeviation } from "./numbers.js";
import { data, state, watch } from "./state.js";
import { content } from "./unpacking.js";

const MOST_PROFILE_LINES = 100;
const MISSING_PIXEL = [86, 180, 233, 255];

const shareOfRange = (value, k) => {
  const [low, high] = data.decoded.ranges.subarray(2 * k);
  return high > low ? (value - low) / (high - low) : 0.5;
};

export const featureSpan = (feature) => data.values.columns[feature].scale[1] - data.values.columns[feature].scale[0];
export const featureName = (feature) =>
  data.values ? link(content.features[feature], () => colourByFeature(feature)) : content.features[feature];

/** The row's ID and annotations, and the feature that colours it, a line each. */
export function describeRow(row) {
  const isColoured = state.colouring?.feature !== undefined && data.values.slotOf(row) >= 0;
  const lines = [...data.annotations, ...(isColoured ? [state.colouring] : [])].map((it) => {
    const value = it.classes ? className(it, it.codes[row]) : faithful(it.values[row], it.scale[1] - it.scale[0]);
    return `${it.name}: ${value}`;
  });
  return [`${content.idName}: ${data.ids?.[row] ?? "…"}`, ...lines].join("\n");
}

/** Show pixels in the data's range of greys, or hide the canvas and its caption if there are none. */
export function drawPixels(canvas, pixels) {
  canvas.parentElement.hidden = !pixels;
  if (!pixels) return;
  [canvas.height, canvas.width] = content.imageShape;
  const picture = new ImageData(canvas.width, canvas.height);
  pixels.forEach((value, k) => {
    const grey = 255 * shareOfRange(value, k);
    picture.data.set(Number.isNaN(value) ? MISSING_PIXEL : [grey, grey, grey, 255], 4 * k);
  });
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

/** A line of the table, and the function that fills it in. `k` is the feature's place among those decoded, if any. */
function profileLine(feature, k) {
  const [spread, mean, value] = [
    shape("line", { class: "spread", y1: 6, y2: 6 }),
    shape("circle", { class: "mean", cy: 6, r: 3.5 }),
    shape("line", { class: "value", y1: 0, y2: 12 }),
  ];
  const bar = shape("svg", { "aria-hidden": true });
  if (k !== undefined) bar.append(shape("line", { class: "range", x2: "100%", y1: 6, y2: 6 }), spread, mean, value);
  const [decodedCell, ownCell] = ["decoded", "own"].map((name) => element("td", { className: name }));
  const name = element("th", { scope: "row" }, featureName(feature));
  const node = element("tr", {}, name, element("td", { className: "bar" }, bar), decodedCell, ownCell);
  const across = (number) => `${100 * clamp(shareOfRange(number, k), -0.04, 1.04)}%`;
  const fill = (decoded, slot) => {
    const own = slot < 0 ? NaN : data.values.at(slot, feature);
    ownCell.textContent = slot < 0 ? "" : faithful(own, featureSpan(feature));
    if (k === undefined) return;
    const [centre, deviation] = [decoded.mean[k], decoded.std[k]];
    decodedCell.textContent = withDeviation(centre, deviation);
    setAttributes(spread, { x1: across(centre - deviation), x2: across(centre + deviation) });
    setAttributes(mean, { cx: across(centre) });
    value.toggleAttribute("hidden", Number.isNaN(own));
    if (!Number.isNaN(own)) setAttributes(value, { x1: across(own), x2: across(own) });
  };
  return { node, fill };
}

/** The lines of the features that pass the filter, with those that are decoded first. */
function listFeatures() {
  const positions = new Map(Array.from(data.decoded.features, (feature, k) => [feature, k]));
  const wanted = byId("feature-filter").value.trim().toLowerCase();
  const all = [...new Set([...positions.keys(), ...content.features.keys()])];
  const passed = all.filter((feature) => content.features[feature].toLowerCase().includes(wanted));
  const lines = passed.slice(0, MOST_PROFILE_LINES).map((feature) => profileLine(feature, positions.get(feature)));
  byId("profile").replaceChildren(...lines.map(({ node }) => node));
  byId("profile-note").textContent =
    lines.length < passed.length
      ? `${lines.length} of ${passed.length.toLocaleString("en")} features; filter for others.`
      : "";
  return lines;
}

function whereabouts(place, decoded, row, slot) {
  const notes = [
    `At (${place.map((value) => rounded(value, 4)).join(", ")}).`,
    !decoded && "This place lies outside the decoded square.",
    slot >= 0 && content.hasEffects && "The row has its own batch effect, and decoded values the average one.",
    decoded?.standIn !== undefined && `Decoded at the nearby row ${data.ids[decoded.standIn]}.`,
    row !== null && slot < 0 && "This page does not hold the row's own values.",
    row !== null && !state.shown[row] && "Its class is hidden.",
  ];
  return notes.filter(Boolean).join(" ");
}

export function startRowPanel() {
  let lines = [];
  const draw = () => {
    const row = state.pinned ?? state.probe?.row ?? null;
    const place = row === null ? state.probe?.place : placeOf(row);
    const decoded = place && (row === null ? decodePlace(place) : decodeRow(row));
    const slot = row !== null && data.values ? data.values.slotOf(row) : -1;
    const invitation = `Point at ${content.dimensions > 2 ? "a row" : "the map"} to decode it, or pin a row.`;
    const [name, ...facts] = row !== null ? describeRow(row).split("\n") : [place ? "No row here" : invitation];
    byId("row-facts").textContent = facts.join(" · ");
    if (byId("row-name").textContent !== name) byId("row-name").textContent = name;
    byId("unpin").hidden = state.pinned === null;
    byId("place").textContent = place ? whereabouts(place, decoded, row, slot) : "";
    byId("answer").hidden = !decoded;
    if (!decoded) return;
    for (const { fill } of lines) fill(decoded, slot);
    if (!content.imageShape) return;
    drawPixels(byId("decoded-picture"), decoded.mean);
    drawPixels(byId("row-picture"), slot >= 0 && decoded.mean.map((_, k) => data.values.at(slot, k)));
  };
  if (!content.imageShape) {
    lines = listFeatures();
    byId("feature-filter").hidden = content.features.length <= MOST_PROFILE_LINES / 4;
    byId("feature-filter").oninput = () => {
      lines = listFeatures();
      draw();
    };
  }
  byId("unpin").onclick = () => pin(null);
  watch(["pinned", "probe", "shown", "colouring"], draw);
}
