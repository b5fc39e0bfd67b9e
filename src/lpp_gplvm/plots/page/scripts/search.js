// One box that finds rows by their IDs, classes by their names, and features to colour by.
import { colourByFeature, pin, select, selectClass } from "./actions.js";
import { placeOf } from "./decoder.js";
import { byId, element, link } from "./dom.js";
import { currentView } from "./map.js";
import { counted } from "./numbers.js";
import { data, update } from "./state.js";
import { content } from "./unpacking.js";

const MOST_MATCHES = 8;

/** The positions of the names that contain the text in any letter case; those that equal it come first. */
function matching(names, text) {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const [equal, longer] = [[], []];
  for (let k = 0; k < names.length; k++) {
    if (pattern.test(names[k])) (names[k].length === text.length ? equal : longer).push(k);
  }
  return equal.concat(longer);
}

/** Pin a row, and bring it to the middle if it is out of view. */
function goToRow(row) {
  const view = currentView();
  const [x, y] = view.toScreen(placeOf(row));
  if (x < 0 || x > view.width || y < 0 || y > view.height)
    update({ camera: view.panned(view.width / 2 - x, view.height / 2 - y) });
  pin(row);
}

/** Each is {name, kind, act}. */
function findMatches(text) {
  const first = (names, kind, act, found = matching(names, text)) =>
    found.slice(0, MOST_MATCHES).map((k) => ({ name: names[k], kind, act: () => act(k) }));
  const rows = matching(data.ids, text);
  const matches = [
    ...data.annotations.flatMap((it) => first(it.classes ?? [], it.name, (code) => selectClass(it, code))),
    ...first(data.ids, content.idName, goToRow, rows),
    ...first(data.values ? content.features : [], "feature", colourByFeature),
  ];
  matches.sort((a, b) => (b.name.length === text.length) - (a.name.length === text.length));
  const selectRows = () => {
    const found = new Set(rows);
    select(`IDs with "${text}"`, (row) => found.has(row));
  };
  if (rows.length > 1) matches.push({ name: `Select ${counted(rows.length, "row")}`, kind: "by ID", act: selectRows });
  return matches;
}

export function startSearch() {
  const [box, list] = [byId("search"), byId("matches")];
  const line = ({ name, kind, act }) => {
    const button = link(name, () => {
      box.focus();
      list.hidden = true;
      act();
    });
    button.append(" ", element("span", { className: "hint" }, kind));
    return element("li", {}, button);
  };
  box.oninput = box.onclick = () => {
    const text = box.value.trim();
    const lines = text ? findMatches(text).map(line) : [];
    list.replaceChildren(...(lines.length ? lines : [element("li", { className: "hint" }, "Nothing matches.")]));
    list.hidden = !text;
  };
  byId("finder").onkeydown = (event) => {
    const stops = [box, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === box) stops[1]?.click();
    else if (event.key === "Escape") box.focus();
    else if (!step) return;
    list.hidden = !step || !box.value.trim();
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  };
  for (const kind of ["pointerdown", "focusin"]) {
    document.addEventListener(kind, ({ target }) => {
      list.hidden ||= !byId("finder").contains(target);
    });
  }
  box.disabled = false;
}
