// One warehouse: the advice first, then the pictures, which are drawn as they come into view.

import { accuracyCard } from "../cards/accuracy_card.js";
import { adviceCard } from "../cards/advice_card.js";
import { alertsCard } from "../cards/alerts_card.js";
import { get, mayOperate, warehousePath } from "../shared/api.js";
import { button, card, empty, fill, h } from "../shared/dom.js";
import { failure } from "../shared/explain.js";
import { openFactsForm } from "../forms/facts_form.js";
import { fanPlanCard } from "../cards/fan_plan_card.js";
import { fieldSection, openingPicture } from "../charts/field_section.js";
import { aboutHouse, figure, sensorPlace, standing } from "../shared/format.js";
import { historyCard } from "../charts/history_card.js";
import { goingOnCard, logCard } from "../cards/log_card.js";
import { EQUIPMENT, openEnding, openLogForm } from "../forms/log_form.js";
import { isPlaced, placesOf } from "../charts/layer_map.js";
import { dropCharts, rebuildCharts } from "../charts/plot.js";
import { openReportForm } from "../forms/report_form.js";
import { runNowButton } from "../forms/run_now.js";
import { uploadButton } from "../forms/upload_form.js";
import { whatIfCard } from "../cards/what_if_card.js";
import { label, t } from "../shared/words.js";

const LOG_SHOWN = 8;
const INSPECTIONS_READ = 30;
const FITTED_IF = { recirculation: "recirculation_m3_h", air_conditioning: "air_conditioning_kw", chilling: "chilling_m3_h" };

export function warehousePage(id) {
  const [title, fanRun, tools, goingOn] = [h("div"), h("div"), h("div.tools.actions"), h("div.stack")];
  const [top, planAndAlerts, pictures, records] = [h("div.stack"), h("div.pair"), h("div.stack"), h("div.pair")];
  const back = h("a.back", { href: "#/" }, `‹ ${t("All warehouses")}`);
  const shown = { title: "", tools: "", goingOn: "", advice: "", whatIf: "", pictures: "", records: "" };
  const read = (rest, query) => get(warehousePath(id, rest), query);
  const logQuery = { limit: LOG_SHOWN, withdrawn: false };
  let [recorded, facts, advice, history, open, inspections] = [null, null, null, null, [], []];
  const chosen = {}; // the day, scan and sensor that the reader has picked
  let [days, picturesAsked] = [null, 0];

  const [whatIf, runNow] = [whatIfCard(id), mayOperate() && runNowButton()];
  const heading = h("div.heading", back, fanRun, title);
  const element = h("div.page.warehouse", heading, top, goingOn, tools, planAndAlerts, whatIf.element, pictures, records);
  const logButton = (text, entry) => button(text, () => openLogForm(id, entry()));

  /** The one button above the advice. While fans run it ends that run; the log's list can still add another. */
  function fanRunButton(run) {
    if (run) return button(t("End the fan run"), () => openEnding(id, run));
    return logButton(t("Log a fan run"), () => ({
      kind: "fan_run",
      mode: advice?.mode === "none" ? null : advice?.mode,
      slow_fans: advice?.fans === "slow",
    }));
  }

  function operatorButtons(equipment) {
    return [
      equipment && logButton(t("Log equipment"), () => ({ kind: equipment })),
      logButton(t("Log moisture"), () => ({ kind: "moisture" })),
      logButton(t("Log a fumigation or handling"), () => ({ kind: "fumigation" })),
      logButton(t("Log a gas test"), () => ({ kind: "gas_test" })),
      button(t("Edit warehouse"), () => openFactsForm(id, recorded)),
      runNow,
    ];
  }

  function showTitle() {
    const [about, hottest] = [aboutLine(id, facts, days), days?.hottest && hottestLine(days)];
    if (!changed("title", [facts.name, about, hottest])) return;
    const link = hottest && button(hottest, () => history?.showSensor(days.hottest.place), "link");
    fill(title, h("h1", facts.name || id), h("p.muted", about), link);
  }

  function showTools() {
    const run = open.find(({ entry }) => entry.kind === "fan_run");
    const equipment = EQUIPMENT.find((kind) => facts[FITTED_IF[kind]]);
    if (!changed("tools", [run, equipment])) return;
    const report = button(t("Daily report"), () => openReportForm(id), "primary");
    const cards = h("a.button", { href: `#/records/${encodeURIComponent(id)}` }, t("Record cards"));
    fill(fanRun, mayOperate() && fanRunButton(run));
    fill(tools, mayOperate() && operatorButtons(equipment), cards, report);
  }

  /** A part is built anew only if its inputs changed, so that a refresh leaves what the keeper has opened. */
  function changed(part, inputs) {
    const before = shown[part];
    shown[part] = JSON.stringify(inputs);
    return shown[part] !== before;
  }

  async function load() {
    const [house, given, going, looks] = await Promise.all([
      read(),
      read("advice/history", { limit: 1 }),
      read("log", { going_on: true }),
      read("log", { kind: "inspection", limit: INSPECTIONS_READ }),
    ]);
    advice = given.total ? await read("advice") : null;
    [recorded, facts, open, inspections] = [house, house.facts, going.items, looks.items];
    document.title = `${facts.name || id} · Granair`;
    showTitle();
    showTools();
    if (changed("goingOn", open)) fill(goingOn, goingOnCard(id, open));
    show();
    loadPictures().then(loadRecords);
  }

  function show() {
    advice &&= withoutLapsed(advice);
    if (changed("advice", [advice, inspections])) {
      fill(top, advice ? adviceCard(id, advice) : notAdvised());
      fill(planAndAlerts, advice && [fanPlanCard(advice.fan_plan), alertsCard(id, advice.alerts, inspections)]);
    }
    if (changed("whatIf", [facts, advice?.summary.last_scan, advice?.gas_warning, advice?.action])) whatIf.forget();
    whatIf.offerSlowFans(Boolean(facts?.slow_fan_airflow_m3_h));
    whatIf.element.hidden = !advice?.pile;
  }

  /** Asked at every refresh, since a corrected scan or a changed layout need not change the advice. */
  async function loadPictures() {
    const turn = ++picturesAsked;
    const { summary, alerts } = advice ?? {};
    try {
      const fresh = summary?.last_scan ? await read("fields/days") : null;
      const inputs = JSON.stringify([fresh, summary?.forecast]);
      if (inputs === shown.pictures) return;
      const opening = fresh && (await openingPicture(id, fresh, chosen));
      if (turn !== picturesAsked) return;
      [days, shown.pictures] = [fresh, inputs];
      showTitle();
      rebuildCharts(pictures, () => {
        history = days && historyCard(id, days, chosen, alerts, () => section.markChosen());
        const section = days && fieldSection(id, days, opening, chosen, summary.forecast, history.showSensor);
        return days && [section.element, history.element];
      });
    } catch (error) {
      if (turn !== picturesAsked) return;
      [days, shown.pictures] = [null, ""];
      showTitle();
      rebuildCharts(pictures, () => card("fields", t("Temperature field"), null, failure(error, loadPictures)));
    }
  }

  async function loadRecords() {
    try {
      const [log, accuracy] = await Promise.all([read("log", logQuery), read("accuracy")]);
      const isFirst = !shown.records;
      if (!changed("records", [log, accuracy, logQuery])) return;
      const ask = (query) => Object.assign(logQuery, query) && loadRecords();
      const view = {
        withdrawn: logQuery.withdrawn,
        showWithdrawn: (withdrawn) => ask({ withdrawn }),
        showMore: () => ask({ limit: Math.min(logQuery.limit * 4, 1000) }),
      };
      dropCharts(records);
      fill(records, logCard(id, log, view), accuracyCard(accuracy));
      if (!isFirst) history?.redraw(); // it marks the logged periods
    } catch (error) {
      shown.records = "";
      fill(records, card("log", t("Log"), null, failure(error, loadRecords)));
    }
  }

  return { element, load, show };
}

