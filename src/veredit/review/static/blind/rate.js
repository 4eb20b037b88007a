import { startTrials } from "./trials.js";
import { $, $$, key } from "../studio.js";

const form = $("form");
const axes = $$(".axis");
let turn = 0; // the axis that the next digit is for

function turnTo(index) {
  turn = Math.max(0, Math.min(axes.length - 1, index));
  for (const axis of axes) axis.classList.toggle("turn", axis === axes[turn]);
}

function fill(earlier) {
  form.reset();
  for (const [name, point] of Object.entries(earlier?.ratings ?? {})) form.elements[name].value = point;
  turnTo(0);
}

function type(event) {
  if ($("#answers").disabled) return;
  form.elements[axes[turn].dataset.name].value = event.key;
  turnTo(turn + 1);
}

function erase() {
  if (!$(":checked", axes[turn])) turnTo(turn - 1);
  for (const it of $$("input", axes[turn])) it.checked = false;
}

key([..."12345"], "Rate the marked line, and go to the next", type);
key("Backspace", "Take the last digit back", erase);
key(["ArrowUp", "ArrowDown"], "Mark another line", (event) =>
  turnTo(turn + (event.key === "ArrowUp" ? -1 : 1)),
);
key("Enter", "Save, and go on", () => form.requestSubmit());
const send = startTrials("rate", ["Result"], "ratings", fill);

form.addEventListener("change", (event) => turnTo(axes.indexOf(event.target.closest(".axis")) + 1));
form.addEventListener("invalid", () => turnTo(axes.findIndex((it) => !$(":checked", it))), true);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send({
    ratings: Object.fromEntries([...new FormData(form)].map(([name, point]) => [name, Number(point)])),
  });
});
