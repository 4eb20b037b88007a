// An administrator's changes on the page of rewards.
import { $, $$, data, onSubmit, post, reloadWith } from "./studio.js";

const entry = $("#entry");
const amount = $("[name=amount]", entry);
let subject = null;

function ask(kind, person) {
  const isPayout = kind === "payout";
  subject = { kind, user: person.id, seen_balance: person.balance };
  $("form", entry).reset();
  $(".refusal", entry)?.remove();
  $("h2", entry).textContent = isPayout
    ? `Pay out to ${person.name}`
    : `Adjust the balance of ${person.name}`;
  const help = isPayout ? "This records a payment that you made elsewhere." : "A minus takes the amount off.";
  $("small", entry).textContent = `The balance is ${person.balance.toLocaleString()} ${data.unit}. ${help}`;
  amount.value = isPayout ? person.balance : "";
  entry.showModal();
}

for (const row of $$("[data-person]")) {
  const person = JSON.parse(row.dataset.person);
  for (const button of $$("[data-enter]", row))
    button.addEventListener("click", () => ask(button.dataset.enter, person));
  $("[data-suspend]", row)?.addEventListener("click", async ({ target }) => {
    const suspended = JSON.parse(target.dataset.suspend);
    reloadWith(await post(`/api/users/${person.id}`, { version: person.version, suspended }));
  });
}
for (const button of $$("[data-reverse]")) {
  button.addEventListener("click", async () =>
    reloadWith(await post(`/api/events/${button.dataset.reverse}/undo`)),
  );
}
for (const button of $$("[data-close]"))
  button.addEventListener("click", () => button.closest("dialog").close());
$("#edit-terms")?.addEventListener("click", () => $("#terms").showModal());
onSubmit($("form", entry), async (values) =>
  reloadWith(await post("/api/rewards/entries", { ...subject, ...values })),
);
onSubmit($("#terms form"), async (terms) =>
  reloadWith(await post("/api/rewards/terms", { version: data.version, terms })),
);
