// Marking a range of a clip's frames, and naming the cause for which it is rejected.
import { $, key } from "../studio.js";

export class Ranges {
  /** `onReject` gets `{first, last, cause}`. Without a range, that is the frame in view. */
  constructor(form, player, onReject) {
    Object.assign(this, { form, player });
    const { first, last, cause } = form.elements;
    const markIn = () => this.#mark(player.frame, Math.max(player.frame, player.range?.[1] ?? 0));
    const markOut = () => this.#mark(Math.min(player.frame, player.range?.[0] ?? 0), player.frame);
    first.addEventListener("click", markIn);
    last.addEventListener("click", markOut);
    player.addEventListener("range", () => this.#say());
    cause.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      form.requestSubmit();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const [from, to] = player.range ?? [player.frame, player.frame];
      document.activeElement.blur();
      onReject({ first: from, last: to, cause: cause.value });
    });
    key(["i", "o"], "Mark where a range of frames begins or ends", (it) =>
      it.key.toLowerCase() === "i" ? markIn() : markOut(),
    );
    key("x", "Reject the range: choose its cause, then Enter", () => cause.focus());
    key("Escape", "Drop the range", () => player.setRange(null));
  }

  enable(isOn) {
    this.form.hidden = !isOn;
    this.player.marksRanges = isOn;
    this.#say();
  }

  #mark(first, last) {
    if (!this.form.hidden) this.player.setRange([first, last]);
  }

  #say() {
    const { range } = this.player;
    const text = range ? `Frames ${range[0]}–${range[1]}` : "or drag along the strip";
    if ($("output", this.form).textContent !== text) $("output", this.form).textContent = text;
  }
}
