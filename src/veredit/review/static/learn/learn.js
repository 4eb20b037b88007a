import { figures, formatted } from "./text.js";
import { $, $$, data, el } from "../studio.js";

for (const { id, title, text, pictures } of data.sections) {
  const parts = [el("h2", {}, title), formatted(text), figures(pictures)];
  $("#sections").append(el("section", { class: "card stack lesson", id: `on-${id}` }, parts));
  $("#contents").append(el("li", {}, el("a", { href: `#on-${id}`, class: "entry" }, title)));
}

function markPlace() {
  const place = Math.max(
    0,
    $$(".lesson").findLastIndex((it) => it.getBoundingClientRect().top < innerHeight / 3),
  );
  for (const [index, link] of $$("#contents a").entries()) link.ariaCurrent = index === place ? "true" : null;
}

addEventListener("scroll", markPlace, { passive: true });
addEventListener("load", () => document.getElementById(location.hash.slice(1))?.scrollIntoView());
markPlace();
