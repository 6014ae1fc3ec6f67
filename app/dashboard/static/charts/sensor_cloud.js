// The sensors in three dimensions.

import { card, empty, fill, h } from "../shared/dom.js";
import { DOUBT, hottestOf, isPlaced, mostTelling, readingText, sensorsOf, sensorText, sensorTicks } from "./layer_map.js";
import { Chart, INK, MUTED, RULE } from "./plot.js";
import { colourAt, colourBar, legend, TEMPERATURE } from "./scales.js";
import { label, t } from "../shared/words.js";

const SYMBOLS = { measured: "circle", filled: "cross", forecast: "diamond", doubtful: "square" };
const CHOSEN = "#245f94";
const CAMERA = { eye: { x: 0.8, y: -1.9, z: 0.5 }, center: { z: -0.08 }, projection: { type: "orthographic" } };
const CLICK_SLACK_PX = 6;

let hasWebGl = null;

/** A browser may know WebGL and still refuse it, as over a remote desktop. */
function canDraw() {
  if (hasWebGl === null) {
    const context = h("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    hasWebGl = Boolean(context);
  }
  return hasWebGl;
}

export function sensorCloudCard(view, showSensor) {
  const title = t("Sensors in 3-D");
  let pointed = null;
  const figure = (width) => {
    if (canDraw()) return cloud(view, width);
    const text = t("This browser cannot draw in 3-D. The layer maps show the same readings.");
    return void fill(element, element.firstChild, empty(text));
  };
  const chart = new Chart(title, figure, (on) => {
    // plotly.js reports a click for every frame of a drag, so its clicks only say what is pointed at.
    for (const name of ["plotly_hover", "plotly_click"]) on(name, ({ points }) => (pointed = points[0].customdata));
    on("plotly_unhover", () => (pointed = null));
    for (const name of ["plotly_relayouting", "plotly_relayout"])
      on(name, (changes) => (view.chosen.camera = changes["scene.camera"] ?? view.chosen.camera));
  });
  onTap(chart.element, () => pointed && showSensor(pointed));
  const marks = legend(
    ["dot", label("basis", "measured")],
    ["plus", label("basis", "filled")],
    ["diamond", label("basis", "forecast")],
    ["swatch", t("Doubtful"), DOUBT],
    ["hottest", t("Hottest point")],
    ["chosen", t("Chosen"), CHOSEN],
  );
  const footer = h("footer", marks, colourBar(TEMPERATURE, view.days.temperature_scale_c, "°C"));
  const note = h("p.note", t("Warmer sensors are larger. Drag to turn the pile."), " ", t("Click a sensor for its history."));
  const element = card("cloud", title, null, note, chart.element, footer);
  return { element, redraw: () => chart.redraw() };
}

/** A press that turned nothing. plotly.js picks points and reports its camera for a mouse only, so a finger plays one. */
function onTap(element, tapped) {
  const nextFrame = () => new Promise(requestAnimationFrame);
  let pressed = null;
  element.addEventListener("pointerdown", (event) => (pressed = event));
  element.addEventListener("pointerup", async ({ target, pointerType, button, clientX, clientY }) => {
    if (pointerType !== "mouse")
      for (const type of ["mousemove", "mouseup"]) target.dispatchEvent(new MouseEvent(type, { clientX, clientY }));
    const moved = Math.hypot(clientX - pressed?.clientX, clientY - pressed?.clientY);
    pressed = null;
    if (button !== 0 || !(moved <= CLICK_SLACK_PX)) return;
    await nextFrame().then(nextFrame); // it names the point when it has drawn
    tapped();
  });
}

function cloud(view, width) {
  const {
    fitted,
    temperature_scale_c: [cmin, cmax],
  } = view.days;
  const [rows, columns, layers] = [fitted.length, fitted[0].length, fitted[0][0].length];
  const sensors = sensorsOf(view);
  const position = ({ place, cable, level }) => (isPlaced(view.days) ? [cable.y, cable.x, level] : place);
  const points = (some, marker) => {
    const [y, x, z] = [0, 1, 2].map((index) => some.map((sensor) => position(sensor)[index]));
    const about = { text: some.map(sensorText), customdata: some.map(({ place }) => place), hoverinfo: "text" };
    return { type: "scatter3d", mode: "markers", x, y, z, marker, ...about };
  };
  const size = Math.min(width / 280, 2);
  const smallest = Math.min(Math.max((55 * size) / Math.sqrt(sensors.length), 3), 9);
  const sizeOf = ({ reading }) => smallest * (1 + 1.8 * Math.min(Math.max(reading - cmin, 0) / (cmax - cmin), 1) ** 2);
  const all = points(sensors, {
    color: sensors.map(({ basis, value }) => (basis === "doubtful" ? DOUBT : colourAt(TEMPERATURE, [cmin, cmax], value))),
    symbol: sensors.map(({ basis }) => SYMBOLS[basis]),
    size: sensors.map(sizeOf),
    opacity: 1,
    line: { color: MUTED, width: 1 },
  });
  const hottest = hottestOf(sensors);
  const chosen = view.chosen.subject === "sensor" && sensors.find(({ place }) => `${place}` === `${view.chosen.place}`);
  const ring = (sensor, symbol, color) => {
    const some = sensor ? [sensor] : [];
    return points(some, { symbol, color, size: some.map((each) => sizeOf(each) + 12), line: { width: 0 } });
  };
  const side = (name, count, room, range) => ({
    ...sensorTicks(count, room, name),
    title: { text: "" },
    range,
    gridcolor: RULE,
    zeroline: false,
    showspikes: false,
  });
  const diagonal = Math.hypot(rows, columns);
  const scene = {
    xaxis: side((column) => t("C{column}", { column }), columns, 5, [0.5, columns + 0.5]),
    yaxis: side((row) => t("R{row}", { row }), rows, 3, [rows + 0.5, 0.5]),
    zaxis: side((layer) => t("L{layer}", { layer }), layers, 8, [layers + 0.5, 0.5]),
    aspectratio: { x: (size * columns) / diagonal, y: (size * rows) / diagonal, z: Math.min(0.33 * layers, 1.25) },
    camera: structuredClone(view.chosen.camera ?? CAMERA), // plotly.js writes into what it is given
    dragmode: "turntable",
  };
  if (isPlaced(view.days)) {
    const [across, along] = [all.x, all.y].map((values) => Math.max(...values) - Math.min(...values) + view.days.drawing.step);
    const [bare, longest] = [{ ...side(String, 0, 1), showticklabels: false }, Math.hypot(across, along)];
    Object.assign(scene, { xaxis: bare, yaxis: { ...bare }, zaxis: side(String, layers, 8, [layers + 0.5, 0.5]) });
    Object.assign(scene.aspectratio, { x: (size * across) / longest, y: (size * along) / longest });
  }
  const named = [...new Set([hottest, mostTelling(sensors)])].filter((each) => each && each.basis !== "filled");
  scene.annotations = named.map((sensor) => {
    const [y, x, z] = position(sensor);
    const color = sensor.basis === "doubtful" ? DOUBT : INK;
    return { x, y, z, text: readingText(sensor, "°C"), font: { color }, arrowcolor: color, bgcolor: "#fff" };
  });
  return {
    data: [all, ring(hottest, "circle-open", INK), ring(chosen, "square-open", CHOSEN)],
    layout: { height: 340, margin: { l: 0, r: 0, t: 0, b: 0 }, scene },
  };
}
