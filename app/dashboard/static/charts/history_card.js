// The history and forecast of one block or sensor, with the logged fan runs and sealed periods.

import { get, getAll, warehousePath } from "../shared/api.js";
import { now, wallTime } from "../shared/clock.js";
import { card, fill, h, segments, select } from "../shared/dom.js";
import { blockPlace } from "../shared/format.js";
import { cableName } from "./drawing.js";
import { DOUBT, isInBlock, isPlaced, placesOf } from "./layer_map.js";
import { axis, Chart, dayAxis, dayLine, MUTED } from "./plot.js";
import { legend } from "./scales.js";
import { label, t } from "../shared/words.js";

const [GRAIN, FORECAST, BAND, OUTSIDE] = ["#1d4d3b", "#b35806", "rgba(224,130,20,.2)", "#b4bcb6"];
const [FANS, SEALED] = ["rgba(67,147,195,.3)", "rgba(128,115,172,.25)"];
const PERIOD_COLOURS = { fan_run: FANS, fumigation: SEALED, controlled_atmosphere: SEALED };
const DAYS = [120, 365, 731];

/** Until the reader has `chosen`, it shows the sensor of a hot spot or a leap, or else the hottest sensor's block. */
export function historyCard(id, days, chosen, alerts, onChosen) {
  const sensors = placesOf(days);
  const sensorAt = (wanted) => sensors.find((sensor) => `${sensor.place}` === `${wanted}`);
  const spot = alerts
    .map(({ finding }) => finding)
    .find(({ kind, reason }) => ["overheat", "hot_spot"].includes(kind) || reason.code === "sudden_rise");
  const wishes = [chosen.place, spot && [spot.row, spot.column, spot.layer], days.hottest?.place];
  let place = wishes.find(sensorAt) ?? sensors[0].place;
  let { subject = spot ? "sensor" : "block_mean", reach = DAYS[0] } = chosen;

  const chart = new Chart(t("History and forecast"), async (width) => {
    const [row, column, layer] = place;
    const [history, periods] = await Promise.all([
      get(warehousePath(id, "history"), { row, column, layer, days: reach }),
      getAll(warehousePath(id, "periods")),
    ]);
    return figureOf(history, subject, periods, width);
  });
  const [controls, footer] = [h("div.controls"), h("footer")];

  function update(changes) {
    ({ place = place, subject = subject, reach = reach } = changes);
    Object.assign(chosen, { place, subject, reach });
    showControls();
    chart.redraw();
    onChosen();
  }

  function blockChoice() {
    const firstOf = (block) => sensors.find((sensor) => isInBlock(sensor, block, days.drawing));
    const blocks = days.blocks.filter(firstOf);
    const holds = (block) => isInBlock(sensorAt(place), block, days.drawing);
    const onchange = ({ target }) => update({ place: firstOf(blocks[target.value]).place });
    const options = blocks.map((block, index) => [index, blockPlace(block)]);
    return select(options, blocks.findIndex(holds), { ariaLabel: t("Block"), onchange });
  }

  /** Another cable keeps the sensor's number, or else takes its last. */
  function namedSensorChoice() {
    const { cables } = days.drawing;
    const own = sensorAt(place).cable;
    const on = (cable) => sensors.filter((sensor) => sensor.cable === cable).map((sensor) => sensor.place);
    const choose = (cable, layer) => update({ place: on(cable).find((each) => each[2] === layer) ?? on(cable).at(-1) });
    const names = cables.map((cable, index) => [index, cableName(cable)]);
    const numbers = on(own).map(([, , layer]) => [layer, layer]);
    const onCable = ({ target }) => choose(cables[target.value], place[2]);
    const onNumber = ({ target }) => choose(own, Number(target.value));
    return [
      h("label", t("Cable"), select(names, cables.indexOf(own), { onchange: onCable })),
      h("label", t("Sensor"), select(numbers, place[2], { onchange: onNumber })),
    ];
  }

  function sensorChoice() {
    if (isPlaced(days) || days.drawing?.cables.some(({ name }) => name)) return namedSensorChoice();
    // Each list offers only what has a sensor, given the lists before it.
    const places = sensors.map((sensor) => sensor.place);
    const distance = (other) => other.reduce((sum, number, axis) => sum + Math.abs(number - place[axis]), 0);
    return [t("Row"), t("Column"), t("Layer")].map((name, index) => {
      const offered = places.filter((each) => `${each.slice(0, index)}` === `${place.slice(0, index)}`);
      const options = [...new Set(offered.map((each) => each[index]))].map((number) => [number, number]);
      const onchange = ({ target }) => {
        const there = offered.filter((each) => each[index] === Number(target.value));
        update({ place: there.sort((a, b) => distance(a) - distance(b))[0] });
      };
      return h("label", name, select(options, place[index], { onchange }));
    });
  }

  function showControls() {
    const reaches = [t("4 months"), t("1 year"), t("2 years")].map((text, index) => [DAYS[index], text]);
    fill(
      controls,
      segments(
        [
          ["block_mean", t("Block")],
          ["sensor", t("Sensor")],
        ],
        subject,
        (value) => update({ subject: value }),
      ),
      subject === "sensor" ? sensorChoice() : blockChoice(),
      segments(reaches, reach, (value) => update({ reach: value })),
    );
    const ahead = days.origin && [
      ["dashed", t("Forecast, if nobody acts"), FORECAST],
      ["swatch", t("90 % band"), BAND],
    ];
    const key = legend(
      ["line", label("basis", "measured"), GRAIN],
      ["ring", label("basis", "filled"), GRAIN],
      subject === "sensor" && ["triangle", t("Doubtful"), DOUBT],
      ...(ahead || []),
      ["line", t("Outside air"), OUTSIDE],
      ["swatch", label("entry", "fan_run"), FANS],
      ["swatch", t("Fumigation or controlled atmosphere"), SEALED],
    );
    fill(footer, key);
  }

  showControls();
  const element = card("history", t("History and forecast"), controls, chart.element, footer);
  const showSensor = (sensor) => {
    update({ place: sensor, subject: "sensor" });
    element.scrollIntoView({ block: "center" }); // at once: charts drawn on the way would move the goal
  };
  return { element, showSensor, redraw: () => chart.redraw() };
}

