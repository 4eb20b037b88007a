// Signing in and out, joining, and one's own account.
import { $, onSubmit, post, reloadWith } from "./studio.js";

/** Where the user wanted to go, unless that is another site. */
function onward() {
  const wanted = URL.parse(new URLSearchParams(location.search).get("then") ?? "/", location.origin);
  return wanted?.origin === location.origin ? wanted.href : "/";
}

const form = $("form[data-send]");
onSubmit(form, async (values) => {
  await post(form.dataset.send, values);
  if (location.pathname === "/account") reloadWith({ summary: "saved" });
  else location.replace(onward());
});

$("#sign-out")?.addEventListener("click", async () => {
  await post("/api/sign-out");
  location.assign("/sign-in");
});
