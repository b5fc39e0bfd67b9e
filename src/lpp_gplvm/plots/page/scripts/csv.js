// A group of rows as CSV, in which users' text stays text as it does in data/tables/writer.py.
import { download } from "./download.js";
import { shortestSingle } from "./numbers.js";
import { data } from "./state.js";
import { content } from "./unpacking.js";

const MOST_SAVED_VALUES = 20_000_000;
const FORMULA = new RegExp(content.formula);

function textCell(text) {
  const safe = FORMULA.test(text) ? `'${text}` : text;
  // Some spreadsheets split at semicolons or tabs, which would start a new cell inside the text.
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

const numberCell = (value, isSingle) => (Number.isNaN(value) ? "" : isSingle ? shortestSingle(value) : String(value));

/** Empty cells would read as missing values, so features are saved for all rows or for none. */
export const canSaveFeatures = ({ size }) =>
  Boolean(data.values) && !data.values.sample && size * content.features.length <= MOST_SAVED_VALUES;

export function saveRows(group) {
  const { ids, annotations, places, values } = data;
  const features = canSaveFeatures(group) ? content.features : [];
  const described = annotations.filter(({ name }) => name !== content.idName && !features.includes(name));
  const columns = [
    [content.idName, (row) => textCell(ids[row])],
    ...described.map((it) => [
      it.name,
      (row) => (it.classes ? textCell(it.classes[it.codes[row]] ?? "") : numberCell(it.values[row])),
    ]),
    ...places.map((axis, k) => [`map_${k + 1}`, (row) => numberCell(axis[row], true)]),
    ...features.map((name, k) => [name, (row) => numberCell(values.at(row, k), values.isSingle)]),
  ];
  const lines = [columns.map(([name]) => textCell(name)).join(",")];
  group.mask.forEach((isIn, row) => {
    if (isIn) lines.push(columns.map(([, cell]) => cell(row)).join(","));
  });
  const text = `${lines.join("\n")}\n`;
  // Excel reads UTF-8 only after a byte-order mark.
  const mark = /\P{ASCII}/u.test(text) ? "\ufeff" : "";
  download(new Blob([mark, text], { type: "text/csv" }), group.name, "csv");
}
