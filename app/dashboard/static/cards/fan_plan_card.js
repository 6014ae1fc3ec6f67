// When to run the fans over the coming days.

import { shortTime, wallTime } from "../shared/clock.js";
import { card, empty, h, sentences } from "../shared/dom.js";
import { figure, foldedList, pill } from "../shared/format.js";
import { label, t } from "../shared/words.js";

const HOUR_MS = 3_600_000;
const WINDOWS_SHOWN = 3;

export function fanPlanCard(plan) {
  if (!plan) return card("plan", t("Fan plan"), null, empty(t("There is no plan while the fans may not run.")));
  const windows = plan.windows.length && [strip(plan), foldedList(plan.windows.map(line), WINDOWS_SHOWN)];
  return card(
    "plan",
    t("Fan plan"),
    null,
    windows,
    (plan.fan_hours || plan.whenever_allowed?.fan_hours) && comparison(plan),
    h("div.note", sentences([...plan.reasons, ...plan.unchecked, ...(windows ? plan.missing : [])])),
    windows && h("p.note", t("These hours are expectations. When they come, the advice on the measured air decides.")),
    plan.season && season(plan.season),
  );
}

/** The plan in one line, for the advice card. Only hours that the advice has released read as a time to run. */
export function nextRun({ fan_plan: plan, mode }) {
  const [window] = plan?.windows ?? [];
  if (!window) return mode === "none" && h("p.next-run", t("No fan run is planned."));
  const values = { mode: label("mode", window.mode), start: shortTime(window.start), end: shortTime(window.end) };
  const text =
    window.mode === mode && new Date(window.start) <= new Date(plan.time)
      ? t("Planned until {end}, while the go-ahead is renewed.", values)
      : t("Next planned run: {start} – {end} ({mode}). Wait for its go-ahead.", values);
  return h("p.next-run", text);
}

function comparison(plan) {
  const row = (name, totals) =>
    h(
      "tr",
      h("th", name),
      [
        figure(totals.fan_hours, "h", 0),
        figure(totals.cooling_c, "°C"),
        figure(totals.energy_kwh, "kWh", 0),
        figure(totals.water_loss_t, "t"),
        figure(totals.cost, plan.currency, 0),
      ].map((text) => h("td", text)),
    );
  const heads = ["", t("Fan hours"), t("Cooling"), t("Energy"), t("Water lost"), t("Cost")];
  const table = h(
    "table",
    h(
      "tr",
      heads.map((text) => h("th", text)),
    ),
    row(t("This plan"), plan),
    plan.whenever_allowed && row(t("Whenever allowed"), plan.whenever_allowed),
  );
  return h("div.comparison", table);
}

function season({ stages, expected_end, lowest_c, seal_on }) {
  const stage = ({ target_c, by, set_by_keeper, expected_c }) => {
    const values = { target: figure(target_c, "°C"), day: by, expected: figure(expected_c, "°C") };
    return set_by_keeper ? t("To {target} by {day}, as you set; {expected} is expected.", values) : t("To {target} by {day}.", values);
  };
  const lowest = figure(lowest_c, "°C");
  const lines = [
    ...stages.map(stage),
    expected_end
      ? t("Cooling should end by {day}, at about {lowest}.", { day: expected_end, lowest })
      : t("No more cooling is expected this winter."),
    t("Seal the house from {day}.", { day: seal_on }),
  ];
  return h(
    "div.season",
    h("h3", t("The season")),
    sentences(lines.map((text) => ({ text }))),
    h("p.note", t("These dates follow the climate, and may be weeks off. Set your own stages with “Edit warehouse”.")),
  );
}

function effort({ hours, cooling_c, energy_kwh }) {
  const parts = [
    t("{count} h", { count: figure(hours, "", 0) }),
    cooling_c && t("{drop} cooler", { drop: figure(cooling_c, "°C") }),
    energy_kwh !== null && figure(energy_kwh, "kWh", 0),
  ];
  return parts.filter(Boolean).join(" · ");
}

function line(window) {
  const air = t("air {temperature}, {humidity}", {
    temperature: figure(window.air_c, "°C"),
    humidity: figure(window.air_rh_pct, "%", 0),
  });
  return h(
    "li",
    h(
      "div",
      h("b", `${shortTime(window.start)} – ${shortTime(window.end)}`),
      h("p.muted", `${effort(window)} · ${air}`),
    ),
    pill("go", label("mode", window.mode) + (window.fans === "slow" ? ` · ${t("Slow fans")}` : "")),
  );
}

/** The hours ahead from left to right, with the windows filled and a mark at each midnight. */
function strip(plan) {
  const first = Math.floor(Date.parse(plan.time) / HOUR_MS) * HOUR_MS;
  const share = (moment) => (100 * (new Date(moment) - first)) / (plan.hours_ahead * HOUR_MS);
  const placed = (element, start, end) => {
    Object.assign(element.style, { left: `${share(start)}%`, right: end ? `${100 - share(end)}%` : "" });
    return element;
  };
  const hours = Array.from({ length: plan.hours_ahead }, (_, hour) => first + hour * HOUR_MS);
  const midnights = hours.filter((moment) => wallTime(moment).slice(11, 13) === "00");
  return h(
    "div.strip",
    { ariaHidden: true },
    plan.windows.map((window) => placed(h("i"), window.start, window.end)),
    midnights.map((moment) => placed(h("span", share(moment) < 89 && wallTime(moment).slice(5, 10)), moment)),
  );
}
