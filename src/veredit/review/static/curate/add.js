// Uploading many photos: two at a time, with a reason for each that is refused.
import { followJobs, number, refusal } from "./jobs.js";
import { $, $$, data, el, post, Refusal, toast, upload } from "../studio.js";

const AT_ONCE = 2;
const MOST_SHOWN = 24;
const CLUTTER = /(^|\/)(\.|__MACOSX\/|@eaDir\/|(Thumbs\.db|desktop\.ini)$)/i;

const waiting = [];
const tally = { added: 0, flagged: 0, known: 0, refused: 0 };
let running = 0;
let isStopped = false;

function show() {
  const done = tally.added + tally.known + tally.refused;
  const total = done + running + waiting.length;
  const parts = [
    running && `${number(done)} of ${number(total)} done`,
    `${number(tally.added)} added${tally.flagged ? ` (${number(tally.flagged)} flagged)` : ""}`,
    tally.known && `${number(tally.known)} already here`,
    tally.refused && `${number(tally.refused)} refused`,
    !running && waiting.length && `${number(waiting.length)} not sent`,
  ];
  $("#uploads").hidden = false;
  $("#tally").textContent = parts.filter(Boolean).join(" · ");
  Object.assign($("#uploads progress"), { max: total, value: done });
  $("#stop").hidden = !running;
  $("#retry").hidden = running || !waiting.length;
  $("#onward").hidden = running || !tally.added;
}

async function send({ file, source }) {
  if (file.type.startsWith("video/"))
    throw new Refusal("It is a video. Save a frame of it as a picture.", 422);
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Refusal(
        "The browser cannot read it. Check that it is still there, and its permissions.",
        422,
      );
    });
  const { name } = await upload(file);
  const { id, flags } = await post("/api/photos", { file: name, title: file.name, source });
  tally.added += 1;
  tally.flagged += flags.length > 0;
  const badge = flags.length > 0 && el("span", { class: "badge warn" }, data.flags[flags[0]]);
  const picture = el("img", { src: `/files/${name}?size=320`, alt: file.name });
  $("#recent").prepend(el("a", { href: `/curate?photo=${id}`, target: "_blank" }, picture, badge));
  $("#recent").children[MOST_SHOWN]?.remove();
}

async function work() {
  running += 1;
  while (waiting.length && !isStopped) {
    const entry = waiting.shift();
    show();
    await send(entry).catch((error) => {
      if ([409, 413, 422].includes(error.status)) {
        tally[error.status === 409 ? "known" : "refused"] += 1;
        $("#refusals")[error.status === 409 ? "append" : "prepend"](refusal(entry.path, error.message));
        return;
      }
      // The file is not at fault, so it waits with the rest.
      waiting.unshift(entry);
      isStopped = true;
      Promise.reject(error);
    });
  }
  running -= 1;
  show();
  if (!running && data.vlm) followJobs({ inFull: true });
}

function start() {
  isStopped = false;
  while (running < AT_ONCE && waiting.length) work();
}

/** Each is `{file, path}`. */
function add(entries) {
  const wanted = entries.filter((it) => !CLUTTER.test(it.path.replace(/^[^/]*\//, "")));
  if (!wanted.length)
    return toast("There are no photos in that. Hidden files are passed over.", { tone: "bad" });
  wanted.sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
  for (const entry of wanted) waiting.push({ ...entry, source: $("#source").value });
  return start();
}

const asked = (owner, method) => new Promise((resolve, reject) => owner[method](resolve, reject));

async function filesUnder(entry) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ file: await asked(entry, "file"), path }];
    const reader = entry.createReader();
    const found = [];
    for (let batch; (batch = await asked(reader, "readEntries")).length; ) {
      found.push(await Promise.all(batch.map(filesUnder)));
    }
    return found.flat(2);
  } catch {
    tally.refused += 1;
    $("#refusals").prepend(refusal(path, "The browser cannot read it. Check its permissions."));
    show();
    return [];
  }
}

for (const button of $$("[data-opens]")) {
  const chooser = $(`#${button.dataset.opens}`);
  button.addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    add([...chooser.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
    chooser.value = "";
  });
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  $("#drop").classList.add("over");
});
addEventListener("dragleave", () => $("#drop").classList.remove("over"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  $("#drop").classList.remove("over");
  const dropped = [...event.dataTransfer.items]
    .filter((it) => it.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesUnder(entry) : { file, path: file.name };
    });
  add((await Promise.all(dropped)).flat());
});

$("#stop").addEventListener("click", () => (isStopped = true));
$("#retry").addEventListener("click", start);
addEventListener("beforeunload", (event) => running && event.preventDefault());
followJobs({ inFull: true });
