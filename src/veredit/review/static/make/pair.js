// A pair as it was submitted.
import "./make.js";
import { verdictParts } from "./verdict.js";
import { $, data } from "../studio.js";
import { Viewer } from "../viewer/viewer.js";

if (data.pair) {
  const viewer = new Viewer($("#viewer"), { keys: true });
  $("#verdict").append(...verdictParts({ ...data.pair, status: data.pair.verdict }, viewer));
  viewer.show(data.pair.media);
}
