// The bench as a whole: whether it is saved, and submitting or abandoning it.
import { chosen, fits, isViewing, look, setUpCandidates, viewer } from "./candidates.js";
import { draft } from "./draft.js";
import { easel, maskShare, setUpTools } from "./tools.js";
import { setUpWords } from "./words.js";
import { $, $$, data, el, key, oneAtATime, onSubmit, post, reloadWith, sentence } from "../studio.js";

const inView = () => (isViewing ? viewer : easel);

setUpCandidates();
setUpTools(() => isViewing && look(null), pan);
setUpWords();

function pan(dx, dy) {
  inView().lens.pan(dx, dy);
  inView().draw();
}

const zoom = (event) => inView().zoom({ z: 0, "-": 1 / 1.5 }[event.key.toLowerCase()] ?? 1.5);
key(["+", "=", "-"], "Zoom in or out", zoom, { repeats: true });
key("z", "The whole picture, or its real pixels", zoom);

// Saving

draft.follow("status", () => {
  const { trouble } = draft;
  const isConflict = trouble?.status === 409;
  $("#saved").textContent = trouble ? "Not saved" : draft.isSaved ? "Saved" : "Saving…";
  $("#saved").className = trouble ? "bad" : "soft";
  $("#trouble").hidden = !trouble;
  $("#trouble").className = `notice row ${isConflict ? "bad" : "warn"}`;
  for (const button of $$("#trouble button")) button.hidden = !isConflict;
  $("#trouble a").hidden = trouble?.status !== 401;
  const cause = trouble?.status === 0 ? "The studio cannot be reached." : (trouble?.message ?? "");
  const comfort = draft.isShelved
    ? "This browser keeps your work, and saves it when it can."
    : "Keep this page open.";
  const words = isConflict || trouble?.status === 422 ? cause : `${cause} ${comfort}`;
  if ($("#trouble span").textContent !== words) $("#trouble span").textContent = words;
});
$("#mine").addEventListener("click", () => draft.insist());
$("#theirs").addEventListener("click", () => {
  draft.forget();
  location.reload();
});
document.addEventListener("visibilitychange", () => draft.flush().catch(() => {}));
addEventListener("beforeunload", (event) => !draft.isSaved && !draft.isShelved && event.preventDefault());
for (const link of $$("a[download]")) {
  link.addEventListener("click", (event) => {
    if (draft.isSaved) return;
    event.preventDefault();
    draft.flush().then(() => link.click());
  });
}

// Submitting

const dialog = $("#last-look");

function missingParts() {
  const { work } = draft;
  const parts = {
    "Write the instruction.": work.instruction.trim(),
    "Choose the category.": work.category,
    "Describe the result.": work.description.trim(),
    "Paint the mask.": maskShare(),
    "Generate or upload a candidate, and choose it.": chosen(),
    "Choose a candidate that was made for this crop.": !chosen() || fits(chosen()),
  };
  return Object.keys(parts).filter((it) => !parts[it]);
}

function fiveParts() {
  const [{ work }, { media, verdict, stale }] = [draft, chosen()];
  const figure = ([title, src]) => el("figure", {}, el("img", { src, alt: "" }), el("figcaption", {}, title));
  const words = {
    Instruction: work.instruction,
    Category: sentence(work.category),
    Description: work.description,
  };
  const isScored = verdict && !stale.length && verdict.score !== null;
  const doubt = isScored
    ? verdict.status === "rejected" &&
      "The verifier found faults in it. It can be wrong, so go by your own eyes."
    : "The verifier has not scored it as it now is. If it can, the reviewer will see its verdict.";
  return [
    el(
      "div",
      { class: "trio" },
      Object.entries({ Source: media.before, Mask: media.mask, Result: media.after }).map(figure),
    ),
    el(
      "dl",
      { class: "parts" },
      Object.entries(words).flatMap(([name, it]) => [el("dt", {}, name), el("dd", { class: "typed" }, it)]),
    ),
    ...(doubt ? [el("p", { class: "notice warn" }, doubt)] : []),
  ];
}

const lastLook = oneAtATime(async () => {
  await draft.flush();
  const missing = missingParts();
  $("h2", dialog).textContent = missing.length ? "Before you submit" : "Submit this pair?";
  $("div.stack", dialog).replaceChildren(
    ...(missing.length
      ? [
          el(
            "ul",
            {},
            missing.map((it) => el("li", {}, it)),
          ),
        ]
      : fiveParts()),
  );
  $(".primary", dialog).hidden = missing.length > 0;
  $("[type=button]", dialog).textContent = missing.length ? "Back to work" : "Not yet";
  $(".refusal", dialog)?.remove();
  dialog.showModal();
});
$("#submit").addEventListener("click", lastLook);
key("Ctrl+Enter", "Submit the pair", lastLook);
// The shared keys leave Enter to fields and buttons.
document.addEventListener("keydown", (event) => {
  if (
    event.key !== "Enter" ||
    !(event.ctrlKey || event.metaKey) ||
    event.defaultPrevented ||
    $("dialog[open]")
  )
    return;
  event.preventDefault();
  lastLook();
});
$("[type=button]", dialog).addEventListener("click", () => dialog.close());
onSubmit($("form", dialog), async () => reloadWith(await draft.ask("submit")));

const abandon = oneAtATime(async () => {
  await draft.flush(); // an undo brings all of it back
  reloadWith(await post(`/api/drafts/${data.id}/abandon`), "/make");
});
$("#abandon").addEventListener("click", abandon);
