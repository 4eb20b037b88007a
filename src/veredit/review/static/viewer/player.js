// Playing and stepping videos as one, over a strip of valid and faulty frames.
import { el, key } from "../studio.js";

const toneOf = (run) => (run.rejected ? "rejected" : run.cause === "no_hand" ? "handless" : "fault");

/** It sends `frame` when the videos show a new one, and `range` when one is marked. */
export class Player extends EventTarget {
  frame = 0; // the one asked for
  range = null; // [first, last]
  marksRanges = false; // whether dragging along the strip marks a range
  #videos = [];
  #times = [0, 1];
  #runs = [];
  #seeking = null;
  #isPlaying = false;

  constructor() {
    super();
    const button = (label, text, onclick) =>
      el("button", { type: "button", class: "small", "aria-label": label, title: label, onclick }, text);
    this.playButton = button(null, "Play", () => this.toggle());
    this.faultButton = button(null, "Next fault", () => this.nextFault(1));
    this.scrub = el("input", {
      type: "range",
      min: 0,
      "aria-label": "Frame",
      oninput: () => this.seek(Number(this.scrub.value)),
    });
    this.strip = el("div", { class: "strip", "aria-hidden": "true" });
    [this.clock, this.state] = [el("span", { class: "clock" }), el("span", { class: "state" })];
    const steps = [
      button("Previous frame", "‹", () => this.step(-1)),
      button("Next frame", "›", () => this.step(1)),
    ];
    this.playButton.classList.add("play");
    this.faultButton.classList.add("push");
    const controls = el(
      "div",
      { class: "row tight" },
      this.playButton,
      steps,
      this.clock,
      this.state,
      this.faultButton,
    );
    this.element = el(
      "div",
      { class: "player", hidden: true },
      el("div", { class: "track" }, this.scrub, this.strip),
      controls,
    );
    this.#attachStrip();
  }

  get last() {
    return this.#times.length - 2;
  }

  /** Whether the videos are between two frames, and so not to be drawn. */
  get isSeeking() {
    return this.#seeking !== null;
  }

  bindKeys() {
    const repeats = { repeats: true };
    key(" ", "Play or pause a clip", () => this.toggle());
    key(
      ["ArrowLeft", "ArrowRight"],
      "Step by a frame",
      (it) => this.step(it.key === "ArrowLeft" ? -1 : 1),
      repeats,
    );
    key(
      ["PageUp", "PageDown"],
      "Step by ten frames",
      (it) => this.step(it.key === "PageUp" ? -10 : 10),
      repeats,
    );
    key(["Home", "End"], "First or last frame", (it) => this.seek(it.key === "Home" ? 0 : this.last));
    key(["j", "Shift+j"], "Jump to the next or previous fault", (it) => this.nextFault(it.shiftKey ? -1 : 1));
  }

