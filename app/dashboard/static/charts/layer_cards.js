// The maps of temperature, variance and demand, a panel a layer.

import { card, fill, h, segments } from "../shared/dom.js";
import { blockPlace, figure, span } from "../shared/format.js";
import { callouts, contour, DOUBT, hottestOf, planLayout, sensorMarks, sensorsOf } from "./layer_map.js";
import { isInBlock, placesOf, streamlines, surface, upTo, widestPanel } from "./layer_map.js";
import { asText, Chart, dropCharts, INK } from "./plot.js";
import { colourBar, colourScale, DEMAND, legend, TEMPERATURE, VARIANCE } from "./scales.js";
import { label, t } from "../shared/words.js";

const CONTOUR_COLOUR = "#2166ac";

/** `traces(z)` draws layer z, and `remark(z)` stands beside its title. */
function panels(view, titles, traces, { remark = () => "", onClick } = {}) {
  const parts = titles.map((title, z) => {
    const draw = (width) => ({ data: traces(z), layout: planLayout(view.days, width) });
    const listen = onClick && ((on) => on("plotly_click", ({ points }) => onClick(points[0], z)));
    return { title, note: h("span", remark(z)), chart: new Chart(title, draw, listen) };
  });
  const figures = parts.map(({ title, note, chart }) =>
    h("figure", h("figcaption", h("b", title), note), chart.element),
  );
  for (const each of figures) each.style.maxWidth = `${widestPanel(view.days)}px`;
  const redraw = () =>
    parts.forEach(({ note, chart }, z) => {
      fill(note, remark(z));
      chart.redraw();
    });
  return { element: h("div.panels", figures), redraw };
}

function blocksOf(view, z) {
  return view.days.blocks.filter(({ block }) => block[2] === z + 1);
}

/** In a house whose rows differ in length, a block may have no sensor, and so no value. */
function withSensors(view, z) {
  const places = placesOf(view.days);
  return blocksOf(view, z).filter((block) => places.some((sensor) => isInBlock(sensor, block)));
}

function blockTitles(view) {
  return view.fields.block_layers.map((_, z) => t("Layer {layer}", { layer: span(blocksOf(view, z)[0].sensors[2]) }));
}

function middles(blocks) {
  const [y, x] = [0, 1].map((axis) => blocks.map(({ sensors }) => (sensors[axis][0] + sensors[axis][1]) / 2));
  return { x, y };
}

export function temperatureCard(view, showSensor, tool) {
  const { days } = view;
  const inLayer = (z) => sensorsOf(view).filter(({ place }) => place[2] === z + 1);
  const field = (layer) => [
    surface(view.fields, layer.temperature_c, TEMPERATURE, days.temperature_scale_c),
    streamlines(layer.streamlines),
  ];

  function bySensor() {
    const titles = view.fields.sensor_layers.map((_, z) => {
      const inAir = 2 * inLayer(z).filter(({ buried }) => !buried).length > inLayer(z).length;
      const place = inAir ? t("in the air") : z === 0 && days.fitted[0][0].length > 1 && t("top");
      return [t("Layer {layer}", { layer: z + 1 }), place].filter(Boolean).join(" · ");
    });
    const onClick = (point, z) => showSensor([point.y, point.x, z + 1]);
    const traces = (z) => [
      ...field(view.fields.sensor_layers[z]),
      sensorMarks(inLayer(z)),
      callouts(inLayer(z), hottestOf(sensorsOf(view)), days),
    ];
    return panels(view, titles, traces, { remark: (z) => upTo(inLayer(z)), onClick });
  }

  /** Each block's mean, at its middle, through which the smoothed grid passes. */
  function blockMeans(z) {
    const { row_positions, column_positions, block_layers } = view.fields;
    const { x, y } = middles(withSensors(view, z));
    const grid = block_layers[z].temperature_c;
    const text = y.map((row, each) => figure(grid[row_positions.indexOf(row)][column_positions.indexOf(x[each])]));
    return { type: "scatter", mode: "text", x, y, text, textfont: { color: INK, shadow: "auto" }, hoverinfo: "skip" };
  }

  const byBlock = () => panels(view, blockTitles(view), (z) => [...field(view.fields.block_layers[z]), blockMeans(z)]);
  const opening = view.chosen.byBlock ? byBlock : bySensor;
  let maps = opening();
  const body = h("div", maps.element);
  const choose = (build) => {
    dropCharts(body);
    view.chosen.byBlock = build === byBlock;
    maps = build();
    fill(body, maps.element);
  };
  const marks = legend(
    ["dot", label("basis", "measured")],
    ["cross", label("basis", "filled")],
    ["diamond", label("basis", "forecast")],
    ["triangle", t("Doubtful"), DOUBT],
    ["hottest", t("Hottest point")],
    ["arrow", t("Heat flow")],
  );
  const subjects = [
    [bySensor, t("By sensor")],
    [byBlock, t("By block")],
  ];
  const element = card(
    "temperature",
    t("Temperature field"),
    [segments(subjects, opening, choose), tool],
    body,
    h("footer", marks, colourBar(TEMPERATURE, days.temperature_scale_c, "°C")),
  );
  return { element, redraw: () => maps.redraw() };
}

