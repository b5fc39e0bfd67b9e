// The selected rows, and what sets them apart.
import { contrasts } from "./contrast.js";
import { canSaveFeatures, saveRows } from "./csv.js";
import { byId, element } from "./dom.js";
import { counted, rounded } from "./numbers.js";
import { drawPixels, featureName, featureSpan } from "./row_panel.js";
import { data, state, update, watch } from "./state.js";
import { content } from "./unpacking.js";

const MOST_CONTRAST_LINES = 30;
let latestRequest = 0;

function contrastLine({ feature, separation, means: [group, other] }) {
  const share = element("td", { className: "separation" }, Number.isNaN(separation) ? "" : separation.toFixed(2));
  share.style.setProperty("--share", `${100 * separation}%`);
  // The means get enough digits to show their difference.
  const span = Math.max(Math.abs(group - other), featureSpan(feature) / 100);
  const numbers = [rounded(group, 3, span), rounded(other, 3, span), rounded(group - other, 3)];
  if (group > other) numbers[2] = `+${numbers[2]}`;
  const name = element("th", { scope: "row" }, featureName(feature));
  return element("tr", {}, name, share, ...numbers.map((text) => element("td", {}, text)));
}

function showContrasts(found) {
  byId("contrast").replaceChildren(...(found ?? []).slice(0, MOST_CONTRAST_LINES).map(contrastLine));
  if (!content.imageShape) return;
  const pixels = found?.toSorted((a, b) => a.feature - b.feature);
  for (const [side, id] of ["group-picture", "other-picture"].entries()) {
    drawPixels(
      byId(id),
      pixels?.map(({ means }) => means[side]),
    );
  }
}

async function explainSelection() {
  const request = ++latestRequest;
  const { selection, kept, shown } = state;
  byId("group").hidden = !selection;
  const prompt = `Draw a lasso, or pick a class by its name in the key${kept ? `, to compare it with the baseline, ${kept.name}` : ""}.`;
  byId("group-name").textContent = selection ? `${selection.name}: ${counted(selection.size, "row")}` : prompt;
  showContrasts(null);
  if (!selection) return;
  const say = (text) => {
    const saved = canSaveFeatures(selection) ? "" : " The CSV will have no feature values.";
    byId("group-note").textContent = text + saved;
  };
  const { values } = data;
  if (!values) return say("This page holds no feature values to compare.");

  const others = kept?.mask ?? shown;
  const sides = new Int8Array(values.slots);
  const sizes = [0, 0];
  for (let slot = 0; slot < sides.length; slot++) {
    const row = values.rowOf(slot);
    sides[slot] = selection.mask[row] ? 0 : others[row] ? 1 : -1;
    if (sides[slot] >= 0) sizes[sides[slot]]++;
  }
  const held = values.sample
    ? ` The page holds the values of only some rows, ${sizes[0].toLocaleString("en")} of them in this group.`
    : "";
  if (sizes.includes(0)) return say(`There are no rows to compare.${held}`);
  const found = await contrasts(values, sides, sizes, (share) => {
    if (request === latestRequest) say(`Comparing… ${Math.round(100 * share)}%`);
    return request === latestRequest;
  });
  if (!found) return;
  say(
    `Against ${counted(sizes[1], "other row")} ${kept ? `of the baseline, ${kept.name}, less any in both` : "shown"}.${held}`,
  );
  showContrasts(found);
}

export function startGroupPanel() {
  byId("save-rows").onclick = () => saveRows(state.selection);
  byId("keep").onclick = () => update({ kept: state.selection, selection: null });
  byId("clear").onclick = () => update({ kept: null, selection: null });
  watch(["selection", "kept", "shown"], explainSelection);
}
