// The easel's tools, the brush among them, and the steps that can be undone.
import { cropTool } from "./crop.js";
import { draft } from "./draft.js";
import { Easel } from "./easel.js";
import { attachGestures } from "./gestures.js";
import { Mask } from "./mask.js";
import { selectTool } from "./select.js";
import { $, $$, data, key, toast } from "../studio.js";
import { loader } from "../viewer/loading.js";

const OVERSIZED = 0.4;
const WIDENING = 0.01; // of the longer side
const MOST_STEPS = 100;

const mask = new Mask(data.grid_wh, data.size_wh);
export const easel = new Easel($("#easel .stage"), mask, data.size_wh);
export const maskShare = () => mask.share(draft.work.mask, draft.crop);

// Steps

const [past, future] = [[], []];
const present = () => ({ crop: draft.work.crop, mask: draft.work.mask });
let drawn = null; // the runs that the cells hold

/** A `mask` in it must be what the cells hold. */
export function commit(changes, replaces = false) {
  drawn = changes.mask ?? drawn;
  if (Object.entries(changes).every(([name, value]) => String(value) === String(draft.work[name]))) return;
  if (!replaces && past.push(present()) > MOST_STEPS) past.shift();
  future.length = 0;
  draft.set(changes);
}

function travel(from, to) {
  if (!from.length) return;
  to.push(present());
  draft.set(from.pop());
}

function redraw(runs) {
  mask.load((drawn = runs));
  easel.draw();
}

function clear() {
  redraw([]);
  commit({ mask: drawn });
}

/** A thing's shadow and its soft edge lie outside its outline. */
function widen() {
  const { crop } = draft;
  mask.widen(draft.work.mask, WIDENING * Math.max(crop[2] - crop[0], crop[3] - crop[1]), crop);
  commit({ mask: mask.runs() });
  easel.draw();
}

// The brush

const slider = $("#size");
const widest = Math.max(...data.size_wh) / 4;
const diameter = () => 2 * (widest / 2) ** (slider.value / 100);
let aim = null;

function showNib(point = aim) {
  const isBrush = using === "brush" || using === "eraser";
  $("#nib").hidden = !(aim = point) || !(isBrush || using === "select");
  $("#size-px").textContent = `${Math.round(diameter())} px`;
  if (aim)
    $("#nib").style.cssText =
      `translate: ${aim[0]}px ${aim[1]}px; width: ${isBrush ? diameter() * easel.scale : 8}px`;
}

const brushTool = (paints) => ({
  begin(start, { reverses }) {
    const [radius, value] = [diameter() / 2, paints && !reverses ? 1 : 0];
    let last = start;
    const move = (point) => {
      mask.stroke(last, point, radius, value, draft.crop);
      const ends = (most, pad) => [0, 1].map((axis) => most(last[axis], point[axis]) + pad);
      easel.draw([...ends(Math.min, -radius - 2), ...ends(Math.max, radius + 2)]);
      last = point;
    };
    move(start);
    return { move, end: () => commit({ mask: mask.runs() }), cancel: () => redraw(draft.work.mask) };
  },
  resize(by) {
    slider.value = slider.valueAsNumber + 4 * by;
    showNib();
  },
});

// Choosing one

const tools = { crop: cropTool(easel, commit), brush: brushTool(true), eraser: brushTool(false), pan: {} };
if ($("[data-tool=select]")) tools.select = selectTool(easel, commit);
let using;

function use(name) {
  easel.stage.dataset.using = using = name;
  for (const it of $$("[data-tool]")) it.setAttribute("aria-pressed", it.dataset.tool === name);
  for (const it of $$("[data-for]")) it.hidden = !it.dataset.for.includes(name);
  showWork();
  showNib();
  tools[name].takeUp?.();
}

function showWork() {
  if (drawn !== draft.work.mask) redraw(draft.work.mask);
  easel.show(using === "crop" ? [0, 0, ...data.size_wh] : draft.crop);
  const share = maskShare();
  $("#share").textContent = share
    ? `Mask: ${Math.max(0.1, 100 * share).toFixed(share < 0.1 ? 1 : 0)}%`
    : "No mask yet";
  $("#share").classList.toggle("warn", share > OVERSIZED);
  $("#oversized").hidden = share <= OVERSIZED;
  const stocks = { undo: past, redo: future, clear: drawn, widen: drawn };
  for (const [id, stock] of Object.entries(stocks)) $(`#${id}`).disabled = !stock.length;
}

/** `bringUp` puts the easel in view, and `pan` moves whichever picture is. */
export function setUpTools(bringUp, pan) {
  const inView = (action) => (event) => {
    bringUp();
    action(event);
  };
  for (const button of $$("[data-tool]")) {
    const choose = inView(() => use(button.dataset.tool));
    button.addEventListener("click", choose);
    key(button.getAttribute("aria-keyshortcuts").toLowerCase(), `Tool: ${button.dataset.tool}`, choose);
  }
  // So that Space and Enter go to the picture, and not to the button that was clicked last.
  $("#easel").addEventListener(
    "click",
    (event) => event.detail && easel.stage.focus({ preventScroll: true }),
  );
  attachGestures(easel, () => tools[using], { hover: showNib, pan });
  const [undo, redo] = [inView(() => travel(past, future)), inView(() => travel(future, past))];
  for (const [id, action] of Object.entries({ undo, redo, clear, widen }))
    $(`#${id}`).addEventListener("click", action);
  for (const it of $$("[data-zoom]")) it.addEventListener("click", () => easel.zoom(Number(it.dataset.zoom)));
  const resize = inView((event) => tools[using].resize?.(event.key === "[" ? -1 : 1));
  key(["[", "]"], "A smaller or larger brush, or selection", resize, { repeats: true });
  key("w", "Widen the mask all round", inView(widen));
  key("Ctrl+z", "Undo a stroke, a selection or a crop", undo, { repeats: true });
  key(["Ctrl+Shift+z", "Ctrl+y"], "Redo it", redo, { repeats: true });
  key(
    "Delete",
    "Clear the mask; while cropping, the crop",
    inView(() => (tools[using].reset ?? clear)()),
  );
  slider.value = 62;
  slider.addEventListener("input", () => showNib());
  easel.addEventListener("view", () => {
    $("#scale").textContent = `${Math.round(100 * easel.scale)}%`;
    showNib();
  });
  draft.addEventListener("work", showWork);
  use(draft.work.crop || draft.work.mask.length ? "brush" : "crop");
  const failed = (error) => toast(`The photo cannot be shown. ${error.message}`, { tone: "bad" });
  loader()(`/media/drafts/${data.id}/photo?v=${data.file}`)
    .then((image) => easel.load(image))
    .catch(failed);
}
