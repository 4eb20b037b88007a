// What every page shares: its data, calls to the server, messages, undo and keys.

export const data = JSON.parse(document.getElementById("data").textContent);
export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** An element. Children that are strings stay text; null and false are left out, as attributes too. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const localTime = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// The server

/** `status` is HTTP's, such as 409 for a conflict, or 0 if the server cannot be reached. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(path, options, mayRenew = true) {
  let response;
  try {
    const headers = { ...options.headers, "X-CSRF-Token": $("meta[name=csrf]").content || "none" };
    response = await fetch(path, { ...options, headers });
  } catch {
    throw new Refusal("The studio cannot be reached, so this is not confirmed. Try again when it is back.", 0);
  }
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  if (response.status === 403 && mayRenew && (await renewToken())) return call(path, options, false);
  throw new Refusal(reply.error ?? `The server answered ${response.status}. Try again.`, response.status);
}

/** After signing in again in another tab, this page carries on with what was typed into it. */
async function renewToken() {
  const meta = $("meta[name=csrf]");
  const login = await fetch("/api/login").then((response) => response.json()).catch(() => ({}));
  if (String(login.user) !== meta.dataset.user || login.csrf === meta.content) return false;
  meta.content = login.csrf;
  return true;
}

/** These give the reply's JSON. A Refusal that nobody catches is shown to the user. */
export const get = (path) => call(path, {}, false);
export const post = (path, body = {}, options = {}) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), ...options });

/** Store a picture (a File or a Blob). Gives `{name, width, height}`; it is then at /files/<name>. */
export function upload(file) {
  const most = Number($("meta[name=max-upload-mb]").content);
  if (file.size > most * 1e6) {
    return Promise.reject(new Refusal(`${file.name ?? "The file"} is over the limit of ${most} MB. Scale it down.`, 413));
  }
  return call(`/api/files?name=${encodeURIComponent(file.name ?? "")}`, { method: "POST", body: file });
}

/** Follow a job until it ends, and give it. `onNews` gets it each time that it is asked after. */
export async function watch(job, onNews = () => {}) {
  for (let pause = 60; ; pause = Math.min(1000, pause * 1.3)) {
    onNews(job);
    if (job.state !== "queued" && job.state !== "running") return job;
    await new Promise((resolve) => setTimeout(resolve, pause));
    job = await get(`/api/jobs/${job.id}`).catch((error) => (error.status ? Promise.reject(error) : job));
  }
}

export function jobInWords(job) {
  if (job.state === "queued") return job.ahead ? `Waiting behind ${job.ahead} other${job.ahead > 1 ? "s" : ""}` : "Starting";
  return job.message || (job.state === "running" ? "Working" : "Done");
}

/** Keep the work that was handed to this page, for as long as it is open. */
export const keepLeases = () => setInterval(() => post("/api/leases").catch(() => {}), 120_000);

/** The action, but deaf while it is still running: a second press must not decide the next item too. */
export function oneAtATime(action) {
  let isBusy = false;
  return async (...given) => {
    if (isBusy) return undefined;
    isBusy = true;
    try {
      return await action(...given);
    } finally {
      isBusy = false;
    }
  };
}

/** Call `send` with the form's values, and show a Refusal inside the form. */
export function onSubmit(form, send) {
  const submit = oneAtATime(async (submitter) => {
    const values = Object.fromEntries(new FormData(form, submitter));
    for (const box of $$("input[type=checkbox][name]", form)) values[box.name] = box.checked;
    for (const field of $$("input[type=number][name]", form)) values[field.name] = field.valueAsNumber;
    $(".refusal", form)?.remove();
    try {
      await send(values);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      form.append(el("p", { class: "notice bad refusal", role: "alert", style: "width: 100%" }, error.message));
    }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(event.submitter);
  });
}

// Messages, and undo

let toastTimer;

/** One at a time. A `bad` one stays until it is closed or replaced. */
export function toast(message, { tone = "", action = null } = {}) {
  const place = $(".toasts");
  const close = () => place.replaceChildren();
  const closer = tone === "bad" && el("button", { class: "small", onclick: close }, "Close");
  place.replaceChildren(el("div", { class: `toast ${tone}` }, el("span", {}, message), action, closer));
  clearTimeout(toastTimer);
  if (tone !== "bad") toastTimer = setTimeout(close, 6000);
}

