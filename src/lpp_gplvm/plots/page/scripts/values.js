// The rows' own values: the inverse of `exact_columns` in packing.py.
import { bisect } from "./numbers.js";

export class Values {
  /** `sample` lists the rows whose values are held, unless all `count` are. A slot is a position in it. */
  constructor({ layout, scales, numbers, narrow, wide, rows, sample }, count) {
    this.count = count;
    this.sample = sample;
    this.slots = sample ? sample.length : count;
    this.isSingle = numbers instanceof Float32Array;
    this.columns = [];
    const starts = { numbers: 0, rows: 0, 1: 0, 2: 0 };
    const take = (array, name, length) => {
      starts[name] += length;
      return array.subarray(starts[name] - length, starts[name]);
    };
    for (let k = 0; k < layout.length / 3; k++) {
      const [width, levels, cells] = layout.subarray(3 * k, 3 * k + 3);
      this.columns.push({
        cells,
        levels: take(numbers, "numbers", levels),
        codes: width ? take(width === 1 ? narrow : wide, width, cells) : null,
        slots: rows && take(rows, "rows", cells),
        scale: scales.subarray(4 * k, 4 * k + 4),
      });
    }
  }

  rowOf(slot) {
    return this.sample ? this.sample[slot] : slot;
  }

  /** The row's slot, or -1 if its values are not held. */
  slotOf(row) {
    return this.sample ? positionOf(this.sample, row) : row;
  }

  at(slot, feature) {
    const { levels, codes, slots } = this.columns[feature];
    const cell = slots ? positionOf(slots, slot) : slot;
    return cell < 0 ? 0 : levels[codes ? codes[cell] : cell];
  }

  /** One feature of every row; NaN where it is missing or not held. */
  ofFeature(feature) {
    const { cells, levels, codes, slots } = this.columns[feature];
    const all = new Float64Array(this.count).fill(NaN);
    if (slots) for (let slot = 0; slot < this.slots; slot++) all[this.rowOf(slot)] = 0;
    for (let cell = 0; cell < cells; cell++) {
      all[this.rowOf(slots ? slots[cell] : cell)] = levels[codes ? codes[cell] : cell];
    }
    return all;
  }
}

export function positionOf(sorted, value) {
  const position = bisect(sorted, value);
  return sorted[position] === value ? position : -1;
}