  /** The first video leads. Without any, the player is put away. Resolves when they show frame 0. */
  open(videos, times = [0, 1], runs = []) {
    this.#pause();
    [this.#videos, this.#times, this.range] = [videos, times, null];
    this.element.hidden = videos.length === 0;
    this.scrub.max = this.last;
    this.element.style.setProperty("--frames", this.last + 1);
    this.setRuns(runs);
    return this.seek(0);
  }

  /** One more video to keep in step. */
  join(video) {
    this.#videos.push(video);
    return this.#isPlaying ? video.play().catch(() => {}) : this.seek(this.frame);
  }

  setRuns(runs) {
    this.#runs = runs;
    this.faultButton.hidden = runs.every((run) => toneOf(run) === "handless");
    this.#drawStrip();
    this.#display(this.frame);
  }

  setRange(range) {
    this.range = range && [Math.min(...range), Math.max(...range)];
    this.#drawStrip();
    this.dispatchEvent(new Event("range"));
  }

  seek(frame) {
    this.#pause();
    this.#display(Math.max(0, Math.min(this.last, frame)));
    return (this.#seeking ??= this.#catchUp());
  }

  step(by) {
    return this.seek(this.frame + by);
  }

  nextFault(direction) {
    const starts = this.#runs.filter((run) => toneOf(run) !== "handless").map((run) => run.first);
    starts.sort((a, b) => direction * (a - b));
    return this.seek(starts.find((first) => direction * (first - this.frame) > 0) ?? starts[0] ?? this.frame);
  }

  async toggle() {
    if (this.#isPlaying || this.#videos.length === 0) return this.seek(this.frame);
    await this.seek(this.frame === this.last ? 0 : this.frame);
    if (this.#isPlaying) return;
    this.#isPlaying = true;
    this.playButton.textContent = "Pause";
    for (const video of this.#videos) video.play().catch(() => {});
    this.#keepInStep();
  }

  #pause() {
    this.#isPlaying = false;
    this.playButton.textContent = "Play";
    for (const video of this.#videos) video.pause();
  }

  /** One seek at a time, so that a fast drag shows frames on its way and every video has the same one. */
  async #catchUp() {
    for (
      let frame, videos, count;
      frame !== this.frame || videos !== this.#videos || count !== videos.length;
    ) {
      [frame, videos, count] = [this.frame, this.#videos, this.#videos.length];
      const time = (this.#times[frame] + this.#times[frame + 1]) / 2; // an edge could round to its neighbour
      const seek = (video) =>
        new Promise((resolve) =>
          video.error
            ? resolve()
            : Object.assign(video, { onseeked: resolve, onerror: resolve, currentTime: time }),
        );
      await Promise.all([...new Set(videos)].map(seek));
      if (videos === this.#videos) this.dispatchEvent(new CustomEvent("frame", { detail: frame }));
    }
    this.#seeking = null;
  }

  #keepInStep() {
    if (!this.#isPlaying) return;
    const [leader, ...followers] = this.#videos;
    if (leader.ended) return void this.seek(this.last);
    for (const follower of followers.filter((it) => !it.seeking && !it.ended)) {
      const lag = leader.currentTime - follower.currentTime; // a seek stutters, so speed makes up a small one
      if (Math.abs(lag) > 0.4) follower.currentTime = leader.currentTime;
      else follower.playbackRate = Math.abs(lag) < 0.008 ? 1 : 1 + Math.max(-0.5, Math.min(0.5, 5 * lag));
    }
    const frame = this.#times.findLastIndex((it) => it <= leader.currentTime);
    if (frame > this.frame && frame < this.last) {
      this.#display(frame);
      this.dispatchEvent(new CustomEvent("frame", { detail: frame }));
    }
    requestAnimationFrame(() => this.#keepInStep());
  }

  #display(frame) {
    this.frame = this.scrub.value = frame;
    const run = this.#runs.findLast((it) => it.first <= frame && frame <= it.last);
    const words = run ? `${run.rejected ? "Rejected: " : ""}${run.words}` : "";
    this.clock.textContent = `Frame ${frame} of 0–${this.last} · ${(this.#times[frame] ?? 0).toFixed(2)} s`;
    Object.assign(this.state, { textContent: words, className: `state ${run ? toneOf(run) : ""}` });
    this.scrub.setAttribute("aria-valuetext", `Frame ${frame}. ${words}`);
    this.element.style.setProperty("--frame", frame);
  }

  #drawStrip() {
    const span = (tone, first, last, title) =>
      el("span", { class: tone, title, style: `--first: ${first}; --last: ${last}` });
    const runs = this.#runs.map((run) => span(toneOf(run), run.first, run.last, run.words));
    this.strip.replaceChildren(...runs, ...(this.range ? [span("range", ...this.range)] : []));
  }

  #attachStrip() {
    let start;
    const frameAt = ({ clientX }) => {
      const { left, width } = this.strip.getBoundingClientRect();
      return Math.max(0, Math.min(this.last, Math.floor(((this.last + 1) * (clientX - left)) / width)));
    };
    this.strip.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.strip.setPointerCapture(event.pointerId);
      this.seek((start = frameAt(event)));
    });
    this.strip.addEventListener("pointermove", (event) => {
      if (!this.strip.hasPointerCapture(event.pointerId) || frameAt(event) === this.frame) return;
      this.seek(frameAt(event));
      if (this.marksRanges) this.setRange([start, this.frame]);
    });
  }
}
