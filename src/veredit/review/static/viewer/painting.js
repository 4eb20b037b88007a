// Drawing on the viewer's canvas. On one canvas, two videos show the same frame or neither moves.
import { sizeOf } from "./loading.js";

const WORKED_PX = { changes: 640, mask: 1600 };
const [NOISE, STRONG] = [12, 90]; // levels of RGB: video codecs stay under the first
const RAMP = [
  [70, 110, 255],
  [255, 70, 130],
  [255, 235, 90],
]; // as in studio/change_map.py

/** Draw a picture into `frame`, cut to `area`. It fills the frame unless it `keepsShape`. */
export function paint(context, picture, frame, area, keepsShape = false) {
  const [w, h] = sizeOf(picture);
  const scale = Math.min(frame.width / w, frame.height / h);
  const [width, height] = keepsShape ? [w * scale, h * scale] : [frame.width, frame.height];
  within(context, area, () => {
    context.imageSmoothingEnabled = width / w < 3;
    context.imageSmoothingQuality = "high";
    context.drawImage(
      picture,
      frame.x + (frame.width - width) / 2,
      frame.y + (frame.height - height) / 2,
      width,
      height,
    );
  });
}

/** `boxes` are in the pixels of a picture of `size`, and `points` in shares of it. */
export function paintMarks(context, { boxes, points }, size, frame, area) {
  const path = new Path2D();
  const scale = frame.width / size[0];
  for (const [x0, y0, x1, y1] of boxes) {
    path.rect(frame.x + x0 * scale, frame.y + y0 * scale, (x1 - x0) * scale, (y1 - y0) * scale);
  }
  for (const point of points) {
    const [x, y] = [frame.x + point.x * frame.width, frame.y + point.y * frame.height];
    if (point.isAim) path.addPath(new Path2D(`M${x - 18} ${y}h12m12 0h12M${x} ${y - 18}v12m0 12v12`));
    else path.addPath(new Path2D(`M${x - 11} ${y}a11 11 0 1 0 22 0a11 11 0 1 0 -22 0m10 0h2`));
  }
  within(context, area, () => {
    for (const [strokeStyle, lineWidth] of [
      ["#000b", 5],
      ["#ffe14d", 2.5],
    ]) {
      Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round" }).stroke(path);
    }
  });
}

function within(context, area, draw) {
  context.save();
  context.beginPath();
  context.rect(area.x, area.y, area.width, area.height);
  context.clip();
  draw();
  context.restore();
}

/** The change map of the frames that two videos show now. */
export function changesOf(before, after) {
  const size = fitted(sizeOf(after), WORKED_PX.changes);
  const [was, image] = [pixelsOf(before, size).data, pixelsOf(after, size)];
  const now = image.data;
  for (let at = 0; at < now.length; at += 4) {
    let distance = 0;
    for (let it = at; it < at + 3; it++) distance = Math.max(distance, Math.abs(now[it] - was[it]));
    const strength = Math.max(0, Math.min(1, (distance - NOISE) / (STRONG - NOISE)));
    const grey = 0.35 * (0.3 * now[at] + 0.59 * now[at + 1] + 0.11 * now[at + 2]);
    const [stop, opacity] = [strength < 0.5 ? 0 : 1, Math.min(1, strength / 0.15)];
    for (let it = 0; it < 3; it++) {
      const heat = RAMP[stop][it] + (RAMP[stop + 1][it] - RAMP[stop][it]) * (2 * strength - stop);
      now[at + it] = grey + (heat - grey) * opacity;
    }
  }
  return canvasOf(image);
}

/** A veil over all that lies outside a mask, with a line along its edge. */
export function veilOf(mask) {
  const image = pixelsOf(mask, fitted(sizeOf(mask), WORKED_PX.mask));
  const { data, width } = image;
  const inside = Uint8Array.from(
    { length: data.length / 4 },
    (_, at) => data[4 * at] > 127 && data[4 * at + 3] > 127,
  );
  const reach = Math.ceil(width / 700);
  for (let at = 0; at < inside.length; at++) {
    if (inside[at]) {
      data[4 * at + 3] = 0;
      continue;
    }
    const x = at % width;
    const isBeside = (x >= reach && inside[at - reach]) || (x + reach < width && inside[at + reach]);
    const isEdge = isBeside || inside[at - reach * width] || inside[at + reach * width];
    data.set(isEdge ? [80, 230, 255, 255] : [10, 12, 20, 165], 4 * at);
  }
  return canvasOf(image);
}

const fitted = (size, longest) => size.map((it) => Math.ceil(it * Math.min(1, longest / Math.max(...size))));

function pixelsOf(picture, size) {
  const context = new OffscreenCanvas(...size).getContext("2d", { willReadFrequently: true });
  context.drawImage(picture, 0, 0, ...size);
  return context.getImageData(0, 0, ...size);
}

function canvasOf(image) {
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
