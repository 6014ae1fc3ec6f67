// Adding, correcting, ending and withdrawing entries of the keeper's log.

import { call, get, warehousePath } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { field, openForm } from "../shared/dialog.js";
import { toast } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { choices, label, limitsOf, t } from "../shared/words.js";

export const EQUIPMENT = ["recirculation", "air_conditioning", "chilling"];
const CLOSURES = ["fumigation", "controlled_atmosphere", "loading", "unloading"]; // these may be logged ahead

function number(entry, name, text, more) {
  return field(name, text, { kind: "number", value: entry[name], limits: limitsOf(name), ...more });
}

function moment(entry, name, text) {
  const past = !CLOSURES.includes(entry.kind);
  return field(name, text, { kind: "time", value: entry[name] ?? now(), required: true, past });
}

function fieldsOf(entry, cables) {
  if (entry.kind === "moisture") {
    return [moment(entry, "time", t("Sampled at")), number(entry, "moisture_pct", t("Moisture, %"), { required: true })];
  }
  if (entry.kind === "gas_test") {
    const results = [
      ["", t("Not set")],
      ["true", t("Safe to enter")],
      ["false", t("Not safe")],
    ];
    const result = field("safe", t("Result"), { value: entry.safe, options: results, required: true });
    return [moment(entry, "time", t("Tested at")), result];
  }
  return entry.kind === "inspection" ? inspectionFields(entry, cables) : periodFields(entry);
}

function inspectionFields(entry, cables) {
  const findings = [["", t("Not set")], ...choices("finding")];
  const nameOf = ({ row, column, name }) => name ?? t("Row {row}, column {column}", { row, column });
  const places = [["", t("The whole house")], ...cables.map((cable) => [`${cable.row} ${cable.column}`, nameOf(cable)])];
  const cable = cables.some(({ name }) => name)
    ? [field("cable", t("Cable"), { value: entry.row ? `${entry.row} ${entry.column}` : null, options: places })]
    : [number(entry, "row", t("Row"), { hint: t("Empty: the whole house.") }), number(entry, "column", t("Column"))];
  return [
    moment(entry, "time", t("Inspected at")),
    field("finding", t("Finding"), { value: entry.finding, options: findings, required: true }),
    ...cable,
    number(entry, "layer", t("Layer"), { hint: t("1 is the top.") }),
    number(entry, "insects_per_kg", t("Insects per kg")),
    number(entry, "moisture_pct", t("Moisture at that place, %")),
    field("done", t("What was done"), { value: entry.done, wide: true }),
  ];
}

function periodFields(entry) {
  const period = [
    moment(entry, "start", t("Start")),
    field("end", t("End"), { kind: "time", value: entry.end, hint: t("Leave it empty while it goes on.") }),
  ];
  const kindOf = (kinds) => {
    const options = kinds.map((kind) => [kind, label("entry", kind)]);
    return field("kind", t("Kind"), { value: entry.kind, options, wide: true });
  };
  const energy = number(entry, "energy_kwh", t("Metered energy, kWh"));
  if (CLOSURES.includes(entry.kind)) return [kindOf(CLOSURES), ...period];
  if (EQUIPMENT.includes(entry.kind)) {
    const hint = t("Of the headspace; a chiller's is of its air.");
    return [kindOf(EQUIPMENT), ...period, number(entry, "setpoint_c", t("Set to, °C"), { hint }), energy];
  }
  if (entry.kind !== "fan_run") return period;
  const sets = [
    ["false", t("Main fans")],
    ["true", t("Slow fans")],
  ];
  const modes = [["", t("Not set")], ...choices("mode").filter(([mode]) => mode !== "none")];
  return [
    ...period,
    field("mode", t("Mode"), { value: entry.mode, options: modes }),
    field("slow_fans", t("Fans"), { value: entry.slow_fans ?? false, options: sets }),
    energy,
  ];
}

function check({ start, end, row, column }) {
  return {
    end: start && end && new Date(end) < new Date(start) && t("The end lies before the start."),
    row: column && row === null && t("Fill this in."),
    column: row && column === null && t("Fill this in."),
  };
}

function doubts({ finding, insects_per_kg }) {
  if (finding === "nothing_found" && insects_per_kg > 0) return [t("Insects are counted, yet nothing was found.")];
  return finding === "insects" && insects_per_kg === 0 ? [t("Insects were found, yet none are counted.")] : [];
}

function bodyOf(entry, { cable, ...values }) {
  const body = { kind: entry.kind, ...values, note: values.note ?? "" };
  if (entry.kind === "inspection") body.done ??= "";
  if (cable !== undefined) [body.row, body.column] = cable?.split(" ").map(Number) ?? [null, null];
  return body;
}

function titleOf({ kind }) {
  if (CLOSURES.includes(kind)) return t("Sealing or handling");
  return EQUIPMENT.includes(kind) ? t("Summer equipment") : label("entry", kind);
}

/** With a `record` it corrects that one. */
export async function openLogForm(id, entry, record) {
  let cables = [];
  try {
    if (entry.kind === "inspection") cables = (await get(warehousePath(id, "layout"))).drawing.cables;
  } catch (error) {
    return toast(explain(error).text);
  }
  openForm({
    title: titleOf(entry),
    intro: t("Times are depot time."),
    fields: [...fieldsOf(entry, cables), field("note", t("Note"), { value: entry.note, wide: true })],
    check,
    doubts,
    async submit(values) {
      const body = bodyOf(entry, values);
      if (!record) return add(id, body);
      // Sent unchanged, a planned end would count as confirmed.
      if (Object.keys(body).every((name) => body[name] === record.entry[name])) return t("Nothing was changed.");
      await call("PUT", warehousePath(id, `log/${record.id}`), { body });
      return t("Saved. The advice follows within a minute.");
    },
  });
}

/** Ends a period that goes on, or confirms a sealing's planned end. */
export function openEnding(id, record) {
  if (record.end_unconfirmed) openEndConfirmation(id, record);
  else openLogForm(id, { ...record.entry, end: now() }, record);
}

/** If one of its kind is still open, the keeper may end that one where this one starts. */
async function add(id, body, query) {
  try {
    await call("POST", warehousePath(id, "log"), { body, query });
    return t("Saved. The advice follows within a minute.");
  } catch (error) {
    if (error.code !== "earlier_period_open") throw error;
    const question = t("An earlier entry of this kind has not been ended. End it at the start of this one?");
    if (confirm(question)) return add(id, body, { end_open: true });
    throw error;
  }
}

function openEndConfirmation(id, { id: recordId, entry }) {
  const end = new Date(entry.end) < now() ? entry.end : now();
  openForm({
    title: `${t("Confirm its end")} · ${label("entry", entry.kind)}`,
    intro: t("The house counts as sealed until you confirm that the sealing is really over."),
    fields: [field("end", t("End"), { kind: "time", value: end, required: true })],
    async submit(values) {
      await call("PUT", warehousePath(id, `log/${recordId}`), { body: { ...entry, ...values } });
      return t("Saved. The advice follows within a minute.");
    },
  });
}

export function openWithdrawal(id, record) {
  openForm({
    title: `${t("Withdraw")} · ${label("entry", record.entry.kind)}`,
    intro: t("Withdraw an entry only if it was made by mistake. It no longer counts, but stays on record."),
    action: t("Withdraw"),
    async submit() {
      await call("DELETE", warehousePath(id, `log/${record.id}`));
      return t("Saved. The advice follows within a minute.");
    },
  });
}
