// Uploading a file of readings.

import { shortTime } from "../shared/clock.js";
import { field, openForm } from "../shared/dialog.js";
import { button, h } from "../shared/dom.js";
import { choices, label, t } from "../shared/words.js";
import { UploadRun } from "./upload_run.js";

const LISTS = ["column", "ignore", "fault_value"];

export function uploadButton() {
  return button(t("Upload a file"), openUploadForm);
}

function openUploadForm() {
  const progress = h("div.wide.upload-progress", { role: "status" });
  const rare = rareOptions();
  for (const each of rare) each.element.hidden = true;
  const more = h("div.wide", button(t("More options"), () => reveal(() => true)));
  let run;

  function reveal(isWanted) {
    for (const each of rare) if (isWanted(each.name)) each.element.hidden = false;
    more.hidden = rare.every((each) => !each.element.hidden);
  }

  openForm({
    title: t("Upload a file"),
    intro: t("Grain or air readings as CSV, Excel or JSON. Uploading a file twice does no harm."),
    action: t("Upload"),
    fields: [
      field("file", t("File"), { kind: "file", required: true, wide: true }),
      ...usualOptions(),
      ...rare,
      { element: more, fields: [] },
      { element: progress, fields: [] },
    ],
    cancel: () => run?.cancel(),
    async submit({ file, ...options }) {
      run = new UploadRun(progress);
      try {
        const report = await run.send(file, queryOf({ ...options, name: file.name }));
        return report ? receipt(report, run.cancelling) : t("The upload was cancelled. Nothing was stored.");
      } catch (error) {
        const named = error.options ?? [];
        // Where the air is in tenths, the rain often is too, and no check can tell.
        reveal((name) => named.includes(name) || (name === "rain_scale" && named.includes("air_scale")));
        throw error;
      }
    },
  });
}

function option(name, settings) {
  return field(name, label("option", name), settings);
}

function choice(name) {
  return option(name, { options: [["", t("As the file shows")], ...choices(name)] });
}

function usualOptions() {
  return [
    option("warehouse", { hint: t("Only if the file does not name it.") }),
    option("grid", { hint: t("Only if the file gives no positions.") }),
    option("layers_from", { options: choices("layers_from"), value: "top" }),
    ...["date_order", "grain_unit", "air_unit"].map(choice),
  ];
}

/** Few files need these, so each stays out of the way until a refusal names it. */
function rareOptions() {
  const several = (example) => t("Such as {example}. Put a semicolon between several.", { example });
  const one = (example) => t("Such as {example}", { example });
  return [
    ...["grain_scale", "air_scale", "humidity_scale", "byte_order", "period"].map(choice),
    option("rain_scale", { hint: one("0.1") }),
    option("index_base", { hint: t("0 or 1; or one each for row, column and layer, such as 0,0,1") }),
    option("column", { hint: several("warehouse=heap_id"), wide: true }),
    option("ignore", { hint: several("id") }),
    option("cable_lengths", { hint: one("5,3,3") }),
    option("point_order", { hint: one("temperature,ring,cable,sensor") }),
    option("fault_value", { hint: several("-99") }),
    option("zone", { hint: one("Asia/Urumqi") }),
  ];
}

function queryOf(options) {
  const values = (name, text) => (LISTS.includes(name) ? text.split(/[;；]/) : [text]);
  const pairs = Object.entries(options).flatMap(([name, text]) => values(name, text ?? "").map((v) => [name, v.trim()]));
  return new URLSearchParams(pairs.filter(([, value]) => value));
}

function receipt({ warehouses, notes }, wasCancelled) {
  const counts = (saved) => t("{new} new, {corrected} corrected, {unchanged} already known", saved);
  const taken = warehouses.map((each) =>
    h(
      "li",
      h("b", each.warehouse),
      each.first && h("p.muted", `${shortTime(each.first)} – ${shortTime(each.last)}`),
      h("p", t("Scans: {counts}", { counts: counts(each.scans) })),
      h("p", t("Air readings: {counts}", { counts: counts(each.air) })),
      each.log_changes && h("p", t("Log entries changed: {count}", { count: each.log_changes })),
    ),
  );
  const remarks = notes.length && [h("h3", t("Left out or assumed")), notes.map((note) => h("p", note))];
  const late = wasCancelled && h("p.problem", { role: "alert" }, t("It was not cancelled in time: the file was stored."));
  return h("div.receipt", late, h("p", t("Saved. The advice follows within a minute.")), h("ul.list", taken), remarks);
}
