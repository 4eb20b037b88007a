// The crop tool. A crop is left, top, right and bottom, in the photo's pixels.
import { draft } from "./draft.js";
import { $, $$, data, key } from "../studio.js";

const SIZE = data.size_wh;
const LEAST = SIZE.map((it) => Math.min(it, data.least_crop));
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sidesOf = (crop) => [crop[2] - crop[0], crop[3] - crop[1]];

/** With these sides, as near to `corner` as the photo allows. */
function placed(corner, sides) {
  const whole = sides.map((it, axis) => clamp(Math.round(it), LEAST[axis], SIZE[axis]));
  const [x, y] = corner.map((it, axis) => clamp(Math.round(it), 0, SIZE[axis] - whole[axis]));
  return [x, y, x + whole[0], y + whole[1]];
}

/** Pull one or two edges to `point`. `pull` has -1, 0 or 1 for each axis, and the opposite edges stay. */
function pulled(crop, pull, point, ratio) {
  const anchor = pull.map((it, axis) =>
    it ? crop[axis + (it > 0 ? 0 : 2)] : (crop[axis] + crop[axis + 2]) / 2,
  );
  const room = pull.map((it, axis) => (it < 0 ? anchor[axis] : SIZE[axis] - (it ? anchor[axis] : 0)));
  let sides = pull.map((it, axis) => (it ? (point[axis] - anchor[axis]) * it : sidesOf(crop)[axis]));
  if (ratio) {
    const wanted = Math.max(
      pull[0] ? sides[0] : 0,
      pull[1] ? sides[1] * ratio : 0,
      LEAST[0],
      LEAST[1] * ratio,
    );
    const width = Math.min(wanted, room[0], room[1] * ratio);
    sides = [width, width / ratio];
  }
  sides = sides.map((it, axis) => clamp(it, LEAST[axis], room[axis]));
  return placed(
    anchor.map((it, axis) => it - (sides[axis] * (1 - pull[axis])) / 2),
    sides,
  );
}

/** The largest of a shape that has about the crop's longer side, around its centre. */
function shaped(crop, ratio) {
  const longer = Math.max(...sidesOf(crop), ...LEAST.map((it) => it * Math.max(ratio, 1 / ratio)));
  const width = Math.min(longer * Math.min(1, ratio), SIZE[0], SIZE[1] * ratio);
  const sides = [width, width / ratio];
  return placed(
    sides.map((it, axis) => (crop[axis] + crop[axis + 2] - it) / 2),
    sides,
  );
}

export function cropTool(easel, commit) {
  const buttons = $$("[data-ratio]");
  let ratio = null;

  function show(crop = draft.crop) {
    const [left, top, right, bottom] = easel.toStage(crop);
    $("#frame").style.cssText =
      `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
    $("#crop-size").textContent = `${sidesOf(crop).join(" × ")} px`;
  }
  function setShape(button) {
    const [width, height] = button.dataset.ratio.split(":");
    ratio = height ? width / height : null;
    for (const it of buttons) it.setAttribute("aria-pressed", it === button);
    if (ratio) commit({ crop: shaped(draft.crop, ratio) });
  }
  function reset() {
    setShape(buttons[0]);
    commit({ crop: null });
  }
  function begin(start, { target }) {
    const [first, handle] = [draft.crop, target.dataset.handle];
    const isMoved = target.id === "frame" && String(sidesOf(first)) !== String(SIZE);
    const corner = start.map((it, axis) => clamp(it, 0, SIZE[axis]));
    let crop = first;
    const move = (point) => {
      const shift = point.map((it, axis) => it - start[axis]);
      if (handle) {
        const pull = [
          ["w", "e"],
          ["n", "s"],
        ].map(([less, more]) => handle.includes(more) - handle.includes(less));
        crop = pulled(
          first,
          pull,
          pull.map((it, axis) => first[axis + (it > 0 ? 2 : 0)] + shift[axis]),
          ratio,
        );
      } else if (isMoved)
        crop = placed(
          shift.map((it, axis) => first[axis] + it),
          sidesOf(first),
        );
      else if (Math.hypot(...shift) * easel.scale > 8) {
        crop = pulled(
          [...corner, ...corner],
          shift.map((it) => (it < 0 ? -1 : 1)),
          point,
          ratio,
        );
      }
      show(crop);
    };
    return { move, end: () => crop !== first && commit({ crop }), cancel: () => show() };
  }
  function nudge(step, event) {
    const { crop } = draft;
    const [dx, dy] = step.map((it) => it * Math.max(1, Math.round(6 / easel.scale)));
    if (!event.shiftKey) return commit({ crop: placed([crop[0] + dx, crop[1] + dy], sidesOf(crop)) });
    return commit({ crop: pulled(crop, step.map(Math.abs), [crop[2] + dx, crop[3] + dy], ratio) });
  }

  for (const button of buttons) button.addEventListener("click", () => setShape(button));
  $("#whole").addEventListener("click", reset);
  key("r", "While cropping: the next shape", () => {
    if (!buttons[0].offsetParent) return;
    setShape(buttons[(buttons.findIndex((it) => it.matches("[aria-pressed=true]")) + 1) % buttons.length]);
  });
  easel.addEventListener("view", () => show());
  draft.addEventListener("work", () => show());
  return { begin, nudge, reset };
}
