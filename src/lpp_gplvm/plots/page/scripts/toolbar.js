// The buttons and menus around the map.
import { colourByFeature, reset } from "./actions.js";
import { homeCamera } from "./camera.js";
import { byId, element, showPanel } from "./dom.js";
import { ZOOM_STEP } from "./gestures.js";
import { currentView } from "./map.js";
import { savePicture } from "./picture.js";
import { data, state, update, watch } from "./state.js";
import { content } from "./unpacking.js";

// The others are found by searching.
const MOST_LISTED_FEATURES = 200;

export function fillColourMenu() {
  const { colouring } = state;
  const option = (name, choose) => element("option", { choose }, name);
  const annotations = [...data.annotations, null].map((annotation) =>
    option(annotation?.name ?? "(one colour)", () => update({ colouring: annotation })),
  );
  const listed = data.values ? [...content.features.slice(0, MOST_LISTED_FEATURES).keys()] : [];
  if (colouring?.feature >= MOST_LISTED_FEATURES) listed.unshift(colouring.feature);
  const features = listed.map((k) => option(content.features[k], () => colourByFeature(k)));
  const label = content.features.length > MOST_LISTED_FEATURES ? "Features (search for more)" : "Features";
  byId("colour").replaceChildren(...annotations, element("optgroup", { label, hidden: !listed.length }, ...features));
  byId("colour").selectedIndex =
    colouring?.feature === undefined
      ? [...data.annotations, null].indexOf(colouring)
      : annotations.length + listed.indexOf(colouring.feature);
}

/** Choosing an axis that another menu has makes the two swap. */
function startAxisMenus() {
  const menus = [0, 1, 2].map((k) => byId(`axis-${k}`));
  menus.forEach((menu, k) => {
    if (k === 2) menu.add(new Option("none", ""));
    for (let axis = 0; axis < content.dimensions; axis++) menu.add(new Option(axis + 1, axis));
    menu.onchange = () => {
      const axes = [...state.camera.axes];
      const chosen = menu.value === "" ? undefined : Number(menu.value);
      const holder = axes.indexOf(chosen);
      if (holder >= 0) axes[holder] = axes[k] ?? [0, 1, 2].find((axis) => !axes.includes(axis));
      axes[k] = chosen;
      update({ camera: homeCamera(axes.filter((axis) => axis !== undefined)) });
    };
  });
  watch(["camera"], () => {
    for (const [k, menu] of menus.entries()) menu.value = state.camera.axes[k] ?? "";
  });
}

export function startToolbar() {
  byId("colour").onchange = ({ target }) => target.selectedOptions[0].choose();
  watch(["colouring"], fillColourMenu);
  byId("lasso").onclick = () => update({ isLassoing: !state.isLassoing });
  watch(["isLassoing"], () => byId("lasso").setAttribute("aria-pressed", state.isLassoing));
  byId("zoom-in").onclick = () => update({ camera: currentView().zoomed(ZOOM_STEP) });
  byId("zoom-out").onclick = () => update({ camera: currentView().zoomed(1 / ZOOM_STEP) });
  byId("reset").onclick = reset;
  byId("save-picture").onclick = savePicture;
  for (const name of ["row", "group", "help"]) byId(`${name}-tab`).onclick = () => showPanel(name);
  if (content.dimensions > 2) startAxisMenus();
  else byId("shading").onchange = ({ target }) => update({ isShaded: target.checked });
}
