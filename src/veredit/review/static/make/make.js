// Starting a pair, and the buttons that change one from outside its bench.
import { $, $$, key, oneAtATime, post, reloadWith } from "../studio.js";

const start = oneAtATime(async () => location.assign((await post("/api/drafts")).path));
if ($("#start")) {
  $("#start").addEventListener("click", start);
  key("n", "Start a new pair", start);
}
for (const button of $$("[data-post]")) {
  button.addEventListener(
    "click",
    oneAtATime(async () => reloadWith(await post(button.dataset.post))),
  );
}
