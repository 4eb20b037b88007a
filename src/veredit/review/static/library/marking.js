// Selecting edits in the library, and labelling them.
import { $, $$, confirmed, data, get, key, post, toast } from "../studio.js";

/** The version that was seen of each selected item, by id. It lasts from page to page. */
export const selection = new Map();
let grid;
let anchor = null;
let pending = Promise.resolve();

/** With Shift, all from the last one that was ticked. */
export function onTick(item, { shiftKey = false } = {}) {
  const { items } = grid.found;
  const [here, there] = [item.id, anchor].map((id) => items.findIndex((it) => it.id === id));
  const run = shiftKey && there >= 0 ? items.slice(Math.min(here, there), Math.max(here, there) + 1) : [item];
  anchor = item.id;
  select(run, !selection.has(item.id));
}

function select(items, isOn) {
  for (const { id, version } of items) {
    if (isOn) selection.set(id, version);
    else selection.delete(id);
  }
  draw();
}

export function clearSelection() {
  selection.clear();
  draw();
}

/** Label the selection, or else the current edit. Quick keys take their turns, so that none is lost. */
export function mark(label, value) {
  const single = selection.size === 0 && grid.current;
  if (!selection.size && !single) return toast("Select some edits first, or go to one with the arrow keys.");
  const turn = pending.then(() => send(single, label, value));
  pending = turn.catch(() => {});
  return turn.then(() => {});
}

async function send(single, label, value) {
  const fresh = single && (grid.found.items.find((it) => it.id === single.id) ?? single);
  const versions = single ? { [single.id]: fresh.version } : Object.fromEntries(selection);
  const reply = await post("/api/library/labels", { versions, label, value }).catch(async (error) => {
    if (error.status === 409) await startAfresh();
    throw error;
  });
  if (single) single.version = reply.versions[single.id];
  for (const id of selection.keys()) selection.set(id, reply.versions[id] ?? selection.get(id));
  await grid.refresh();
  confirmed(reply, startAfresh);
}

/** Of the selection, only what can be seen again stays. */
async function startAfresh() {
  await grid.refresh();
  const kept = grid.found.items.filter((it) => selection.has(it.id));
  selection.clear();
  select(kept, true);
}

function draw() {
  const { total, pages } = grid.found;
  for (const tile of $$(".tile")) $("input", tile).checked = selection.has(Number(tile.dataset.id));
  const alone = grid.current ? "This edit" : "None selected";
  $("#marking").hidden = total === 0 && selection.size === 0;
  $("#marking fieldset").disabled = selection.size === 0 && !grid.current;
  $("#chosen").textContent = selection.size ? `${selection.size.toLocaleString()} selected` : alone;
  $("#select-none").hidden = selection.size === 0;
  $("#select-all").hidden = pages === 1 || total > data.most;
  $("#select-all").textContent = `All ${total.toLocaleString()}`;
}

export function attachMarking(to) {
  grid = to;
  grid.addEventListener("change", draw);
  const selectPage = () => select(grid.found.items, true);
  $("#select-page").addEventListener("click", selectPage);
  $("#select-none").addEventListener("click", clearSelection);
  $("#select-all").addEventListener("click", async () => {
    const { versions } = await get(`/api/library/versions${grid.query}`);
    select(
      Object.entries(versions).map(([id, version]) => ({ id: Number(id), version })),
      true,
    );
  });
  $("#category").addEventListener("change", ({ target }) => {
    mark("category", target.value === "none" ? null : target.value);
    target.value = "";
    target.blur();
  });
  key(
    ["x", "Shift+x"],
    "Select this edit, or all up to it",
    (event) => grid.current && onTick(grid.current, event),
  );
  key("Ctrl+a", "Select the page", selectPage);
  key("Escape", "Clear the selection", clearSelection);
  for (const button of $$("[data-label]")) {
    const action = () => mark(button.dataset.label, JSON.parse(button.dataset.value));
    const description = `${button.parentElement.ariaLabel}: ${button.firstChild.textContent.toLowerCase()}`;
    button.addEventListener("click", action);
    key($("kbd", button).textContent.toLowerCase(), description, action);
  }
  const file = (event) => mark("category", data.categories[event.key - 1] ?? null);
  key([..."1234560"], `Category: ${data.categories.join(", ")}, or none`, file);
}
