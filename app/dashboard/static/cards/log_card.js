// The keeper's log, with who did what and what the fan runs achieved; and the entries that still go on.

import { mayOperate } from "../shared/api.js";
import { shortTime } from "../shared/clock.js";
import { button, card, empty, h, select } from "../shared/dom.js";
import { author, figure, pill } from "../shared/format.js";
import { openEnding, openLogForm, openWithdrawal } from "../forms/log_form.js";
import { choices, label, t } from "../shared/words.js";

/** `view` has `withdrawn`, which says whether the page holds those records too, `showWithdrawn` and `showMore`. */
export function logCard(id, page, view) {
  const nothing = t("Nothing is logged yet. Fan runs, moisture samples and fumigations make the advice safer.");
  const lines = page.items.map((record) => line(id, record));
  const box = h("input", { type: "checkbox", checked: view.withdrawn, onchange: () => view.showWithdrawn(box.checked) });
  const footer = h(
    "footer",
    h("label.tick", box, t("Show corrected and withdrawn entries")),
    page.next_offset && button(t("Show more"), view.showMore, "quiet"),
  );
  return card("log", t("Log"), mayOperate() && adder(id), page.total ? h("ul.list", lines) : empty(nothing), footer);
}

function adder(id) {
  const onchange = () => {
    openLogForm(id, { kind: list.value });
    list.value = "";
  };
  const list = select([["", t("Add an entry…")], ...choices("entry")], "", { onchange, ariaLabel: t("Add an entry…") });
  return list;
}

/** It stands under the advice, so that ending a run takes no search. */
export function goingOnCard(id, records) {
  const item = (record) =>
    h(
      "li",
      h("div", h("b", what(record)), " ", h("small.muted", `${when(record.entry)} · ${who(record)}`)),
      mayOperate() && endButton(id, record, "primary"),
    );
  return records.length && h("section.card.going-on", h("h2", t("Going on")), h("ul.list", records.map(item)));
}

function endButton(id, record, look) {
  return button(record.end_unconfirmed ? t("Confirm its end") : t("Log its end"), () => openEnding(id, record), look);
}

function line(id, record) {
  const { entry, result } = record;
  const isOpen = entry.start && !entry.end;
  const state = isOpen ? t("Not ended") : record.end_unconfirmed && t("End not confirmed");
  const tools = [
    state && endButton(id, record),
    button(t("Correct"), () => openLogForm(id, entry, record), "quiet"),
    button(t("Withdraw"), () => openWithdrawal(id, record), "quiet"),
  ];
  return h(
    record.withdrawn_at ? "li.withdrawn" : "li",
    h(
      "div",
      h("p", h("b", what(record)), " ", record.withdrawn_at ? pill("none", fate(record)) : state && pill("wait", state)),
      h("small.muted", `${when(entry)} · ${who(record)}`),
      result && !isOpen && outcome(result),
      entry.done && h("p.typed", entry.done),
      entry.note && h("p.typed", entry.note),
    ),
    mayOperate() && !record.withdrawn_at && h("div.tools", tools),
  );
}

export function what({ entry, place }) {
  const parts = [
    label("entry", entry.kind),
    entry.mode && label("mode", entry.mode),
    entry.slow_fans && t("Slow fans"),
    entry.setpoint_c != null && figure(entry.setpoint_c, "°C"),
    entry.finding && label("finding", entry.finding),
    place,
    entry.insects_per_kg != null && t("{count} insects per kg", { count: entry.insects_per_kg }),
    entry.moisture_pct && figure(entry.moisture_pct, "%"),
    entry.kind === "gas_test" && (entry.safe ? t("Safe to enter") : t("Not safe")),
  ];
  return parts.filter(Boolean).join(" · ");
}

function when({ time, start, end }) {
  return time ? shortTime(time) : `${shortTime(start)} – ${end ? shortTime(end) : "…"}`;
}

function who({ first_recorded_by, ended_by, corrected_by }) {
  const first = author(first_recorded_by);
  const parts = [
    ended_by ? t("started by {first}, ended by {last}", { first, last: author(ended_by) }) : first,
    corrected_by && t("corrected by {name}", { name: author(corrected_by) }),
  ];
  return parts.filter(Boolean).join(" · ");
}

function fate({ replaced_by_id, withdrawn_by, withdrawn_at }) {
  const values = { name: author(withdrawn_by), time: shortTime(withdrawn_at) };
  return replaced_by_id ? t("Replaced by {name} at {time}", values) : t("Withdrawn by {name} at {time}", values);
}

function outcome(result) {
  const own = [t("{count} h", { count: figure(result.hours) }), result.energy_kwh !== null && figure(result.energy_kwh, "kWh", 0)];
  const whole = achieved(result);
  const shared = result.operation_runs > 1 && whole;
  return [
    h("p", [...own, !shared && whole].filter(Boolean).join(" · ")),
    shared && h("p", t("All {count} runs of its operation: {result}", { count: result.operation_runs, result: whole })),
    h("small.muted", result.missing.map((reason) => reason.text).join(" ")),
  ];
}

/** An operation's drop, and its energy against the limit. */
export function achieved(result) {
  const limit = { limit: result.limit_kwh_per_tonne_c };
  const parts = [
    result.drop_c !== null && `${figure(result.before_c)} → ${figure(result.after_c, "°C")}`,
    result.kwh_per_tonne_c !== null && figure(result.kwh_per_tonne_c, "kWh/(t·°C)", 4),
    result.within_limit !== null &&
      (result.within_limit ? t("within the limit of {limit}", limit) : t("over the limit of {limit}", limit)),
  ];
  return parts.filter(Boolean).join(" · ");
}
