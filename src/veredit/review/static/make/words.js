// The instruction, category and description, the choice of editor, and advice on them.
import { draft } from "./draft.js";
import { $, data, key, sentence } from "../studio.js";

const MOST_TRIES = 3;

const form = $("#words");
const fields = form.elements;
const editor = () => data.editors.find((it) => it.name === draft.work.editor) ?? data.editors[0];

function say(selector, words) {
  const element = $(selector);
  element.hidden = !words;
  if (element.textContent !== (words || "")) element.textContent = words || "";
}

function showAdvice() {
  const { work, news } = draft;
  const { category, steps } = news.advice;
  const listed = steps.map((it) => `“${it}”`).join(", ");
  say(
    "#several",
    steps.length > 1 &&
      `This reads as ${steps.length} edits: ${listed}. A pair works best with one. If it is one, carry on.`,
  );
  say("#meaning", $("[name=category]:checked")?.parentElement.title);
  say("#suggested", category && category !== work.category && `Suggested: ${sentence(category)}`);
  const { is_local: isLocal } = editor();
  const prompt = isLocal ? "instruction" : work.prompt;
  say(
    "#nudge",
    news.tries >= MOST_TRIES &&
      `That is ${news.tries} tries with this ${prompt}. If none is right, make it more precise.`,
  );
  $("#prompts").hidden = isLocal;
  const about = isLocal
    ? "It reads the instruction, and draws nothing new: it removes, recolours, moves, resizes and copies."
    : "The verdict is always about the instruction.";
  const left =
    news.calls_left === null || isLocal ? "" : ` Paid calls left to the project: ${news.calls_left}.`;
  say("#about-editor", about + left);
}

export function setUpWords() {
  for (const name of ["instruction", "category", "description", "prompt"])
    fields[name].value = draft.work[name] ?? "";
  if (draft.work.editor && draft.work.editor !== editor().name) draft.set({ editor: null }); // no longer on offer
  fields.editor.value = data.editors.indexOf(editor());
  form.addEventListener("input", ({ target: { name, value } }) => {
    draft.set({ [name]: name === "editor" ? data.editors[value].name : value });
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  fields.instruction.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    fields.description.focus();
  });
  const takeSuggestion = () => {
    const { category } = draft.news.advice;
    if (category) draft.set({ category: (fields.category.value = category) });
  };
  $("#suggested").addEventListener("click", takeSuggestion);
  key("i", "Write the instruction; Escape leaves a field", () => fields.instruction.focus());
  key("t", "Take the suggested category", takeSuggestion);
  draft.follow(["work", "news"], showAdvice);
}
