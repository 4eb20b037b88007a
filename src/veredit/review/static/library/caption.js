// A model's captions, which are never shown without saying so.
import { el } from "../studio.js";

export function captions({ source, result, model }, open = false) {
  const line = (name, text) => el("p", { class: "typed" }, el("strong", {}, `${name}: `), text);
  const lines = [line("Before", source), line("After", result), line("Model", model)];
  return el("details", { open }, el("summary", {}, "Model-written captions"), lines);
}
