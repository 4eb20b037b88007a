// What happens on every page, and all that the pages' own scripts share.
import { key, showKeys } from "./studio/keys.js";
import { confirmed, toast, undoLast } from "./studio/messages.js";
import { $, $$, el, localTime, sentence } from "./studio/page.js";
import { Refusal } from "./studio/server.js";

export * from "./studio/keys.js";
export * from "./studio/messages.js";
export * from "./studio/page.js";
export * from "./studio/server.js";

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  const signIn = el("a", { class: "button small", href: "/sign-in", target: "_blank" }, "Sign in");
  const { message, status } = event.reason;
  toast(message, { tone: "bad", action: status === 401 && signIn, stays: status !== 422 });
});

// The second half of a double click would land on the next item, or on the button that has taken its place.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest(".bench button:not(.segments *, #viewer *, #easel *)"))
      return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

for (const time of $$("time[datetime]")) time.textContent = localTime(time.dateTime);
$("[data-keys]")?.addEventListener("click", showKeys);
key("?", "Show these keys", showKeys);
key("u", "Undo your last change", undoLast);

const carried = JSON.parse(sessionStorage.getItem("reply"));
sessionStorage.removeItem("reply");
if (carried?.event) confirmed(carried);
else if (carried?.summary) toast(sentence(carried.summary));
