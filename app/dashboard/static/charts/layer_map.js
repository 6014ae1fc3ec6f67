// The parts of a layer's plan view: columns run across, and rows down.

import { h } from "../shared/dom.js";
import { figure, sensorPlace } from "../shared/format.js";
import { asText, axis, INK } from "./plot.js";
import { colourScale } from "./scales.js";
import { label, t } from "../shared/words.js";

const MARGIN = { l: 34, r: 4, t: 2, b: 22 };
const MAX_HEIGHT = 280;
const SYMBOLS = { measured: "circle", filled: "x-thin", forecast: "diamond-open", doubtful: "triangle-up" };
const SIZES = { measured: 5, filled: 5.5, forecast: 5.5, doubtful: 11 };
const DOUBTS_LABELLED = 5; // in a layer; a frozen collector's would hide the picture

export const DOUBT = "#a1006b";

/** Wider than this, a panel of the greatest height would stretch the house out of shape. */
export function widestPanel({ fitted }) {
  return MARGIN.l + MARGIN.r + Math.min(Math.max((MAX_HEIGHT * fitted[0].length) / fitted.length, 200), 600);
}

/** Names as many of an axis's sensors as there is `room` for. */
export function sensorTicks(count, room, name) {
  const every = Math.ceil(count / Math.max(room, 1));
  const tickvals = Array.from({ length: Math.ceil(count / every) }, (_, index) => 1 + index * every);
  return { tickvals, ticktext: tickvals.map(name), ticks: "", tickangle: 0, tickfont: { size: 10 } };
}

export function planLayout({ fitted }, width) {
  const [rows, columns] = [fitted.length, fitted[0].length];
  const across = width - MARGIN.l - MARGIN.r;
  const down = Math.max(Math.min((across * rows) / columns, MAX_HEIGHT), 70);
  const side = (count, room, name, range) =>
    axis({ range, ...sensorTicks(count, room, name), showgrid: false, automargin: false });
  return {
    height: down + MARGIN.t + MARGIN.b,
    margin: MARGIN,
    hovermode: "closest",
    xaxis: side(columns, across / 23, (column) => t("C{column}", { column }), [0.5, columns + 0.5]),
    yaxis: side(rows, down / 16, (row) => t("R{row}", { row }), [rows + 0.5, 0.5]),
  };
}

export function surface(fields, z, colours, [zmin, zmax]) {
  const place = { x: fields.column_positions, y: fields.row_positions };
  return {
    type: "heatmap",
    ...place,
    z,
    zmin,
    zmax,
    zsmooth: "best",
    colorscale: colourScale(colours),
    showscale: false,
    hoverinfo: "skip",
  };
}

export function contour(fields, z, level, color) {
  const contours = { coloring: "none", start: level, end: level, size: 1 };
  const line = { color, width: 2, dash: "dash" };
  return {
    type: "contour",
    x: fields.column_positions,
    y: fields.row_positions,
    z,
    contours,
    line,
    showscale: false,
    hoverinfo: "skip",
  };
}

/** Each path with an arrowhead at its cool end, all in one trace. */
export function streamlines(paths) {
  const points = paths.flatMap((path) => {
    const [[row, column], before] = [path.at(-1), path.at(-3)];
    const [down, across] = [row - before[0], column - before[1]];
    const barb = (side) => [row - down + 0.55 * side * across, column - across - 0.55 * side * down];
    return [...path, [], barb(1), [row, column], barb(-1), []];
  });
  const [y, x] = [0, 1].map((index) => points.map((point) => point[index] ?? null));
  return {
    type: "scatter",
    mode: "lines",
    x,
    y,
    line: { color: "rgba(28,38,32,.6)", width: 1, simplify: false },
    hoverinfo: "skip",
  };
}

/**
 * Every fitted sensor in the picture shown, with its place counted from 1. Its level is its height among all cables.
 * `value` is what is painted, and `reading` what is written: they differ where the reading is doubtful.
 */
export function sensorsOf({ days, fields }) {
  const doubtful = new Map(fields.doubtful.map(({ place, temperature_c }) => [`${place}`, temperature_c]));
  const unmeasured = fields.basis === "forecast" ? "forecast" : "filled";
  return placesOf(days).map((sensor) => {
    const [x, y, z] = sensor.place.map((number) => number - 1);
    const [value, doubt] = [fields.sensors_c[x][y][z], doubtful.get(`${sensor.place}`)];
    const basis = fields.measured[x][y][z] ? "measured" : doubt === undefined ? unmeasured : "doubtful";
    return { ...sensor, value, reading: doubt ?? value, basis };
  });
}

