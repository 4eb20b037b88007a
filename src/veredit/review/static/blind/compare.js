import { startTrials } from "./trials.js";
import { $$, key } from "../studio.js";

key(["ArrowLeft", "a"], "The left is better", () => send({ choice: "left" }));
key(["ArrowRight", "d"], "The right is better", () => send({ choice: "right" }));
key("e", "They are equally good", () => send({ choice: "tie" }));
key("b", "Both are bad", () => send({ choice: "bad" }));
const send = startTrials("compare", ["Left", "Right"], "choice");
for (const button of $$("#answers button"))
  button.addEventListener("click", () => send({ choice: button.value }));
