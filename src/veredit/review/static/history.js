import { $$, post, reloadWith } from "./studio.js";

for (const button of $$("[data-undo]")) {
  button.addEventListener("click", async () =>
    reloadWith(await post(`/api/events/${button.dataset.undo}/undo`)),
  );
}
