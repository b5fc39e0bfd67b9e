// What sets two groups of rows apart. predict/contrast.py states the measure, and a test holds the two equal.

const PATIENCE_MS = 12;

/** One group's values of one feature. Zeros are only counted, since many columns hold little else. */
class Side {
  constructor(size) {
    this.capacity = size;
    this.store = new Float64Array(size + 1);
  }

  clear() {
    this.length = this.gaps = 0;
  }

  add(value) {
    if (Number.isNaN(value)) this.gaps++;
    else if (value !== 0) this.store[this.length++] = value;
  }

  /** Sort the values, with one 0 that stands for all `zeros`. */
  summarise() {
    const size = this.capacity - this.gaps;
    this.store[this.length] = 0;
    const sorted = this.store.subarray(0, this.length + 1).sort();
    const zeros = size - this.length;
    let [sum, squares] = [0, 0];
    for (let k = 0; k < sorted.length; k++) sum += sorted[k];
    const mean = sum / size;
    for (let k = 0; k < sorted.length; k++) squares += (sorted[k] - mean) ** 2 * (sorted[k] === 0 ? zeros : 1);
    return { sorted, zeros, size, mean, std: Math.sqrt(squares / size) };
  }
}

function separationOf(a, b) {
  let [i, j, belowA, belowB, gap, lastMass, sum] = [0, 0, 0, 0, 0, 0, 0];
  const [first, second] = [a.sorted, b.sorted];
  while (i < first.length || j < second.length) {
    const value = j === second.length || (i < first.length && first[i] < second[j]) ? first[i] : second[j];
    let hereA = 0;
    let hereB = 0;
    for (; i < first.length && first[i] === value; i++) hereA += value === 0 ? a.zeros : 1;
    for (; j < second.length && second[j] === value; j++) hereB += value === 0 ? b.zeros : 1;
    const mass = (hereA / a.size + hereB / b.size) / 2;
    sum += gap * (lastMass + mass);
    belowA += hereA;
    belowB += hereB;
    gap = Math.abs(belowA / a.size - belowB / b.size);
    lastMass = mass;
  }
  return sum;
}

function compareFeature({ cells, levels, codes, slots }, sideOfSlot, sides) {
  for (const side of sides) side.clear();
  for (let cell = 0; cell < cells; cell++) {
    const side = sideOfSlot[slots ? slots[cell] : cell];
    if (side >= 0) sides[side].add(levels[codes ? codes[cell] : cell]);
  }
  const [a, b] = sides.map((side) => side.summarise());
  const separation = separationOf(a, b);
  const chance = Math.sqrt(1 / a.size + 1 / b.size);
  return {
    separation,
    means: [a.mean, b.mean],
    merit: Number.isNaN(separation) ? -Number.MAX_VALUE : Math.round((separation - chance) * 1e9),
    gap: Math.abs(a.mean - b.mean) / Math.max(Math.hypot(a.std, b.std), 1e-150) || 0,
  };
}

/**
 * Every feature's contrast, the most telling first, or null once `goOn(share done)` says no.
 * `sideOfSlot` is 0 for the group, 1 for the others and -1 for the rest; `sizes` counts the first two.
 */
export async function contrasts(values, sideOfSlot, sizes, goOn) {
  const sides = sizes.map((size) => new Side(size));
  const found = [];
  let rested = -Infinity;
  for (const [feature, column] of values.columns.entries()) {
    if (performance.now() - rested > PATIENCE_MS) {
      await new Promise((resume) => setTimeout(resume));
      if (!goOn(feature / values.columns.length)) return null;
      rested = performance.now();
    }
    found.push({ feature, ...compareFeature(column, sideOfSlot, sides) });
  }
  return found.sort((a, b) => b.merit - a.merit || b.gap - a.gap);
}
