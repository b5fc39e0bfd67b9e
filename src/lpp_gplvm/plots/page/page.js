"use strict";

const REACH_PIXELS = 10;
// SVG needs no graphics card, but only WebGL stays smooth beyond this many points.
const MOST_SVG_POINTS = 2000;
const MOST_CLASSES = 20;
const PROFILE = { width: 368, height: 560, left: 130, right: 260, pitch: 24, textHeight: 15 };

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const allRows = content.ids.map((_, row) => row);

// Plotly reads its labels as a subset of HTML.
const asPlotlyText = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const shorten = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
const round = (value, digits) => (Number.isNaN(value) ? "missing" : String(Number(value.toPrecision(digits))));

/** The inverse of `pack` in packing.py. */
async function unpack({ bytesEach, low, step, codes }) {
  const zipped = await fetch(`data:application/gzip;base64,${codes}`);
  const bytes = await new Response(zipped.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const array = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[bytesEach](bytes);
  const missing = 256 ** bytesEach - 1;
  const at = (row, column) => {
    const code = array[row * low.length + column];
    return code === missing ? NaN : low[column] + step[column] * code;
  };
  return {
    at,
    row: (row) => low.map((_, column) => at(row, column)),
    share: (value, column) => (step[column] ? (value - low[column]) / (step[column] * (missing - 1)) : 0.5),
  };
}

/** A matrix's row at any place, bilinear between the four grid nodes around it. */
function interpolate(matrix, x, y) {
  const { side } = content.grid;
  const locate = (value, [low, high]) => {
    const position = Math.min(Math.max((value - low) / (high - low), 0), 1) * (side - 1);
    const cell = Math.min(Math.floor(position), side - 2);
    return [cell, position - cell];
  };
  const [column, u] = locate(x, content.grid.x);
  const [line, v] = locate(y, content.grid.y);
  const [a, b, c, d] = [0, 1, side, side + 1].map((offset) => matrix.row(line * side + column + offset));
  return a.map((_, k) => (1 - v) * ((1 - u) * a[k] + u * b[k]) + v * ((1 - u) * c[k] + u * d[k]));
}

function drawPicture(canvas, pixels, range) {
  [canvas.height, canvas.width] = content.imageShape;
  const picture = new ImageData(canvas.width, canvas.height);
  pixels.forEach((value, k) => {
    const grey = 255 * range.share(value, k);
    picture.data.set(Number.isNaN(value) ? [86, 180, 233, 255] : [grey, grey, grey, 255], 4 * k);
  });
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

/** Lay out one line for each feature, and return the function that fills the lines in. */
function makeProfile(range) {
  const { width, height, left, right, textHeight } = PROFILE;
  const svg = byId("profile");
  const pitch = Math.min(PROFILE.pitch, height / content.features.length);
  const yOf = (k) => (k + 0.5) * pitch + textHeight / 2;
  const xOf = (value, k) => left + (right - left) * Math.min(Math.max(range.share(value, k), -0.04), 1.04);
  const addText = (x, k, anchor) => {
    const text = svg.appendChild(document.createElementNS(svg.namespaceURI, "text"));
    Object.entries({ x, y: yOf(k) + 4, "text-anchor": anchor }).forEach((pair) => text.setAttribute(...pair));
    return text;
  };
  const trace = (id, segments) => byId(id).setAttribute("d", segments.join(""));

  const named = [...content.features.keys()].filter((k) => k % Math.ceil(textHeight / pitch) === 0);
  named.forEach((k) => (addText(left - 10, k, "end").textContent = shorten(content.features[k], 16)));
  const readouts = named.map((k) => addText(right + 10, k, "start"));
  readouts.forEach((text) => text.classList.add("readout"));
  svg.setAttribute("viewBox", `0 0 ${width} ${pitch * content.features.length + textHeight}`);
  trace("rules", named.map((k) => `M${left},${yOf(k)}H${right}`));
  byId("error-bars").setAttribute("stroke-width", Math.min(4, pitch));
  byId("means").setAttribute("stroke-width", Math.max(2, Math.min(8, pitch)));

  return (mean, std, own) => {
    const tick = Math.max(1, Math.min(6, pitch / 2));
    trace("error-bars", mean.map((value, k) => `M${xOf(value - std[k], k)},${yOf(k)}H${xOf(value + std[k], k)}`));
    trace("means", mean.map((value, k) => `M${xOf(value, k)},${yOf(k)}h0`));
    trace("row-values", own.map((value, k) => (Number.isNaN(value) ? "" : `M${xOf(value, k)},${yOf(k) - tick}v${2 * tick}`)));
    named.forEach((k, line) => (readouts[line].textContent = `${round(mean[k], 4)} ± ${round(std[k], 2)}`));
  };
}

/** Groups of rows, each with its marker. */
function groupsByValue(valueOf, title) {
  const known = allRows.filter((row) => !Number.isNaN(valueOf(row)));
  const color = Float64Array.from(known, valueOf);
  // Percentiles, so that one outlier does not leave all other rows the same colour.
  const sorted = color.slice().sort();
  const [cmin, cmax] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  const colorbar = { title: { text: asPlotlyText(shorten(title, 40)), side: "right" }, thickness: 14, len: 0.8 };
  return [
    { rows: allRows.filter((row) => Number.isNaN(valueOf(row))), marker: { color: content.unlabelled } },
    { rows: known, marker: { color, colorscale: "Viridis", colorbar, ...(cmin < cmax && { cmin, cmax }) } },
  ];
}

function groupsByLabel() {
  const members = new Map();
  content.labels.forEach((label, row) => {
    if (label) (members.get(label) ?? members.set(label, []).get(label)).push(row);
  });
  const classes = [...members.keys()];
  if (classes.length > MOST_CLASSES && classes.every((label) => Number.isFinite(Number(label)))) {
    return groupsByValue((row) => Number(content.labels[row] || NaN), "label");
  }
  const largest = classes.sort((a, b) => members.get(b).length - members.get(a).length).slice(0, MOST_CLASSES);
  largest.sort(new Intl.Collator("en", { numeric: true }).compare);
  const { palette } = content;
  const groups = largest.map((label, k) => ({
    rows: members.get(label),
    name: asPlotlyText(shorten(label, 30)),
    marker: { color: palette[k % palette.length], symbol: ["circle", "diamond", "square"][Math.floor(k / palette.length)] },
  }));
  const rest = allRows.filter((row) => !largest.includes(content.labels[row]));
  const name = classes.length > MOST_CLASSES ? "(others)" : "(no label)";
  return [...groups, { rows: rest, name, marker: { color: content.unlabelled } }];
}

async function start() {
  const unpacked = Object.entries(content.matrices).map(async ([name, packed]) => [name, packed && (await unpack(packed))]);
  const { places, uncertainty, mean, std, rows } = Object.fromEntries(await Promise.all(unpacked));
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(allRows, (row) => places.at(row, axis)));
  const [map, colour, tip] = ["map", "colour", "tip"].map(byId);
  const { side, x: xRange, y: yRange } = content.grid;
  const drawProfile = content.imageShape ? null : makeProfile(rows ?? mean);

  colour.add(content.labels ? new Option("label", "label") : new Option("nothing", "nothing"));
  if (rows) content.features.forEach((name, k) => colour.add(new Option(name, k)));
  const colouredFeature = () => (colour.selectedIndex ? Number(colour.value) : null);

  const nodes = [...Array(side).keys()];
  const spacing = (xRange[1] - xRange[0]) / (side - 1);
  const shading = {
    type: "heatmap", x0: xRange[0], dx: spacing, y0: yRange[0], dy: spacing,
    z: nodes.map((line) => nodes.map((column) => uncertainty.at(line * side + column, 0))),
    colorscale: [[0, "#ffffff"], [1, "#c4c4c4"]], zsmooth: "fast", showscale: false, hoverinfo: "skip",
  };
  const axis = (range) => ({ range: [...range], constrain: "domain", showgrid: false, zeroline: false, showline: true, mirror: true });
  const layout = {
    xaxis: axis(xRange), yaxis: { ...axis(yRange), scaleanchor: "x" }, dragmode: "pan", hovermode: false,
    margin: { l: 45, r: 10, t: 30, b: 30 }, legend: { itemsizing: "constant" }, showlegend: true,
  };
  const config = {
    responsive: true, scrollZoom: true, doubleClick: "reset", displaylogo: false,
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
  };

  let groups;
  function drawMap() {
    const feature = colouredFeature();
    if (feature !== null) groups = groupsByValue((row) => rows.at(row, feature), content.features[feature]);
    else groups = content.labels ? groupsByLabel() : [{ rows: allRows, marker: { color: content.palette[0] } }];
    groups = groups.filter((group) => group.rows.length);
    const size = Math.min(9, Math.max(2.5, 200 / Math.sqrt(allRows.length)));
    const traces = groups.map((group) => ({
      type: allRows.length > MOST_SVG_POINTS ? "scattergl" : "scatter", mode: "markers", hoverinfo: "skip",
      x: Float64Array.from(group.rows, (row) => xs[row]), y: Float64Array.from(group.rows, (row) => ys[row]),
      name: group.name, showlegend: "name" in group, marker: { size, ...group.marker },
    }));
    return Plotly.react(map, [...traces, { ...shading, visible: byId("shading").checked }], layout, config);
  }

  function nearestVisibleRow(x, y, reach) {
    let [nearest, least] = [null, reach ** 2];
    groups.forEach((group, k) => {
      if (map.data[k].visible === "legendonly") return;
      for (const row of group.rows) {
        const distance = (xs[row] - x) ** 2 + (ys[row] - y) ** 2;
        if (distance < least) [nearest, least] = [row, distance];
      }
    });
    return nearest;
  }

  function showDecoded(x, y, row) {
    byId("place").textContent = `at (${round(x, 3)}, ${round(y, 3)}), uncertainty ${round(interpolate(uncertainty, x, y)[0], 2)}`;
    if (content.imageShape) drawPicture(byId("decoded-picture"), interpolate(mean, x, y), mean);
    else drawProfile(interpolate(mean, x, y), interpolate(std, x, y), rows && row !== null ? rows.row(row) : []);
  }

  function showTip(row, event) {
    tip.hidden = row === null;
    if (tip.hidden) return;
    const feature = colouredFeature();
    const label = content.labels?.[row] && `label: ${content.labels[row]}`;
    const value = feature !== null && `${content.features[feature]}: ${round(rows.at(row, feature), 4)}`;
    byId("tip-text").textContent = [`ID: ${content.ids[row]}`, label, value].filter(Boolean).join("\n");
    byId("row-picture").hidden = !(content.imageShape && rows);
    if (!byId("row-picture").hidden) drawPicture(byId("row-picture"), rows.row(row), rows);
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
  }

  // Plotly's own hover knows only the points, and this has to answer between them too.
  function point(event) {
    const { xaxis, yaxis } = map._fullLayout;
    const box = map.getBoundingClientRect();
    const x = xaxis.p2d(event.clientX - box.left - xaxis._offset);
    const y = yaxis.p2d(event.clientY - box.top - yaxis._offset);
    const within = (value, [low, high]) => low <= value && value <= high;
    const inView = within(x, xaxis.range) && within(y, yaxis.range);
    const row = inView ? nearestVisibleRow(x, y, xaxis.p2d(REACH_PIXELS) - xaxis.p2d(0)) : null;
    showTip(row, event);
    if (inView && within(x, xRange) && within(y, yRange)) showDecoded(x, y, row);
    else if (inView) byId("place").textContent = "This place lies outside the decoded square.";
  }

  await drawMap();
  showDecoded(xs[0], ys[0], null);
  colour.addEventListener("change", drawMap);
  byId("shading").addEventListener("change", (event) => Plotly.restyle(map, { visible: event.target.checked }, groups.length));
  map.addEventListener("pointermove", point);
  map.addEventListener("pointerdown", point);
  map.addEventListener("pointerleave", () => (tip.hidden = true));
  document.body.dataset.ready = "true";
}

start().catch((error) => {
  byId("place").textContent = `This browser could not show the map: ${error}`;
  throw error;
});
