import { $, $$, onSubmit, post, reloadWith } from "./studio.js";

const dialog = $("#made");
const link = $("input", dialog);

function showLink({ path }) {
  link.value = location.origin + path;
  dialog.showModal();
  link.select();
}

$("#copy").addEventListener("click", (event) => {
  link.select();
  // The newer clipboard interface is withheld from pages that come by plain HTTP.
  if (document.execCommand("copy")) event.target.textContent = "Copied";
});
dialog.addEventListener("close", () => location.reload());
// The quiz is about making pairs, and would keep someone who only screens from their work.
const { role, qualified } = $("#invite").elements;
role.addEventListener("change", () => (qualified.checked = role.value !== "annotator"));
onSubmit($("#invite"), async (values) => showLink(await post("/api/invitations", values)));

for (const row of $$("tr[data-url]")) {
  const send = async (values) =>
    reloadWith(await post(row.dataset.url, { version: +row.dataset.version, ...values }));
  $("select", row)?.addEventListener("change", (event) => send({ role: event.target.value }));
  $("[data-reset]", row)?.addEventListener("click", async () =>
    showLink(await post(`${row.dataset.url}/reset`)),
  );
  for (const button of $$("[data-set]", row)) {
    button.addEventListener("click", () => send(JSON.parse(button.dataset.set)));
  }
}
