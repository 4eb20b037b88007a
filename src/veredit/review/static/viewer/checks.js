// The principles beside a viewer.
import { el } from "../studio.js";

const OUTCOMES = new Map([
  [false, { tone: "bad", sign: "✕", word: "Failed" }],
  [null, { tone: "warn", sign: "?", word: "Not checked" }],
  [true, { tone: "good", sign: "✓", word: "Passed" }],
]);

/** Failed first. Pointing at one marks its boxes, and a click goes to them: to their frame, and close up. */
export function checksList(principles, viewer) {
  const lists = [...OUTCOMES.keys()].map((passed) => principles.filter((it) => it.passed === passed));
  const [failed, unchecked, passed] = lists.map((list) => list.map((it) => line(it, viewer)));
  const doubtful = [...failed, ...unchecked];
  const rest = [el("summary", {}, `${passed.length} passed`), el("ul", {}, passed)];
  return el(
    "div",
    { class: "checks" },
    principles.length === 0 && el("p", { class: "soft" }, "No principles were checked."),
    doubtful.length > 0 && el("ul", {}, doubtful),
    passed.length > 0 && el("details", { open: doubtful.length === 0 }, rest),
  );
}

function line(principle, viewer) {
  const { tone, sign, word } = OUTCOMES.get(principle.passed);
  const { boxes_xyxy: boxes = [], frame = null } = principle;
  const hasFrame = frame !== null;
  const place = hasFrame ? `Frame ${frame}` : boxes.length > 0 && "Show where";
  const parts = [
    el("span", { class: `sign ${tone}`, role: "img", "aria-label": word, title: word }, sign),
    el("span", { class: "question" }, principle.question),
    el(
      "span",
      { class: "evidence" },
      principle.evidence,
      " ",
      place && el("span", { class: "place" }, place),
    ),
  ];
  if (!place) return el("li", {}, el("div", { class: "check" }, parts));
  const [mark, unmark] = [() => viewer.mark(boxes, frame), () => viewer.mark([])];
  const events = { onpointerenter: mark, onfocus: mark, onpointerleave: unmark, onblur: unmark };
  const onclick = () => viewer.goTo(boxes, frame);
  return el("li", {}, el("button", { type: "button", class: "check", ...events, onclick }, parts));
}
