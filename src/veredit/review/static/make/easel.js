// Draws a part of the photo, with the mask on it. The work of a frame goes by the stage's size, not the photo's.
import { $ } from "../studio.js";
import { Lens } from "../viewer/lens.js";

const MARGIN_PX = 18; // room for the crop's handles
const [FILL, EDGE] = new Uint32Array(new Uint8Array([255, 40, 150, 115, 255, 255, 255, 235]).buffer);

export class Easel extends EventTarget {
  lens = new Lens();
  /** The part of the photo that is shown, as left, top, right and bottom. */
  region = [0, 0, 1, 1];
  #levels = [];
  #dirty = null;
  #isWhole = true;
  #isDue = false;

  constructor(stage, mask, sizeWh) {
    super();
    Object.assign(this, { stage, mask, sizeWh, photo: $("#photo", stage), paint: $("#paint", stage) });
    new ResizeObserver(() => this.draw()).observe(stage);
  }

  /** Each copy is half the size of the last, so that a small view is neither slow nor jagged. */
  async load(image) {
    this.#levels = [await createImageBitmap(image)];
    for (let last; Math.min((last = this.#levels.at(-1)).width, last.height) > 400; ) {
      const size = { resizeWidth: Math.ceil(last.width / 2), resizeHeight: Math.ceil(last.height / 2) };
      this.#levels.push(await createImageBitmap(last, size));
    }
    this.stage.dataset.ready = "";
    this.draw();
  }

  show(region) {
    if (String(region) === String(this.region)) return;
    this.region = region;
    Object.assign(this.lens, { size: [region[2] - region[0], region[3] - region[1]], zoom: 1 });
    this.draw();
  }

  /** The stage's pixels for one of the photo's. */
  get scale() {
    return this.lens.fit * this.lens.zoom;
  }

  toStage(point) {
    const { x, y } = this.lens.frame();
    return point.map((it, at) => (at % 2 ? y : x) + (it - this.region[at % 2]) * this.scale);
  }

  toPhoto(point) {
    const { x, y } = this.lens.frame();
    return point.map((it, at) => this.region[at] + (it - (at ? y : x)) / this.scale);
  }

  /** By a factor, or without one between the whole picture and its real pixels. */
  zoom(by, point = null) {
    const held = point?.map((it) => Math.max(MARGIN_PX, it));
    if (by) this.lens.zoomTo(this.lens.zoom * by, held);
    else this.lens.toggle(held);
    this.draw();
  }

  pan(dx, dy) {
    this.lens.pan(dx, dy);
    this.draw();
  }

  /** Before the next frame: everything, or only the mask inside a box of the photo. */
  draw(box = null) {
    if (box) this.#dirty = box.map((it, at) => Math[at < 2 ? "min" : "max"](it, this.#dirty?.[at] ?? it));
    else this.#arrange();
    this.#isWhole ||= !box;
    if (!this.#isDue) requestAnimationFrame(() => this.#frame());
    this.#isDue = true;
  }

  #arrange() {
    const [width, height] = [this.stage.clientWidth - 2 * MARGIN_PX, this.stage.clientHeight - 2 * MARGIN_PX];
    if (width <= 0 || height <= 0) return;
    this.lens.panes = [{ x: MARGIN_PX, y: MARGIN_PX, width, height }];
    this.lens.pan(0, 0);
  }

  #frame() {
    const [isWhole, dirty, density] = [this.#isWhole, this.#dirty, Math.min(2, devicePixelRatio)];
    [this.#isWhole, this.#dirty, this.#isDue] = [false, null, false];
    const [width, height] = [this.stage.clientWidth, this.stage.clientHeight].map((it) =>
      Math.round(it * density),
    );
    if (!width || !height) return;
    if (isWhole) {
      for (const canvas of [this.photo, this.paint]) Object.assign(canvas, { width, height });
      this.#drawPhoto(density);
      this.dispatchEvent(new Event("view"));
    }
    const [[x0, y0, x1, y1], shown] = [isWhole ? this.region : dirty, this.toStage(this.region)];
    const box = this.toStage([x0, y0, x1, y1]).map((it, at) => {
      const inside = at < 2 ? Math.max(it - 3, shown[at], 0) : Math.min(it + 3, shown[at]);
      return Math.min(Math.round(inside * density), at % 2 ? height : width);
    });
    if (box[0] < box[2] && box[1] < box[3]) this.#drawMask(box, density);
  }

  #drawPhoto(density) {
    const level =
      this.#levels.findLast((it) => it.width >= this.sizeWh[0] * this.scale * density) ?? this.#levels[0];
    if (!level) return;
    const context = this.photo.getContext("2d");
    const [[left, top, right, bottom], [x0, y0, x1, y1]] = [
      this.toStage(this.region),
      this.toStage([0, 0, ...this.sizeWh]),
    ];
    context.scale(density, density);
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.imageSmoothingEnabled = this.scale < 4;
    context.drawImage(level, x0, y0, x1 - x0, y1 - y0);
  }

  #drawMask([left, top, right, bottom], density) {
    const { cells, width, height, scale } = this.mask;
    const cellsAlong = (axis, from, to, count) =>
      Int32Array.from({ length: to - from + 2 }, (_, at) => {
        const cell = (origin[axis] + (from + at - 0.5) / density / this.scale) * scale[axis];
        return Math.max(0, Math.min(count - 1, Math.floor(cell)));
      });
    const origin = this.toPhoto([0, 0]);
    const [columns, rows] = [cellsAlong(0, left, right, width), cellsAlong(1, top, bottom, height)];
    const image = new ImageData(right - left, bottom - top);
    const pixels = new Uint32Array(image.data.buffer);
    for (let y = 1, at = 0; y < rows.length - 1; y++) {
      const [above, row, below] = [rows[y - 1] * width, rows[y] * width, rows[y + 1] * width];
      for (let x = 1; x < columns.length - 1; x++, at++) {
        const column = columns[x];
        if (!cells[row + column]) continue;
        const isDeep =
          cells[row + columns[x - 1]] &
          cells[row + columns[x + 1]] &
          cells[above + column] &
          cells[below + column];
        pixels[at] = isDeep ? FILL : EDGE;
      }
    }
    this.paint.getContext("2d").putImageData(image, left, top);
  }
}
