// The bench: one photo at a time, to keep or swap out.
import { about, fateOf, sizeOf } from "./about.js";
import { followJobs, number } from "./jobs.js";
import { $, $$, confirmed, data, el, keepLeases, key, oneAtATime, post } from "../studio.js";

let photo = null;
let turn = 0;

const addressOf = (it) => `/files/${it.file}`;

function zoom(stage, [x, y] = [0.5, 0.5]) {
  const image = $("img", stage);
  if (!image) return;
  const fitted = Math.min(stage.clientWidth / image.naturalWidth, stage.clientHeight / image.naturalHeight);
  stage.style.setProperty("--zoomed", `${image.naturalWidth * Math.max(1, 2.5 * fitted)}px`);
  stage.classList.toggle("zoomed");
  stage.scrollTo(
    x * stage.scrollWidth - stage.clientWidth / 2,
    y * stage.scrollHeight - stage.clientHeight / 2,
  );
}

/** Resolves once the picture can be seen, so that nobody decides on one that they have not. */
async function figureOf(shown, caption) {
  const image = el("img", { src: addressOf(shown), alt: shown.title });
  const missing = el(
    "p",
    { class: "notice bad" },
    "This picture cannot be shown. Its file may be missing: add it again.",
  );
  const onclick = (event) =>
    zoom(stage, [event.offsetX / stage.clientWidth, event.offsetY / stage.clientHeight]);
  const stage = el(
    "div",
    { class: "photo-stage", tabindex: 0, onclick },
    await image.decode().then(
      () => image,
      () => missing,
    ),
  );
  return el("figure", {}, stage, caption && el("figcaption", {}, caption));
}

function emptiness({ counts, skipped }) {
  const link = (href, words, tone = "") => el("a", { class: `button ${tone}`, href }, words);
  const adding = link("/curate/add", "Add photos", counts.kept || skipped ? "" : "primary");
  const making = counts.kept > 0 && link("/make", "Make pairs", skipped ? "" : "primary");
  const onclick = () => post("/api/photos/unskip").then(() => load());
  const again =
    skipped > 0 &&
    el("button", { class: "primary", onclick }, `Show the ${number(skipped)} that you skipped`);
  let words = ["Every photo is sorted", "Those that were kept are ready to be made into pairs."];
  if (counts.new)
    words = [
      "Nothing is waiting for you",
      "The photos that are left are skipped, or open on someone else's screen.",
    ];
  else if (!counts.kept && !counts.swapped)
    words = ["There are no photos yet", "Add some, and sort them here by keyboard."];
  return [el("h2", {}, words[0]), el("p", {}, words[1]), el("div", { class: "row" }, again, making, adding)];
}

/** Show the photo with this id, or else the next in the queue. */
async function load(id = null) {
  const mine = ++turn;
  const reply = await post(id ? `/api/photos/${id}/open` : "/api/photos/next");
  const [first = null, ...later] = reply.photos;
  const twin = first?.twin;
  const figures = await Promise.all([
    first && figureOf(first, twin && `This photo · ${sizeOf(first)}`),
    twin && figureOf(twin, `Earlier, and ${fateOf(twin)} · ${sizeOf(twin)} · ${twin.title}`),
  ]);
  if (mine !== turn) return;
  photo = first;
  for (const it of later) new Image().src = addressOf(it);
  history.replaceState(null, "", id ? `/curate?photo=${id}` : "/curate");
  const { counts } = reply;
  $("#lead").textContent =
    `${number(counts.new)} waiting · ${number(counts.kept)} kept · ${number(counts.swapped)} swapped out`;
  $("#bench").hidden = !photo;
  $("#empty").hidden = Boolean(photo);
  if (!photo) return $("#empty").replaceChildren(...emptiness(reply));
  $("#stages").replaceChildren(...figures.filter(Boolean));
  $("#about").replaceChildren(...about(photo));
  $("#keep").disabled = !photo.may_decide || photo.state === "kept";
  $("#swapping").disabled = !photo.may_decide || Boolean(photo.used_by);
  $("#other").reset();
  // Or Enter, meant for the next photo, would press the last button again.
  if ($("#decisions").contains(document.activeElement)) document.activeElement.blur();
}

/** Keep, swap, or with no decision skip. */
const act = oneAtATime(async (decision = null, reason = "") => {
  if (!photo) return;
  const { id, version, state } = photo;
  try {
    if (decision)
      confirmed(await post("/api/photos/decide", { versions: { [id]: version }, decision, reason }), () =>
        load(id),
      );
    else if (state === "new") await post(`/api/photos/${id}/skip`);
  } catch (error) {
    if (error.status === 409 || error.status === 404) await load(error.status === 409 ? id : null);
    throw error;
  }
  await load();
});

$("#keep").addEventListener("click", () => act("kept"));
$("#skip").addEventListener("click", () => act());
$("#other").addEventListener("submit", (event) => {
  event.preventDefault();
  act("swapped", $("#other input").value);
});
key(["k", "a"], "Keep", () => $("#keep").click());
for (const [index, button] of $$("[data-reason]").entries()) {
  button.addEventListener("click", () => act("swapped", button.dataset.reason));
  key(String(index + 1), `Swap out: ${button.dataset.reason.toLowerCase()}`, () => button.click());
}
key("n", "Swap out for another reason", () => $("#other input").focus());
key("s", "Skip, and leave it to the others", () => act());
key("z", "Zoom in or out, as a click on the photo does", () => $$(".photo-stage").forEach((it) => zoom(it)));

keepLeases();
await load(data.photo).catch((error) => load().then(() => Promise.reject(error)));
followJobs({ withFailures: !photo, onNews: () => photo || load() });