const undoable = [];

/** Confirm a reply of `done`, and let U take it back. `onUndo` then shows that; by default the page reloads. */
export function confirmed(reply, onUndo = null) {
  undoable.push({ event: reply.event, onUndo });
  const action = el("button", { class: "small", onclick: undoLast }, "Undo", el("kbd", { "aria-hidden": "true" }, "U"));
  toast(sentence(reply.summary), { action });
}

/** Go to `path`, or reload, and confirm the reply there. */
export function reloadWith(reply, path = null) {
  sessionStorage.setItem("reply", JSON.stringify(reply));
  if (path) location.assign(path);
  else location.reload();
}

export const undoLast = oneAtATime(async () => {
  const last = undoable.at(-1);
  if (!last) return toast("There is nothing to undo on this page. Earlier changes are under History.");
  const reply = await post(`/api/events/${last.event}/undo`).catch((error) => {
    if (error.status === 409 || error.status === 422) undoable.splice(undoable.indexOf(last), 1);
    throw error;
  });
  undoable.splice(undoable.indexOf(last), 1);
  if (!last.onUndo) return reloadWith(reply);
  toast(sentence(reply.summary));
  return last.onUndo(reply);
});

// Keys

const bindings = new Map();

/**
 * Bind keys, named as KeyboardEvent.key has them, with "Ctrl+" or "Shift+" in front: "a", "Shift+ArrowLeft".
 * They rest while a field or a dialog has the focus. Only one that `repeats` acts again while it is held down.
 */
export function key(names, description, action, { repeats = false } = {}) {
  for (const name of [names].flat()) bindings.set(name, { names: [names].flat(), description, action, repeats });
}

function nameOf(event) {
  const isLetter = /^[a-z]$/i.test(event.key);
  const shift = event.shiftKey && (isLetter || event.key.length > 1) ? "Shift+" : "";
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${shift}${isLetter ? event.key.toLowerCase() : event.key}`;
}

function belongsToControl(event) {
  const { target } = event;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")) return true;
  if (["Enter", " "].includes(event.key)) return target.matches("button, a, summary, input");
  return /^(Arrow|Home|End|Page)/.test(event.key) && target.matches("[type=range], [type=radio]");
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || !event.key || $("dialog[open]")) return;
  if (event.key === "Escape" && event.target.matches("input, textarea, select")) return event.target.blur();
  const binding = bindings.get(nameOf(event));
  if (!binding || belongsToControl(event)) return;
  event.preventDefault();
  if (binding.repeats || !event.repeat) binding.action(event);
});

const KEY_CAPS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const cap = (name) => name.replace(/Arrow\w+$|^ $|(?<=^|\+)[a-z]$/, (it) => KEY_CAPS[it] ?? it.toUpperCase());

function showKeys() {
  const lines = [...new Map([...bindings.values()].map((it) => [it.description, it])).values()].flatMap((it) => [
    el("dt", { class: "row tight" }, it.names.map((name) => el("kbd", {}, cap(name)))),
    el("dd", {}, it.description),
  ]);
  const parts = [el("h2", {}, "Keys on this page"), el("dl", { class: "keys" }, lines), el("button", {}, "Close")];
  const form = el("form", { method: "dialog", class: "stack" }, parts);
  const dialog = el("dialog", { "aria-label": "Keys on this page", onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

// On every page

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  const signIn = el("a", { class: "button small", href: "/sign-in", target: "_blank" }, "Sign in");
  toast(event.reason.message, { tone: "bad", action: event.reason.status === 401 && signIn });
});

for (const time of $$("time[datetime]")) time.textContent = localTime(time.dateTime);
$("[data-keys]")?.addEventListener("click", showKeys);
key("?", "Show these keys", showKeys);
key("u", "Undo your last change", undoLast);

const carried = JSON.parse(sessionStorage.getItem("reply"));
sessionStorage.removeItem("reply");
if (carried?.event) confirmed(carried);
else if (carried?.summary) toast(sentence(carried.summary));
