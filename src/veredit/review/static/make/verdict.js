// The verifier's verdict in words.
import { el } from "../studio.js";
import { checksList } from "../viewer/viewer.js";

export const OUTCOMES = {
  accepted: { tone: "good", words: "Passed" },
  rejected: { tone: "bad", words: "Faults found" },
  unverified: { tone: "warn", words: "Not verified" },
  failed: { tone: "warn", words: "Check failed" },
};

export function verdictParts({ status, score, reason, reasoning, principles }, viewer) {
  const { tone, words } = OUTCOMES[status];
  const figure =
    score === null
      ? el("span", { class: "soft" }, "No score")
      : el("span", { class: "score" }, `${score.toFixed(1)} / 10`);
  const isExplained =
    score !== null && principles.some((it) => it.passed === (status === "rejected" ? false : null));
  const checks = checksList(principles, viewer);
  checks.querySelector("details")?.removeAttribute("open"); // so that the words stay within reach
  return [
    el("div", { class: "row" }, figure, el("span", { class: `badge ${tone}` }, words)),
    reason && !isExplained && el("p", { class: "typed soft" }, reason),
    principles.length > 0 && checks,
    reasoning &&
      el("details", {}, el("summary", {}, "The judge's reasoning"), el("p", { class: "typed" }, reasoning)),
  ].filter(Boolean);
}
