// What the bench says about a photo.
import { data, el } from "../studio.js";

const FAULTS = { artifacts: "odd artifacts", quality: "poor quality", content: "too little content" };
const FATES = { new: "waiting", kept: "kept", swapped: "swapped out" };

export const sizeOf = (photo) => `${photo.width} × ${photo.height}`;
export const fateOf = (photo) => FATES[photo.state];

function comparison({ width, height, twin }) {
  const ratio = (width * height) / (twin.width * twin.height);
  return ratio === 1 ? "Both have the same size." : `This one is the ${ratio > 1 ? "larger" : "smaller"}.`;
}

const faultsOf = (opinion, answer) =>
  Object.keys(FAULTS)
    .filter((it) => opinion[it] === answer)
    .map((it) => FAULTS[it]);

const EXPLANATIONS = {
  small: (it) => `Its shorter side has ${it.side} pixels, under ${data.thresholds.least_side}.`,
  blurred: (it) => `Its sharpest edges are ${it.blur.toFixed(1)} wide. A crisp photo has about 2.`,
  plain: (it) => `Only ${Math.round(it.content * 100)}% of it shows any detail.`,
  duplicate: (it) => [
    "Of ",
    el("a", { href: `/curate?photo=${it.twin.id}` }, it.twin.title),
    `, shown beside it. ${comparison(it)}`,
  ],
  model: ({ opinion }) =>
    `${opinion.model} sees ${faultsOf(opinion, 1).join(" and ")}. That is only its opinion.`,
};

function modelsPart({ opinion, flags }) {
  if (!opinion) return data.vlm && "Not checked by the model.";
  const missing = faultsOf(opinion, null);
  if (missing.length) return `Not checked by the model for ${missing.join(", ")}. ${opinion.problem}`;
  return !flags.includes("model") && `In the opinion of ${opinion.model}, it has no fault.`;
}

function standing(photo) {
  if (photo.holder) return `${photo.holder} has this photo open too.`;
  if (photo.state === "new") return null;
  const decision = `${photo.curator_name ?? "Someone"} ${photo.state === "kept" ? "kept it" : `swapped it out: ${photo.reason}`}.`;
  return photo.used_by
    ? `${decision} ${photo.used_by} has a pair or a draft from it, so it stays.`
    : decision;
}

export function about(photo) {
  const flags = photo.flags.map((it) =>
    el("p", { class: "notice warn" }, el("strong", {}, `${data.flags[it]}. `), EXPLANATIONS[it](photo)),
  );
  const [said, model] = [standing(photo), modelsPart(photo)];
  const facts = [sizeOf(photo), photo.source, !flags.length && "no flags"].filter(Boolean).join(" · ");
  return [
    el("div", {}, el("h2", { class: "typed" }, photo.title), el("p", { class: "soft typed" }, facts)),
    said && el("p", { class: "notice" }, said),
    ...flags,
    model && el("p", { class: "hint typed" }, model),
  ].filter(Boolean);
}