/** A point a day, at the time of its scan, but every scan of the last day of readings. */
function pointsOf(history, subject) {
  const [daily, last] = [history[subject], history.last_scans];
  const lastDay = daily.basis.filter((basis) => basis !== "forecast").length - 1;
  const spliced = (days, scans) => [...days.slice(0, lastDay), ...scans, ...days.slice(lastDay + 1)];
  const days = history.days.map((day, index) => (history.times[index] ? wallTime(history.times[index]) : `${day}T14:00`));
  return {
    days,
    x: spliced(days, last.times.map(wallTime)),
    temperature_c: spliced(daily.temperature_c, last[subject].temperature_c),
    basis: spliced(daily.basis, last[subject].basis),
  };
}

function figureOf(history, subject, periods, width) {
  const { days, x, temperature_c, basis } = pointsOf(history, subject);
  const doubtful = subject === "sensor" ? history.doubtful : [];
  const only = (wanted) => temperature_c.map((value, day) => (basis[day] === wanted ? value : null));
  const trace = (name, y, look) => ({
    type: "scatter",
    mode: "lines",
    x,
    y,
    name,
    hovertemplate: "%{y:.1f} °C",
    ...look,
  });
  const past = temperature_c.map((value, day) => (basis[day] === "forecast" ? null : value));
  const firstAhead = basis.indexOf("forecast");
  const ahead = (values) => values.slice(firstAhead - x.length);
  const small = x.length > width / 4;
  const [low, high] =
    subject === "sensor" ? [history.sensor_low_c, history.sensor_high_c] : [history.block_low_c, history.block_high_c];
  const band = low.at(-1) !== null && [
    trace(t("90 % band"), ahead(low), { x: ahead(x), line: { width: 0 } }),
    trace(t("90 % band"), ahead(high), { x: ahead(x), line: { width: 0 }, fill: "tonexty", fillcolor: BAND }),
  ];
  const data = [
    trace(t("Outside air"), history.outside_c, { x: days, line: { color: OUTSIDE, width: 1 } }),
    ...(band || []),
    trace("", past, { line: { color: GRAIN, width: 1, dash: "dot" }, hovertemplate: null, hoverinfo: "skip" }),
    trace(label("basis", "filled"), only("filled"), {
      mode: "markers",
      marker: { color: GRAIN, symbol: "circle-open", size: small ? 2.5 : 4.5 },
    }),
    trace(label("basis", "measured"), only("measured"), {
      mode: "lines+markers",
      line: { color: GRAIN, width: 2 },
      marker: { size: small ? 2.5 : 4.5 },
    }),
    trace(label("basis", "forecast"), only("forecast"), { line: { color: FORECAST, width: 2, dash: "dash" } }),
    trace(
      t("Doubtful"),
      doubtful.map((reading) => reading.temperature_c),
      {
        x: doubtful.map(({ time }) => wallTime(time)),
        mode: "markers",
        marker: { color: DOUBT, symbol: "triangle-up", size: 10 },
        cliponaxis: false,
      },
    ),
  ];
  const marks = periods
    .filter(({ kind }) => kind in PERIOD_COLOURS)
    .map(({ kind, start, end }) => {
      const colour = PERIOD_COLOURS[kind];
      const look = { type: "rect", fillcolor: colour, layer: "below", x1: wallTime(end ?? now()) };
      return { ...dayLine(wallTime(start), { color: colour, width: 1 }), ...look };
    });
  const divide = firstAhead > 0 ? [dayLine(x[firstAhead - 1], { color: MUTED, width: 1, dash: "dot" })] : [];
  return {
    data,
    layout: {
      height: 320,
      margin: { l: 10, r: 16, t: 8, b: 26 },
      hovermode: "x unified",
      xaxis: dayAxis({
        range: [history.days[0], `${x.at(-1).slice(0, 10)}T23:59`],
        nticks: Math.ceil(width / 80),
        tickformat: days.length > 200 ? "%Y-%m" : "%m-%d",
        hoverformat: "%Y-%m-%d %H:%M",
      }),
      yaxis: axis({ ticksuffix: " °C" }),
      shapes: [...marks, ...divide],
    },
  };
}
