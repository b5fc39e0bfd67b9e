// Start-up. The map is drawn while the browser is still reading the rest of the file.
import { homeCamera } from "./camera.js";
import { byId } from "./dom.js";
import { startGestures } from "./gestures.js";
import { startGroupPanel } from "./group_panel.js";
import { startKey } from "./key.js";
import { startMap } from "./map.js";
import { startRowPanel } from "./row_panel.js";
import { startSearch } from "./search.js";
import { data, state } from "./state.js";
import { fillColourMenu, startToolbar } from "./toolbar.js";
import { content, unpacked } from "./unpacking.js";
import { Values } from "./values.js";

async function start() {
  const wholeFile = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  const { count, dimensions } = content;
  const { places, shading, annotations } = await unpacked(content.early);
  const axes = [...Array(dimensions).keys()];
  Object.assign(data, { shading, annotations, places: axes.map((k) => places.subarray(k * count, (k + 1) * count)) });
  state.colouring = annotations[0] ?? null;
  state.camera = homeCamera(axes.slice(0, dimensions === 3 ? 3 : 2));
  startKey();
  startToolbar();
  startMap();
  startGestures();
  document.body.dataset.drawn = performance.now();

  await wholeFile;
  const { ids, decoded, values } = await unpacked(content.late);
  Object.assign(data, {
    decoded,
    ids: JSON.parse(new TextDecoder().decode(ids)),
    values: values && new Values(values, count),
  });
  fillColourMenu();
  startRowPanel();
  startGroupPanel();
  startSearch();
  document.body.dataset.ready = performance.now();
}

start().catch((error) => {
  byId("row-name").textContent =
    `The map could not be shown. It needs the whole file, and a browser from 2025 or later. ${error}`;
  throw error;
});
