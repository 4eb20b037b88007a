// Click-to-select. Clicks are answered in order, and the last can be taken smaller or larger.
import { draft } from "./draft.js";
import { $, $$, data, el, key, post, Refusal, watch } from "../studio.js";

const CLICK_PX = 10;

/** `commit(changes, replaces)` makes a step, or with `replaces` corrects the last one. */
export function selectTool(easel, commit) {
  const [modes, extents] = [$$("[data-subtracts]"), $$("[data-extent]")];
  let [queue, waiting, subtracts, readyFor, last] = [Promise.resolve(), 0, false, null, null];

  function showState() {
    const words = readyFor === String(draft.crop) ? "Selecting" : "Getting ready";
    $("#selecting").replaceChildren(
      ...(waiting ? [el("span", { class: "spinner" }), words] : ["Click a thing"]),
    );
    easel.stage.classList.toggle("waiting", waiting > 0);
    const isCurrent = last?.result === draft.work.mask;
    for (const it of extents)
      it.disabled = !(isCurrent && last.outlines[last.at + Number(it.dataset.extent)]);
  }
  function ask(point, use) {
    const { crop } = draft;
    const answered = queue.then(async () => {
      const job = await watch(await post(`/api/drafts/${data.id}/select`, { crop, point }));
      if (job.state !== "done") throw new Refusal(`Nothing could be selected. ${job.message}`, 503);
      readyFor = String(crop);
      use?.(job.result);
    });
    queue = answered.catch(() => {});
    waiting += 1;
    showState();
    return answered.finally(() => {
      waiting -= 1;
      showState();
    });
  }
  function lay(replaces) {
    easel.mask.merge(last.outlines[last.at], last.value);
    last.result = easel.mask.runs();
    commit({ mask: last.result }, replaces);
    easel.draw();
  }
  function resize(by) {
    if (last?.result !== draft.work.mask || !last.outlines[last.at + by]) return;
    last.at += by;
    easel.mask.load(last.before);
    lay(true);
  }
  function begin(start, { reverses = false }) {
    const [point, { crop }] = [start.map(Math.floor), draft];
    const value = subtracts === reverses ? 1 : 0;
    let isClick = point.every((it, axis) => crop[axis] <= it && it < crop[axis + 2]);
    const use = ({ outlines, best }) => {
      last = { outlines, at: best, value, before: draft.work.mask };
      lay(false);
    };
    const move = (to) =>
      (isClick &&= Math.hypot(to[0] - start[0], to[1] - start[1]) * easel.scale < CLICK_PX);
    return { move, end: () => isClick && ask(point, use), cancel() {} };
  }
  function setMode(isSubtracting) {
    subtracts = isSubtracting;
    for (const it of modes) it.setAttribute("aria-pressed", Boolean(it.dataset.subtracts) === subtracts);
  }

  for (const it of modes) it.addEventListener("click", () => setMode(Boolean(it.dataset.subtracts)));
  for (const it of extents) it.addEventListener("click", () => resize(Number(it.dataset.extent)));
  key("x", "While selecting: add, or subtract. Alt or the right button swaps them too", () =>
    setMode(!subtracts),
  );
  draft.follow("work", showState);
  return { begin, resize, takeUp: () => readyFor !== String(draft.crop) && !waiting && ask(null) };
}
