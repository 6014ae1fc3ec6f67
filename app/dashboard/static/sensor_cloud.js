// The sensors in three dimensions.

import { card, empty, h } from "./dom.js";
import { sensorsOf, sensorText } from "./layer_map.js";
import { Chart, MUTED, RULE } from "./plot.js";
import { colourBar, colourScale, legend, TEMPERATURE } from "./scales.js";
import { label, t } from "./words.js";

const SYMBOLS = { measured: "circle", filled: "cross", forecast: "diamond" };

export function sensorCloudCard(view) {
  const title = t("Sensors in 3-D");
  const chart = new Chart(title, (width) => cloud(view, width));
  const marks = legend(
    ["dot", label("basis", "measured")],
    ["plus", label("basis", "filled")],
    ["diamond", label("basis", "forecast")],
  );
  const footer = h("footer", marks, colourBar(TEMPERATURE, view.days.temperature_scale_c, "°C"));
  const content = window.WebGLRenderingContext
    ? [h("p.note", t("Drag to turn the pile.")), chart.element, footer]
    : empty(t("This browser cannot draw in 3-D. The layer maps show the same readings."));
  return { element: card("cloud", title, null, content), redraw: () => chart.redraw() };
}

function cloud(view, width) {
  const {
    fitted,
    temperature_scale_c: [cmin, cmax],
  } = view.days;
  const [rows, columns, layers] = [fitted.length, fitted[0].length, fitted[0][0].length];
  const sensors = sensorsOf(view);
  const [y, x, z] = [0, 1, 2].map((index) => sensors.map(({ place }) => place[index]));
  const marker = {
    color: sensors.map(({ value }) => value),
    symbol: sensors.map(({ basis }) => SYMBOLS[basis]),
    size: Math.min(Math.max(75 / Math.sqrt(sensors.length), 2.5), 7),
    colorscale: colourScale(TEMPERATURE),
    cmin,
    cmax,
    line: { color: MUTED, width: 1 },
  };
  const side = (text, count, range) => ({
    title: { text },
    range,
    tick0: 1,
    dtick: Math.ceil(count / 10),
    gridcolor: RULE,
    zeroline: false,
    showspikes: false,
  });
  const longest = Math.max(rows, columns);
  const size = Math.min(width / 340, 1.75);
  const scene = {
    xaxis: side(t("Column"), columns, [0.5, columns + 0.5]),
    yaxis: side(t("Row"), rows, [rows + 0.5, 0.5]),
    zaxis: side(t("Layer"), layers, [layers + 0.5, 0.5]),
    aspectratio: { x: (size * columns) / longest, y: (size * rows) / longest, z: Math.min(0.35 * layers, 1.35) },
    camera: { eye: { x: 0.8, y: -1.9, z: 0.5 }, center: { z: -0.08 }, projection: { type: "orthographic" } },
    dragmode: "turntable",
  };
  return {
    data: [{ type: "scatter3d", mode: "markers", x, y, z, marker, text: sensors.map(sensorText), hoverinfo: "text" }],
    layout: { height: 340, margin: { l: 0, r: 0, t: 0, b: 0 }, scene, uirevision: "kept" },
  };
}
