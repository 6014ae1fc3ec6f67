// What to do now and why, with the figures that it rests on.

import { mayOperate } from "../shared/api.js";
import { shortTime, today, wallTime } from "../shared/clock.js";
import { button, h, sentences } from "../shared/dom.js";
import { actionText, figure, pill, tone, trend } from "../shared/format.js";
import { nextRun } from "./fan_plan_card.js";
import { openLogForm } from "../forms/log_form.js";
import { equipmentAdvice, sealingOffer, storageLife, summerFigures } from "./summer_parts.js";
import { uploadButton } from "../forms/upload_form.js";
import { label, t } from "../shared/words.js";

const READINGS_LACKING = ["no_grain_readings", "stale_grain", "no_air_readings", "stale_air"];

export function adviceCard(id, advice) {
  const [why, ...others] = advice.reasons;
  const gas = advice.summary.gas_warning;
  const more = others.filter(({ text }) => text !== gas?.text);
  const aside = (look, title, reasons) => reasons.length && h(`div.aside.${look}`, h("h3", title), sentences(reasons));
  const outdated = t("This advice is out of date. Update it, or tell your administrator.");
  const until = advice.valid_until && ` · ${t("valid until {time}", { time: shortTime(advice.valid_until) })}`;
  const verdict = h(
    "div.verdict",
    h("p.eyebrow", t("Advice of {time}", { time: shortTime(advice.time) }), until),
    h("h2", actionText(advice.summary)),
    h("p.why", why.text),
    gas && gas.text !== why.text && h("p.why.gas.sealed", gas.text),
    nextRun(advice),
    equipmentAdvice(id, advice),
    more.length && sentences(more),
    advice.outdated && h("div.aside.check", h("h3", outdated)),
    advice.reasons.some(({ code }) => READINGS_LACKING.includes(code)) && askForReadings(),
    advice.run?.unlogged_entry && mayOperate() && offerEntry(id, advice.run.unlogged_entry),
    aside("check", t("Check first"), advice.unchecked),
    aside("helps", t("What helps"), advice.remedies),
    sealingOffer(id, advice),
  );
  const details = h(
    "div.more",
    advice.modes.length && modes(advice.modes),
    storageLife(advice),
    advice.missing.length && unknowns(advice.missing),
  );
  return h(`section.card.advice.${tone(advice.summary)}`, verdict, figures(advice), details);
}

function askForReadings() {
  const text = t("Take new readings. If they do not arrive here, check the collector and its link, or upload them.");
  return h("div.aside", h("p", text), mayOperate() && uploadButton());
}

function offerEntry(id, entry) {
  return h(
    "div",
    button(t("Log the run that the scans show"), () => openLogForm(id, entry)),
  );
}

function figures(advice) {
  const { summary, air_c, air_rh_pct, pile } = advice;
  const at = (moment) => (moment ? shortTime(moment) : "");
  const entries = [
    [t("Grain mean"), figure(summary.mean_c, "°C")],
    [t("Hottest point"), figure(summary.hottest_c, "°C")],
    [t("7-day change"), trend(summary.trend_c_per_week)],
    [
      t("Outside air"),
      figure(air_c, "°C"),
      air_rh_pct === null ? at(summary.last_air) : `${figure(air_rh_pct, "%", 0)} RH`,
    ],
    [t("Last scan"), ...scanTime(summary.last_scan)],
    [t("Valid readings"), figure(summary.good_share && Math.floor(summary.good_share * 1000) / 10, "%")],
    ...(pile?.estimated_moisture_pct ? [[t("Moisture, estimated"), figure(pile.estimated_moisture_pct, "%")]] : []),
    ...summerFigures(advice),
  ];
  return h(
    "dl.figures",
    entries.map(([name, value, note]) =>
      h("div", h("dt", name), h(value.length > 9 ? "dd.long" : "dd", value, note && h("small", note))),
    ),
  );
}

/** What matters most comes first: the hour of today's scan, but the day of an older one. */
function scanTime(moment) {
  if (!moment) return ["–"];
  const [day, hour] = shortTime(moment).split(" ");
  return wallTime(moment).startsWith(today()) ? [hour, day] : [day, hour];
}

function modes(verdicts) {
  const line = ({ mode, needed, allowed, need, reasons }) =>
    h(
      "li",
      h("b", label("mode", mode)),
      h("div", pill(needed ? "wait" : "none", needed ? t("Needed") : t("Not needed")), h("p", need.text)),
      h("div", pill(allowed ? "go" : "none", allowed ? t("Allowed") : t("Not allowed")), sentences(reasons)),
    );
  const shown = verdicts.filter(({ usable, needed }) => usable || needed);
  const others = verdicts.filter((each) => !shown.includes(each)).map(({ mode }) => label("mode", mode));
  return h(
    "details",
    h("summary", t("Every ventilation mode: needed, allowed, and why")),
    h("ul.modes", shown.map(line)),
    others.length && h("p.note", t("Not for this house: {modes}", { modes: others.join(" · ") })),
  );
}

function unknowns(missing) {
  const summary = h("summary", t("What would sharpen the advice ({count})", { count: missing.length }));
  const how = mayOperate() && h("p.note", t("Add facts with “Edit warehouse”, and samples with “Log moisture”."));
  return h("details", summary, sentences(missing), how);
}
