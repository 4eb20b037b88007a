// The mask's cells, on a grid over the whole photo. `studio/making/masks.py` says how runs are written.

export class Mask {
  constructor([width, height], sizeWh) {
    Object.assign(this, { width, height, cells: new Uint8Array(width * height) });
    this.scale = [width / sizeWh[0], height / sizeWh[1]];
  }

  load(runs) {
    this.cells.fill(0);
    this.merge(runs, 1);
  }

  /** Set all that lies inside the runs to `value`. */
  merge(runs, value) {
    for (const [start, end] of spans(runs)) this.cells.fill(value, start, end);
  }

  runs() {
    const runs = [];
    for (let at = 0, start; (start = this.cells.indexOf(1, at)) >= 0; ) {
      const end = this.cells.indexOf(0, start);
      runs.push(start - at, (at = end < 0 ? this.cells.length : end) - start);
    }
    return runs;
  }

  /** A round brush from one point to another, inside `crop`. All are in the photo's pixels. */
  stroke(from, to, radius, value, crop) {
    const [[x0, y0], [x1, y1], box] = [
      this.#onGrid(from),
      this.#onGrid(to),
      this.#onGrid(crop).map(Math.round),
    ];
    const r = Math.max(0.75, radius * this.scale[0]);
    const count = Math.ceil(Math.hypot(x1 - x0, y1 - y0) / Math.sqrt(r)) || 1; // dents stay under 1/8 of a cell
    for (let step = 1; step <= count; step++) {
      this.#dab(x0 + ((x1 - x0) * step) / count, y0 + ((y1 - y0) * step) / count, r, value, box);
    }
  }

  /** Add all that lies within `radius` of the runs, inside `crop`. */
  widen(runs, radius, crop) {
    const [left, top, right, bottom] = this.#onGrid(crop).map(Math.round);
    const r = Math.max(1, Math.round(radius * this.scale[0]));
    for (const [y, start, end] of this.#rows(runs, crop)) {
      for (let row = Math.max(top, y - r); row <= Math.min(bottom - 1, y + r); row++) {
        const [half, first] = [Math.round(Math.sqrt(r * r - (row - y) ** 2)), row * this.width];
        this.cells.fill(1, first + Math.max(left, start - half), first + Math.min(right, end + half));
      }
    }
  }

  /** How much of `crop` the runs cover, from 0 to 1. */
  share(runs, crop) {
    const [left, top, right, bottom] = this.#onGrid(crop).map(Math.round);
    let count = 0;
    for (const [, start, end] of this.#rows(runs, crop)) count += end - start;
    return count / ((right - left) * (bottom - top));
  }

  /** The runs inside `crop`, each as its row, its first column and the one after its last. */
  *#rows(runs, crop) {
    const { width } = this;
    const [left, top, right, bottom] = this.#onGrid(crop).map(Math.round);
    for (const [start, end] of spans(runs)) {
      for (let y = Math.max(top, Math.floor(start / width)); y < bottom && y * width < end; y++) {
        const [from, to] = [Math.max(start - y * width, left), Math.min(end - y * width, right)];
        if (from < to) yield [y, from, to];
      }
    }
  }

  #dab(x, y, r, value, [left, top, right, bottom]) {
    for (let row = Math.max(top, Math.round(y - r)); row < Math.min(bottom, Math.round(y + r)); row++) {
      const half = Math.sqrt(Math.max(0, r * r - (row + 0.5 - y) ** 2));
      const [start, end] = [Math.max(left, Math.round(x - half)), Math.min(right, Math.round(x + half))];
      if (start < end) this.cells.fill(value, row * this.width + start, row * this.width + end);
    }
  }

  #onGrid(numbers) {
    return numbers.map((it, at) => it * this.scale[at % 2]);
  }
}

function* spans(runs) {
  for (let at = 0, end = 0; at < runs.length; at += 2) yield [(end += runs[at]), (end += runs[at + 1])];
}