/** The same sensors, without their values. */
export function placesOf(days) {
  const drawn = new Map(days.drawing?.cables.map((cable) => [`${cable.row} ${cable.column}`, cable]));
  return days.fitted.flatMap((cables, x) =>
    cables.flatMap((sensors, y) =>
      sensors.flatMap((isFitted, z) => {
        const [place, cable] = [[x + 1, y + 1, z + 1], drawn.get(`${x + 1} ${y + 1}`)];
        return isFitted ? { place, cable, level: z + (cable?.top_level ?? 1), buried: days.buried[x][y][z] } : [];
      }),
    ),
  );
}

function highest(sensors, ...bases) {
  const counted = sensors.filter(({ basis }) => bases.includes(basis));
  return counted.reduce((most, each) => (each.reading > most.reading ? each : most), counted[0]);
}

/** In the grain. A filled value is never the hottest, since nobody read it. */
export function hottestOf(sensors) {
  return highest(
    sensors.filter(({ buried }) => buried),
    "measured",
    "forecast",
  );
}

/** A doubtful reading in the grain that is hotter than any trusted one, or else the hottest. */
export function mostTelling(sensors) {
  const inGrain = sensors.filter(({ buried }) => buried);
  return highest(inGrain, "measured", "forecast", "doubtful") ?? inGrain[0] ?? sensors[0];
}

/** A layer's highest value that is not filled in, and a doubtful one if that is higher still. */
export function upTo(sensors) {
  const [sure, doubt] = [highest(sensors, "measured", "forecast"), highest(sensors, "doubtful")];
  const text = sure ? t("up to {value}", { value: figure(sure.reading, "°C") }) : sensors.length && t("not measured");
  const isHigher = doubt && !(sure?.reading >= doubt.reading);
  return [text, isHigher && h("b.doubt", ` ${readingText(doubt, "°C")}`)];
}

export function readingText({ reading, basis }, unit) {
  return figure(reading, unit) + (basis === "doubtful" ? "?" : "");
}

export function basisText(basis) {
  return basis === "doubtful" ? t("Doubtful") : label("basis", basis);
}

/** Whether the cables have places of their own, unlike those of a box. */
export function isPlaced({ drawing }) {
  return Boolean(drawing) && drawing.shape !== "box";
}

export function isInBlock({ place, cable, level }, { block, sensors }, drawing) {
  if (!isPlaced({ drawing }))
    return sensors.every(([first, last], axis) => first <= place[axis] && place[axis] <= last);
  return `${[...cable.section, drawing.depths[level - 1]]}` === `${block}`;
}

export function sensorText(sensor) {
  const about = [readingText(sensor, "°C"), basisText(sensor.basis), !sensor.buried && t("in the air")];
  return `${asText(sensorPlace(sensor.place, sensor.cable))}<br>${about.filter(Boolean).join(" · ")}`;
}

const pointsOf = (sensors) => ({
  type: "scatter",
  x: sensors.map(({ place }) => place[1]),
  y: sensors.map(({ place }) => place[0]),
});

export function sensorMarks(sensors) {
  return {
    ...pointsOf(sensors),
    mode: "markers",
    text: sensors.map(sensorText),
    hoverinfo: "text",
    marker: {
      color: sensors.map(({ basis }) => (basis === "doubtful" ? DOUBT : INK)),
      symbol: sensors.map(({ basis }) => SYMBOLS[basis]),
      size: sensors.map(({ basis }) => SIZES[basis]),
      opacity: 0.8,
      line: { color: sensors.map(({ basis }) => (["filled", "forecast"].includes(basis) ? INK : "#fff")), width: 1 },
    },
  };
}

/** Rings the pile's hottest sensor, if it is among these, and writes its value and the doubtful ones. */
export function callouts(sensors, hottest, { fitted }) {
  const doubtful = sensors.filter(({ basis }) => basis === "doubtful").sort((a, b) => b.reading - a.reading);
  const ringed = sensors.filter(({ place }) => `${place}` === `${hottest?.place}`);
  const named = [...ringed, ...doubtful.slice(0, DOUBTS_LABELLED)];
  return {
    ...pointsOf(named),
    mode: "markers+text",
    text: named.map((sensor) => readingText(sensor)),
    textposition: named.map(({ place }) => (2 * place[1] > fitted[0].length ? "middle left" : "middle right")),
    textfont: { color: named.map(({ basis }) => (basis === "doubtful" ? DOUBT : INK)), weight: 700, shadow: "auto" },
    marker: { symbol: "circle-open", size: 15, color: INK, opacity: named.map((each) => Number(each === ringed[0])) },
    hoverinfo: "skip",
  };
}