function aboutLine(id, facts, days) {
  const storage = facts.storage_class && label("storage_class", facts.storage_class);
  return aboutHouse(id, facts, storage, days && sensorCount(days));
}

/** Only a full box is described by its grid. */
function sensorCount(days) {
  const [{ fitted }, sensors] = [days, placesOf(days).length];
  const grid = [fitted.length, fitted[0].length, fitted[0][0].length];
  if (!isPlaced(days) && fitted.flat(2).length === sensors) return t("{grid} sensors", { grid: grid.join("×") });
  const cables = fitted.flat().filter((cable) => cable.includes(true)).length;
  if (cables === 1) return t("{sensors} sensors on one cable", { sensors });
  return t("{sensors} sensors on {cables} cables", { sensors, cables });
}

function hottestLine(days) {
  const { place, temperature_c } = days.hottest;
  const { cable } = placesOf(days).find((sensor) => `${sensor.place}` === `${place}`);
  return t("Hottest sensor: {value} · {place}", { value: figure(temperature_c, "°C"), place: sensorPlace(place, cable) });
}

function withoutLapsed(advice) {
  const summary = standing(advice.summary);
  if (summary === advice.summary) return advice;
  const reasons = [summary.gas_warning, summary.lapsed].filter(Boolean);
  return { ...advice, summary, reasons, mode: "none", valid_until: null, modes: [], unchecked: [], fan_plan: null };
}

function notAdvised() {
  const text = t("There is no advice yet. It follows within a minute of the first readings.");
  return h("div.card", empty(text, mayOperate() && uploadButton()));
}
