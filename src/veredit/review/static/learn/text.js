// From a tutorial's marked text to elements. Nothing that was typed is ever read as HTML.
import { el } from "../studio.js";

const SPANS = /`([^`]+)`|\[\[(.+?)\]\]|\*\*(?=\S)(.+?)\*\*|(?<![\w*])\*(?=\S)([^*]+)\*/g;
const STARTS = { heading: /^#{1,3} +/, bullet: /^[-*] +/, step: /^\d+[.)] +/, note: /^> ?/, row: /^\| ?/ };

export function inline(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(SPANS)) {
    const [whole, code, cap, bold, italic] = match;
    const tag = code ? "code" : cap ? "kbd" : bold ? "strong" : "em";
    parts.push(text.slice(end, match.index), el(tag, {}, code ?? cap ?? inline(bold ?? italic)));
    end = match.index + whole.length;
  }
  return [...parts, text.slice(end)];
}

function table(lines) {
  const rows = lines.filter((it) => !/^[-|: ]+$/.test(it)).map((it) => it.replace(/\|$/, "").split("|"));
  const [head = [], ...body] = rows;
  const row = (cells, tag) =>
    el(
      "tr",
      {},
      cells.map((it) => el(tag, {}, inline(it.trim()))),
    );
  return el(
    "table",
    {},
    el("thead", {}, row(head, "th")),
    el(
      "tbody",
      {},
      body.map((it) => row(it, "td")),
    ),
  );
}

const items = (lines) => lines.map((it) => el("li", {}, inline(it)));
const BLOCKS = {
  heading: (lines) => el("h3", {}, inline(lines.join(" "))),
  bullet: (lines) => el("ul", {}, items(lines)),
  step: (lines, first) => el("ol", { start: parseInt(first, 10) }, items(lines)),
  note: (lines) => el("p", { class: "notice" }, inline(lines.join("\n"))),
  row: table,
  plain: (lines) => el("p", {}, inline(lines.join("\n"))),
};

export function formatted(text) {
  const blocks = [];
  let open = null;
  for (const line of text.split("\n").map((it) => it.trim())) {
    const kind = Object.keys(STARTS).find((it) => STARTS[it].test(line)) ?? "plain";
    if (!line) open = null;
    else if (open?.kind !== kind) blocks.push((open = { kind, first: line, lines: [] }));
    open?.lines.push(kind === "plain" ? line : line.replace(STARTS[kind], ""));
  }
  return el(
    "div",
    { class: "prose" },
    blocks.map((it) => BLOCKS[it.kind](it.lines, it.first)),
  );
}

export function addressOf({ file }) {
  return file.startsWith("drawn:") ? `/static/drawn/${file.slice(6)}.svg` : `/files/${file}?size=960`;
}

/** The caption stands in for the picture for whoever cannot see it. */
export function figures(pictures) {
  const figure = (it) =>
    el("figure", {}, el("img", { src: addressOf(it), alt: "" }), el("figcaption", {}, it.caption));
  return pictures.length ? el("div", { class: "figures" }, pictures.map(figure)) : null;
}
