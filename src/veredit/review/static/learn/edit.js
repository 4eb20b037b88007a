// The editor of the tutorial or of the quiz. Unsaved edits outlast a reload, and leaving them needs a yes.
import { arranging, questionFields, sectionFields } from "./fields.js";
import { $, $$, confirmed, data, el, get, oneAtATime, onSubmit, post, sentence, toast } from "../studio.js";

const KINDS = {
  tutorial: { list: "sections", noun: "section", fields: sectionFields, blank: { title: "", text: "" } },
  quiz: {
    list: "questions",
    noun: "question",
    fields: questionFields,
    blank: { text: "", choices: ["", "", ""], right: null, explanation: "", section: null },
  },
};
const kind = KINDS[data.name];
const address = `/api/learn/documents/${data.name}`;
const shelf = `unsaved ${data.name} of ${$("meta[name=csrf]").dataset.user}`;
const form = $("#editor");
const conflict = $("#conflict");
const opened = new Set();

const left = JSON.parse(sessionStorage.getItem(shelf));
let saved = JSON.stringify(data.document);
let { document: draft, version } = left ?? data;

const isDirty = () => JSON.stringify(draft) !== saved;
const nameOf = (part) => (part.title ?? part.text).replaceAll("*", "") || `New ${kind.noun}`;

function noteChange() {
  if (isDirty()) sessionStorage.setItem(shelf, JSON.stringify({ document: draft, version }));
  else sessionStorage.removeItem(shelf);
  $("#state").textContent = isDirty() ? "Unsaved changes" : "Everything is saved";
  $("#save").disabled = $("#discard").disabled = !isDirty();
  for (const [index, name] of $$(".part .name").entries()) name.textContent = nameOf(draft[kind.list][index]);
  if (!draft.questions) return;
  const needed = Math.ceil((draft.pass_mark * draft.questions.length) / 100);
  $("#needed").textContent = `That is ${needed} of ${draft.questions.length} right.`;
}

function cardOf(part, index, parts) {
  const place = `${kind.noun} ${index + 1}`;
  const isOpen = opened.has(part.id);
  const onclick = () => {
    if (!opened.delete(part.id)) opened.add(part.id);
    redraw();
    $$(".opener")[index].focus();
  };
  const opener = el(
    "button",
    { type: "button", class: "quiet opener", "aria-expanded": String(isOpen), onclick },
    el("span", { class: "soft" }, `${index + 1}.`),
    el("span", { class: "name" }),
  );
  const head = el("div", { class: "row" }, opener, arranging(parts, index, kind.noun, redraw));
  const attributes = { class: "card stack part", role: "group", "aria-label": sentence(place) };
  return el("div", attributes, head, isOpen && kind.fields(part, place, redraw));
}

/** Then the first of the controls with these labels that can take the focus gets it. */
function redraw(...labels) {
  $("#parts").replaceChildren(...draft[kind.list].map(cardOf));
  for (const field of $$("#settings input")) field.value = draft[field.name];
  labels
    .map((it) => $(`[aria-label="${it}"]:enabled`, form))
    .find(Boolean)
    ?.focus();
  noteChange();
}

/** Take the saved version. Edits other than those in `replacing` stay, and meet it when they are saved. */
async function load(replacing = saved) {
  const latest = await get(address);
  if (JSON.stringify(draft) === replacing) ({ document: draft, version } = latest);
  saved = JSON.stringify(latest.document);
  $(".refusal")?.remove();
  redraw();
}

async function save() {
  const sent = JSON.stringify(draft);
  try {
    const reply = await post(address, { document: draft, version });
    version += 1;
    await load(sent);
    confirmed(reply, () => load());
  } catch (error) {
    if (error.status !== 409) throw error;
    $("#conflict-words").textContent = error.message;
    conflict.returnValue = "";
    conflict.showModal();
  }
}

conflict.addEventListener("close", async () => {
  if (conflict.returnValue !== "mine") return;
  ({ version } = await get(address));
  await save();
});

$("#add").addEventListener("click", () => {
  const id = Math.random().toString(36).slice(2, 12);
  draft[kind.list].push({ id, pictures: [], ...structuredClone(kind.blank) });
  opened.add(id);
  redraw();
  $(".part:last-child :is(input, textarea)").focus();
});

$("#discard").addEventListener(
  "click",
  () => confirm("Discard your unsaved changes?") && load(JSON.stringify(draft)),
);

const restore = oneAtATime(async () => {
  if (isDirty() && !confirm("Discard your unsaved changes, and restore the default?")) return;
  const reply = await post(`${address}/restore`, { version });
  await load(JSON.stringify(draft));
  confirmed(reply, () => load());
});
$("#restore").addEventListener("click", restore);

form.addEventListener("input", ({ target }) => {
  if (target.matches("#settings input")) draft[target.name] = target.valueAsNumber;
  noteChange();
});
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $("#save").click();
});
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
onSubmit(form, save);

if (!isDirty()) ({ version } = data);
redraw();
if (isDirty()) toast("Your unsaved changes are back.");
