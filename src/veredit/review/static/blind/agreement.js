import { $, data, onSubmit, post, reloadWith } from "../studio.js";

onSubmit($("#plan"), async (values) => {
  const quota = (kind) => ({ raters: values[`${kind}-raters`], repeat_percent: values[`${kind}-repeat`] });
  const plan = { compare: quota("compare"), rate: quota("rate") };
  reloadWith(await post("/api/blind/plan", { version: data.version, plan }));
});
