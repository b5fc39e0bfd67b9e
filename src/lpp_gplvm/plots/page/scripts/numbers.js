// Numbers as text. They are rounded here, and never cut off by the layout.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const magnitude = (value) => Math.floor(Math.log10(Math.abs(value)));

/** To some significant digits, with an exponent if that saves a long run of zeros. */
export function rounded(value, digits, span = 0) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "missing" : String(value);
  // Values that vary little around a large offset need more digits to differ.
  const offset = span && value ? Math.max(0, magnitude(value) - magnitude(span)) : 0;
  const near = Number(value.toPrecision(clamp(digits + offset, 1, 17)));
  const [plain, short] = [String(near), near.toExponential().replace("e+", "e")];
  return plain.length > 8 && short.length < plain.length ? short : plain;
}

/** A value of the data. It is rounded only if it has more digits than anyone types, as computed values do. */
export function faithful(value, span) {
  const isTyped = Number.isInteger(value) || Number(value.toPrecision(12)) === value;
  return isTyped ? String(value) : rounded(value, 6, span);
}

/** The deviation to two digits, and the mean to the same place. */
export function withDeviation(mean, deviation) {
  const digits = deviation > 0 ? magnitude(mean) - magnitude(deviation) + 2 : 5;
  return `${digits < 1 ? 0 : rounded(mean, digits)} ±\u00a0${rounded(Math.max(deviation, 0), 2)}`;
}

/** The shortest text that gives back a number that was stored in single precision. */
export function shortestSingle(value) {
  for (let digits = 6; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(Number(value.toPrecision(9)));
}

/** The first position in a sorted array whose value is not below this one. */
export function bisect(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
