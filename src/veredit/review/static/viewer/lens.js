// Zoom and pan: which part of the picture a pane shows, and the gestures that change that.

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const CLOSEST = 12; // screen pixels for one of the picture's
const CLICK_PX = 5;

export class Lens {
  size = [4, 3];
  panes = [{ x: 0, y: 0, width: 1, height: 1 }];
  zoom = 1; // 1 fits the pane
  centre = [0.5, 0.5]; // in shares of the picture

  /** Screen pixels for one of the picture's, when it fits. */
  get fit() {
    return Math.min(this.panes[0].width / this.size[0], this.panes[0].height / this.size[1]);
  }

  /** One pane, or two: beside or above each other, whichever shows them larger. */
  arrange(width, height, count) {
    const [w, h] = this.size;
    const isBeside = Math.min(width / 2 / w, height / h) >= Math.min(width / w, height / 2 / h);
    const pane = { x: 0, y: 0, width, height };
    if (count === 1) this.panes = [pane];
    else if (isBeside) this.panes = [0, width / 2 + 2].map((x) => ({ ...pane, x, width: width / 2 - 2 }));
    else this.panes = [0, height / 2 + 2].map((y) => ({ ...pane, y, height: height / 2 - 2 }));
    this.pan(0, 0);
  }

  /** Where the whole picture lies on the stage. */
  frame(pane = this.panes[0]) {
    const [width, height] = this.size.map((side) => side * this.fit * this.zoom);
    const x = pane.x + pane.width / 2 - this.centre[0] * width;
    return { x, y: pane.y + pane.height / 2 - this.centre[1] * height, width, height };
  }

  /** A point of the stage in shares of the picture. */
  shareAt([x, y]) {
    const frame = this.frame(this.panes.findLast((it) => x >= it.x && y >= it.y));
    return [(x - frame.x) / frame.width, (y - frame.y) / frame.height];
  }

  pan(dx, dy) {
    const [frame, pane] = [this.frame(), this.panes[0]];
    const margins = [pane.width / frame.width, pane.height / frame.height].map((it) => Math.min(0.5, it / 2));
    const moved = [this.centre[0] - dx / frame.width, this.centre[1] - dy / frame.height];
    this.centre = moved.map((it, axis) => clamp(it, margins[axis], 1 - margins[axis]) || 0.5);
  }

  /** What lies under `point` stays there. */
  zoomTo(zoom, point = null) {
    const held = point ? this.shareAt(point) : this.centre;
    const before = this.zoom;
    this.zoom = clamp(zoom, 1, Math.max(4, CLOSEST / this.fit));
    this.centre = this.centre.map((it, axis) => held[axis] + ((it - held[axis]) * before) / this.zoom);
    this.pan(0, 0);
  }

  /** Between the whole picture and its real pixels, or twice the size if those show already. */
  toggle(point = null) {
    this.zoomTo(this.zoom > 1 ? 1 : Math.max(2, 1 / this.fit), point);
  }

  /** Fill about half of the pane with a box, given in the picture's pixels. */
  closeIn([x0, y0, x1, y1]) {
    const pane = this.panes[0];
    this.zoomTo(Math.min(pane.width / (x1 - x0) / 2, pane.height / (y1 - y0) / 2, 6) / this.fit);
    this.centre = [(x0 + x1) / 2 / this.size[0], (y0 + y1) / 2 / this.size[1]];
    this.pan(0, 0);
  }
}

/** Wheel, pinch, drag and double click. `on.grab(event)` may give a function that takes the drag instead. */
export function attachGestures(stage, lens, on) {
  const pointers = new Map();
  let [taken, travelled] = [null, 0];
  const at = (event) => {
    const { left, top } = stage.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at(event));
    [taken, travelled] = pointers.size === 1 ? [on.grab(event), 0] : [null, CLICK_PX];
  });
  stage.addEventListener("pointermove", (event) => {
    const [last, now] = [pointers.get(event.pointerId), at(event)];
    if (!last) return;
    pointers.set(event.pointerId, now);
    travelled += apart(last, now);
    const other = [...pointers.values()].find((it) => it !== now);
    if (other) lens.zoomTo((lens.zoom * apart(now, other)) / (apart(last, other) || 1), other);
    else if (taken) taken(now);
    else lens.pan(now[0] - last[0], now[1] - last[1]);
    on.change();
  });
  stage.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < CLICK_PX) on.click(at(event), taken);
  });
  stage.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  stage.addEventListener("dblclick", (event) => {
    lens.toggle(at(event));
    on.change();
  });
  const onWheel = (event) => {
    event.preventDefault();
    lens.zoomTo(
      lens.zoom * Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -150, 150) / 400),
      at(event),
    );
    on.change();
  };
  stage.addEventListener("wheel", onWheel, { passive: false });
}
