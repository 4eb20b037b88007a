// One edit in the library's grid.
import { captions } from "./caption.js";
import { $, el } from "../studio.js";

const TONES = { accepted: "good", returned: "warn", rejected: "bad", lost: "bad" };
const stateName = (state) => $(`[name=state] [value=${state}]`).textContent;

/** `role` is the picture to show. Without `onTick`, it cannot be selected. */
export function tile(item, role, onTick) {
  const badge = (text, tone = "") => text && el("span", { class: `badge ${tone}` }, text);
  const badges = [
    badge(stateName(item.state), TONES[item.state]),
    badge(item.kind === "clip" && "Clip"),
    badge(item.category || null),
    badge(item.core && "Core", "core"),
    badge(item.needs_mask !== null && (item.needs_mask ? "Needs mask" : "Mask-free")),
  ];
  const maker = [item.author_name ?? item.editor, item.title].filter(Boolean).join(" · ");
  const words = el("span", { class: "instruction", title: item.instruction }, item.instruction || item.title);
  const box = el("input", { type: "checkbox", "aria-label": `Select: ${item.instruction}`, onclick: onTick });
  return el(
    "li",
    { class: "card tile", "data-id": item.id },
    el("a", { href: item.link }, picture(item[role]), words),
    onTick && el("label", {}, box),
    el("div", { class: "row" }, badges),
    el("p", { class: "maker", title: maker }, maker),
    item.captions && captions(item.captions),
  );
}

function picture(url) {
  const missing = () => el("span", { class: "picture" }, "No picture");
  const onerror = (event) => event.target.replaceWith(missing());
  return url
    ? el("img", { class: "picture", loading: "lazy", src: `${url}&size=320`, alt: "", onerror })
    : missing();
}