export function varianceCard(view) {
  const { variance_scale, high_variance } = view.days;
  function variance(z) {
    const [blocks, { row_positions, column_positions, block_layers }] = [withSensors(view, z), view.fields];
    const spans = ([first, last], position) => first - 0.5 <= position && position <= last + 0.5;
    return block_layers[z].variance.map((row, x) => {
      const here = blocks.filter(({ sensors }) => spans(sensors[0], row_positions[x]));
      return row.map((value, y) => (here.some(({ sensors }) => spans(sensors[1], column_positions[y])) ? value : null));
    });
  }
  const traces = (z) => [
    {
      ...surface(view.fields, variance(z), VARIANCE, variance_scale),
      connectgaps: false,
      hoverongaps: false,
      hoverinfo: null,
      hovertemplate: "%{z:.1f} °C²<extra></extra>",
    },
    contour(view.fields, variance(z), high_variance, CONTOUR_COLOUR),
  ];
  const remark = (z) =>
    t("up to {value}", { value: figure(Math.max(...variance(z).map((row) => Math.max(...row))), "°C²") });
  const maps = panels(view, blockTitles(view), traces, { remark });
  const key = legend([
    "dashed",
    t("High variance: over {value}", { value: figure(high_variance, "°C²") }),
    CONTOUR_COLOUR,
  ]);
  const intro = h("p.note", t("How uneven the temperatures within each block are."));
  const footer = h("footer", key, colourBar(VARIANCE, variance_scale, "°C²"));
  return {
    element: card("variance", t("Temperature variance"), null, intro, maps.element, footer),
    redraw: maps.redraw,
  };
}

export function demandCard(view) {
  function traces(z) {
    const [blocks, { priority, ...layer }] = [withSensors(view, z), view.fields.block_layers[z]];
    const edges = (axis) => [0.5, ...new Set(blocksOf(view, z).map(({ sensors }) => sensors[axis][1] + 0.5))];
    const at = (x, y) => blocks.find(({ block }) => block[0] === x + 1 && block[1] === y + 1);
    const vdi = layer.vdi.map((row, x) => row.map((value, y) => (at(x, y) ? value : null)));
    const describe = (x, y) =>
      `${asText(blockPlace(at(x, y)))}<br>VDI ${figure(vdi[x][y], "", 2)} · ${label("priority", priority[x][y])}`;
    const text = vdi.map((row, x) => row.map((_, y) => (at(x, y) ? describe(x, y) : t("No sensor"))));
    const cells = { x: edges(1), y: edges(0), z: vdi, zmin: 0, zmax: 1, xgap: 2, ygap: 2, text, hoverinfo: "text" };
    const outline = blocks
      .filter(({ block }) => priority[block[0] - 1][block[1] - 1] !== "none")
      .flatMap(({ sensors: [rows, columns] }) => {
        const [top, bottom, left, right] = [rows[0] - 0.42, rows[1] + 0.42, columns[0] - 0.42, columns[1] + 0.42];
        return [
          [left, top],
          [right, top],
          [right, bottom],
          [left, bottom],
          [left, top],
          [null, null],
        ];
      });
    const [x, y] = [0, 1].map((index) => outline.map((point) => point[index]));
    const bare = blocksOf(view, z).filter((block) => !blocks.includes(block));
    return [
      { type: "heatmap", ...cells, colorscale: colourScale(DEMAND), showscale: false, texttemplate: "%{z:.2f}" },
      { type: "scatter", mode: "lines", x, y, line: { color: INK, width: 2 }, hoverinfo: "skip" },
      { type: "scatter", mode: "text", ...middles(bare), text: "–", hoverinfo: "skip" },
    ];
  }
  const maps = panels(view, blockTitles(view), traces);
  const intro = h("p.note", t("Demand only. Whether the fans may run, the advice says."));
  const footer = h("footer", legend(["box", t("Triggered"), INK]), colourBar(DEMAND, [0, 1], "VDI"));
  return {
    element: card("demand", t("Ventilation demand index"), null, intro, maps.element, footer),
    redraw: maps.redraw,
  };
}
