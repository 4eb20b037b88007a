// What a reviewer is told about a pair.
import { captions } from "../library/caption.js";
import { el, localTime, sentence } from "../studio.js";
import { checksList } from "../viewer/viewer.js";

const TONES = { accepted: "good", returned: "warn", rejected: "bad", unverified: "warn", failed: "bad" };
const PICTURES = { source: "the crop", mask: "the mask", result: "the result" };
const list = new Intl.ListFormat("en-GB");

const section = (title, ...parts) => el("section", {}, el("h3", {}, title), ...parts);
const notice = (tone, ...parts) => el("div", { class: `notice ${tone}` }, ...parts);

/** `onHint` gets a hint that is to go into the note, and `onReopen` the wish to reopen the pair. */
export function about(pair, tier, viewer, { heldBy, onHint, onReopen }) {
  const adder = (text) => el("button", { class: "small", onclick: () => onHint(text) }, "Add to the note");
  const hint = (text) => notice("warn", text, pair.steps.includes("return") && adder(text));
  const passer = pair.state === "text" && ` · picture passed by ${pair.decider}`;
  return [
    pair.barred && notice("warn", pair.barred),
    heldBy && notice("warn", `${heldBy} has this pair open. The first decision counts.`),
    outcome(pair, onReopen),
    ...(tier === "text" ? [...words(pair), ...pair.hints.map(hint)] : []),
    pair.earlier && earlier(pair.earlier),
    tier === "picture" && verifier(pair, viewer),
    pair.captions && captions(pair.captions, true),
    el("p", { class: "soft typed" }, `${pair.title} · by ${pair.author_name}`, passer),
  ].filter(Boolean);
}

function outcome(pair, onReopen) {
  if (pair.state === "withdrawn") return notice("", "This pair was taken back, or given up.");
  if (pair.state === "lost")
    return notice("bad", "This pair's line is missing from edits.jsonl. Put it back.");
  if (!TONES[pair.state]) return null;
  const reopen =
    pair.steps.includes("reopen") && el("button", { class: "small", onclick: onReopen }, "Reopen");
  return notice(TONES[pair.state], verdict({ ...pair, decision: pair.state, at: pair.decided_at }), reopen);
}

function verdict({ decision, decider, at, note }) {
  const who = el("strong", {}, `${sentence(decision)} by ${decider}`);
  return el(
    "div",
    {},
    el("p", {}, who, " ", el("time", {}, localTime(at))),
    note && el("p", { class: "typed" }, note),
  );
}

function earlier({ verdicts: [last, ...older], words, pictures }) {
  const changed = [...pictures.map((it) => PICTURES[it]), ...Object.keys(words).map((it) => `the ${it}`)];
  const news = changed.length ? `Changed since: ${list.format(changed)}.` : "Nothing has changed since.";
  const same = changed.length > 0 && pictures.length === 0 && " The pictures are the same.";
  const more =
    older.length > 0 &&
    el("details", {}, el("summary", {}, `${older.length} before that`), older.map(verdict));
  return notice("", verdict(last), el("p", {}, el("strong", {}, news), same), more);
}

function words(pair) {
  const old = pair.earlier?.words ?? {};
  return ["instruction", "description", "category"].map((name) => {
    const text = name in old ? difference(old[name] ?? "", pair[name] ?? "") : pair[name] || "None given";
    return section(name, el("p", { class: "typed words" }, text));
  });
}

/** The new text, with the words that went struck out and those that came underlined. */
function difference(before, after) {
  const [old, now] = [before, after].map((text) => text.split(/\s+/).filter(Boolean));
  // common[i][j]: the most words that old[i:] and now[j:] share in order
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      common[i][j] =
        old[i] === now[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const parts = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; parts.push(" ")) {
    if (old[i] === now[j]) (parts.push(now[j++]), i++);
    else if (j === now.length || (i < old.length && common[i + 1][j] >= common[i][j + 1]))
      parts.push(el("del", {}, old[i++]));
    else parts.push(el("ins", {}, now[j++]));
  }
  return parts;
}

function verifier(pair, viewer) {
  const score = pair.score === null ? "no score" : `${pair.score.toFixed(1)} of 10`;
  const badge = el("span", { class: `badge ${TONES[pair.verdict]}` }, `${sentence(pair.verdict)} · ${score}`);
  return el(
    "section",
    {},
    el("div", { class: "row" }, el("h3", {}, "The verifier"), badge),
    pair.reason &&
      !pair.principles.some((it) => it.passed === false) &&
      el("p", { class: "typed soft" }, pair.reason),
    checksList(pair.principles, viewer),
  );
}
