// The pictures of the pile, and the slider that moves them all from the past to the end of the forecast.

import { get, warehousePath } from "../shared/api.js";
import { wallTime } from "../shared/clock.js";
import { button, fill, h, select, toast } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { figure, foldedList, pill, sensorPlace } from "../shared/format.js";
import { demandCard, temperatureCard, varianceCard } from "./layer_cards.js";
import { isPlaced, sensorsOf } from "./layer_map.js";
import { layoutButton } from "../forms/layout_form.js";
import { blockDemandCard, blockVarianceCard, planCard } from "./placed_cards.js";
import { priorityCard } from "./priority_card.js";
import { sensorCloudCard } from "./sensor_cloud.js";
import { label, t } from "../shared/words.js";

const DOUBTS_SHOWN = 3;

const fullTime = (moment) => wallTime(moment).replace("T", " ");

/** What to ask the API for. A reader who has chosen nothing, or a day that is gone, follows the newest scan. */
function queryOf(days, { day, scan }) {
  if (!days.days.includes(day)) return { scan: days.last_scan };
  return scan ? { scan } : { day };
}

/** The picture to open on. A chosen scan may have been taken back since. */
export async function openingPicture(id, days, chosen) {
  const query = queryOf(days, chosen);
  try {
    return { query, fields: await get(warehousePath(id, "fields"), query) };
  } catch (error) {
    if (error.status !== 404 || !chosen.scan) throw error;
    chosen.scan = null;
    return openingPicture(id, days, chosen);
  }
}

/** `chosen` is what the reader has picked, and outlives the section when new readings have it built anew. */
export function fieldSection(id, days, opening, chosen, forecastStatus, showSensor) {
  const view = { days, chosen, fields: opening.fields }; // what every card draws
  let drawn = JSON.stringify(opening.query);
  const loaded = new Map([[drawn, opening.fields]]);
  const lastDay = days.basis.filter((basis) => basis !== "forecast").length - 1;
  const [temperature, variance, demand] = isPlaced(days)
    ? [planCard(view, showSensor, layoutButton(id)), blockVarianceCard(view), blockDemandCard(view)]
    : [temperatureCard(view, showSensor, layoutButton(id)), varianceCard(view), demandCard(view)];
  const [priority, cloud] = [priorityCard(view), sensorCloudCard(view, showSensor)];
  const cards = [temperature, variance, demand, priority, cloud];
  const slider = h("input", {
    type: "range",
    max: days.days.length - 1,
    ariaLabel: t("Day"),
    oninput: () => moveTo(slider.value),
  });
  const [caption, doubts] = [h("div.day"), h("div.doubts")];
  const stamps = [temperature, variance, cloud, demand].map(({ element }) =>
    element.querySelector("h2").appendChild(h("small.stamp")),
  );
  let isLoading = false;

  function moveTo(index) {
    slider.value = index;
    choose(Number(slider.value) === lastDay ? null : days.days[slider.value], null);
  }

  function choose(day, scan) {
    Object.assign(chosen, scan === days.last_scan ? { day: null, scan: null } : { day, scan });
    follow();
  }

  /** One request at a time, always for what is chosen by then. The caption names what is drawn. */
  async function follow() {
    if (isLoading) return;
    isLoading = true;
    try {
      for (let wanted; (wanted = JSON.stringify(queryOf(days, chosen))) !== drawn;) {
        if (!loaded.has(wanted)) loaded.set(wanted, await get(warehousePath(id, "fields"), JSON.parse(wanted)));
        [drawn, view.fields] = [wanted, loaded.get(wanted)];
        showCaptions();
        for (const card of cards) card.redraw();
      }
    } catch (error) {
      const { day, time } = view.fields;
      Object.assign(chosen, time === days.last_scan ? { day: null, scan: null } : { day, scan: time });
      scanChoice.value = time;
      toast(explain(error).text);
    }
    slider.value = days.days.indexOf(view.fields.day);
    isLoading = false;
  }

  function showCaptions() {
    const { day, basis, time, daily_scan, scans } = view.fields;
    const lead = (Date.parse(day) - Date.parse(days.origin)) / 86_400_000;
    const at = scans.findIndex((scan) => scan.time === time);
    const isIncomplete = scans[at]?.complete === false;
    let text = basis === "forecast" ? t("Forecast, day {lead}", { lead }) : label("basis", basis);
    if (isIncomplete) text = t("Incomplete scan");
    const when = time ? fullTime(time) : day;
    fill(caption, h("b", when), pill(isIncomplete ? "filled" : basis, text));
    slider.ariaValueText = `${when}, ${text}`;
    element.dataset.basis = basis;
    for (const stamp of stamps) fill(stamp, time ? when : `${day} · ${text}`);
    if (time) fill(stamps.at(-1), daily_scan ? fullTime(daily_scan) : day); // demand is scored once a day
    const options = scans.map((scan) => h("option", { value: scan.time }, fullTime(scan.time).slice(5)));
    Object.assign(fill(scanChoice, options), { value: time, disabled: !scans.length });
    [earlier.disabled, later.disabled] = [at <= 0, at === scans.length - 1];
    fill(doubts, doubtList(view));
  }

  const step = (text, ariaLabel, onclick) => Object.assign(button(text, onclick), { ariaLabel });
  const scanChoice = select([], "", { onchange: () => choose(view.fields.day, scanChoice.value) });
  const stepScan = (by) => {
    const option = scanChoice.options[scanChoice.selectedIndex + by];
    if (option) choose(view.fields.day, (scanChoice.value = option.value));
  };
  const earlier = step("‹", t("Earlier scan"), () => stepScan(-1));
  const later = step("›", t("Later scan"), () => stepScan(1));
  const track = h(
    "div.track",
    h(
      "div.bases",
      days.basis.map((basis) => h(`i.${basis}`)),
    ),
    slider,
  );
  const steps = h(
    "div.tools",
    step("‹", t("Previous day"), () => moveTo(Number(slider.value) - 1)),
    button(t("Last scan"), () => moveTo(lastDay)),
    step("›", t("Next day"), () => moveTo(Number(slider.value) + 1)),
  );
  temperature.element.append(doubts);
  const element = h(
    "div.stack.field-section",
    h("div.card.slider", caption, track, steps),
    h("div.controls.scans", h("label", t("Scans of this day"), scanChoice), earlier, later),
    forecastStatus.reason && h("div.banner", forecastStatus.reason.text),
    temperature.element,
    h(
      "div.pair",
      cards.slice(1).map((card) => card.element),
    ),
  );
  showCaptions();
  follow(); // the reader may have moved on while the opening picture was fetched
  return { element, markChosen: cloud.redraw };
}

function doubtList(view) {
  const line = ({ place, cable, reading, buried }) =>
    h("li", h("b", `${figure(reading, "°C")}?`), ` ${sensorPlace(place, cable)}`, !buried && ` · ${t("in the air")}`);
  const doubtful = sensorsOf(view).filter(({ basis }) => basis === "doubtful");
  const title = t("Doubtful readings: a fault, or real heat. Means and colours leave them out.");
  const lines = doubtful.sort((a, b) => b.reading - a.reading).map(line);
  return lines.length && [h("h3", title), foldedList(lines, DOUBTS_SHOWN)];
}
