// Shows the charts that the server has, and has newer ones drawn if the data has changed since.
import { $, data, el, get, post, watch } from "./studio.js";

const address = `/api/figures/${data.scope}`;

async function show() {
  const drawn = await get(address);
  $("#figures").innerHTML = drawn.html; // the server's templates have escaped it
  return drawn;
}

if ((await show()).is_stale) {
  $("#drawing").hidden = false;
  const job = await watch(await post(address));
  await show();
  $("#drawing").hidden = true;
  if (job.state !== "done") {
    $("#figures").prepend(el("p", { class: "notice bad" }, `The charts are out of date. ${job.message}`));
  }
}
