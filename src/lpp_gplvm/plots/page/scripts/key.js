// The key to the colours, through which classes are hidden and selected.
import { className, hideOnly, selectClass, setHidden } from "./actions.js";
import { byId, element, link } from "./dom.js";
import { counted, rounded } from "./numbers.js";
import { data, state, watch } from "./state.js";
import { content } from "./unpacking.js";

const MOST_LISTED_CLASSES = 200;

/** The largest classes in their own order, each {code, name, colour, size}, and a note on any others. */
export function classKey(annotation, most) {
  const { classes, codes, palette } = annotation;
  const sizes = new Int32Array(classes.length + 1);
  for (let row = 0; row < codes.length; row++) sizes[codes[row]]++;
  const present = [...sizes.keys()].filter((code) => sizes[code]);
  const listed = present
    .toSorted((a, b) => sizes[b] - sizes[a])
    .slice(0, most)
    .sort((a, b) => a - b);
  const entries = listed.map((code) => ({
    code,
    name: className(annotation, code),
    colour: code < classes.length ? palette[code % palette.length] : content.colours.missing,
    size: sizes[code],
  }));
  const notes = [
    present.length > most && `These are the ${most} largest of ${present.length.toLocaleString("en")} classes.`,
    classes.length > palette.length && `Colours repeat after ${palette.length}.`,
  ];
  return { entries, note: notes.filter(Boolean).join(" ") };
}

/** The texts at a colour scale's ends, and a note on the values that it does not show. */
export function scaleKey({ scale: [low, high, least, most], values, feature }) {
  const text = (value) => (Number.isInteger(value) ? String(value) : rounded(value, 4, high - low));
  const unheld = feature !== undefined && data.values.sample;
  const notes = [
    (least < low || most > high) && `The scale is clipped: values span ${text(least)} to ${text(most)}.`,
    values.some(Number.isNaN) && `Dark grey is missing${unheld ? ", or not held in this page" : ""}.`,
  ];
  const ends = [(least < low ? "≤ " : "") + text(low), (most > high ? "≥ " : "") + text(high)];
  return { ends, note: notes.filter(Boolean).join(" ") };
}

function classLine(annotation, { code, name, colour, size }) {
  const box = element("input", { type: "checkbox", value: code, ariaLabel: `Show ${name}` });
  box.style.setProperty("--colour", colour);
  box.onchange = () => setHidden(annotation, code, !box.checked);
  const count = element("span", { className: "hint", title: counted(size, "row") }, `(${size.toLocaleString("en")})`);
  return element(
    "li",
    {},
    box,
    link(name, () => selectClass(annotation, code)),
    count,
  );
}

function drawKey() {
  const { colouring } = state;
  const key = colouring?.classes ? classKey(colouring, MOST_LISTED_CLASSES) : colouring && scaleKey(colouring);
  byId("key-name").textContent = colouring?.name;
  byId("key-note").textContent = key?.note;
  byId("classes").replaceChildren(...(key?.entries ?? []).map((entry) => classLine(colouring, entry)));
  byId("scale").hidden = !key?.ends;
  [byId("scale-low").textContent, byId("scale-high").textContent] = key?.ends ?? [];
}

/** The hidden classes that the key does not show as such, or all of them. */
export function hiddenClasses(except) {
  return [...state.hidden]
    .filter(([annotation, codes]) => codes.size && annotation !== except)
    .map(
      ([annotation, codes]) =>
        `${annotation.name} = ${[...codes].map((code) => className(annotation, code)).join(", ")}`,
    )
    .join("; ");
}

function markHidden() {
  const codes = state.hidden.get(state.colouring);
  for (const box of byId("classes").querySelectorAll("input")) box.checked = !codes?.has(Number(box.value));
  const names = hiddenClasses(state.colouring);
  byId("hidden-note").hidden = !names;
  byId("hidden-names").textContent = `Hidden: ${names}`;
}

export function startKey() {
  byId("ramp").style.background = `linear-gradient(90deg, ${content.colours.ramp})`;
  for (const name of ["sure", "unsure"]) document.body.style.setProperty(`--${name}`, content.colours[name]);
  byId("show-all").onclick = () => hideOnly(new Map());
  watch(["colouring"], drawKey);
  watch(["colouring", "hidden"], markHidden);
}
