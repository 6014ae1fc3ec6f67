// Each block's priority from day to day.

import { card, empty, h } from "./dom.js";
import { blockPlace, span } from "./format.js";
import { axis, Chart, dayAxis, dayLine, INK, MUTED } from "./plot.js";
import { colourScale, legend, PRIORITY } from "./scales.js";
import { label, t } from "./words.js";

const LEVELS = Object.keys(PRIORITY);
const BLOCKS_SHOWN = 20;

export function priorityCard(view) {
  const { days, basis } = view.days;
  const weight = ({ priority }) => priority.reduce((sum, level, day) => sum + LEVELS.indexOf(level) * (basis[day] === "forecast" ? 100 : 1), 0);
  const triggered = view.days.blocks.filter(weight).sort((a, b) => weight(b) - weight(a));
  const blocks = triggered.slice(0, BLOCKS_SHOWN);
  const title = t("Priority timeline");
  if (!blocks.length) return { element: card("priority", title, null, empty(t("No block triggers on any of these days."))), redraw() {} };

  const cells = {
    type: "heatmap",
    x: days,
    y: blocks.map(({ sensors }) => t("R{row} C{column} L{layer}", { row: span(sensors[0]), column: span(sensors[1]), layer: span(sensors[2]) })),
    z: blocks.map(({ priority }) => priority.map((level) => LEVELS.indexOf(level))),
    text: blocks.map((block) => block.priority.map((level, day) => `${blockPlace(block)}<br>${days[day]} · ${label("priority", level)}`)),
    hoverinfo: "text",
    colorscale: colourScale(Object.values(PRIORITY)),
    zmin: 0,
    zmax: LEVELS.length - 1,
    ygap: 3,
    showscale: false,
  };
  const firstAhead = days[basis.indexOf("forecast")];
  const chart = new Chart(title, () => ({
    data: [cells],
    layout: {
      height: 50 + blocks.length * (blocks.length > 10 ? 17 : 28),
      margin: { l: 10, r: 16, t: 20, b: 24 },
      xaxis: dayAxis({ nticks: 6 }),
      yaxis: axis({ type: "category", autorange: "reversed", showgrid: false, dtick: 1 }),
      shapes: [dayLine(view.fields.day, { color: INK, width: 1.5 }), ...(firstAhead ? [dayLine(firstAhead, { color: MUTED, width: 1, dash: "dot" })] : [])],
      annotations: firstAhead ? [{ x: firstAhead, yref: "paper", y: 1, xanchor: "left", yanchor: "bottom", showarrow: false, text: `${label("basis", "forecast")} →` }] : [],
    },
  }));
  const intro = h("p.note", t("Blocks that trigger: {count} of {total}, the most pressing first.", { count: triggered.length, total: view.days.blocks.length }));
  const rest = triggered.length > blocks.length && h("span.note", t("{count} more", { count: triggered.length - blocks.length }));
  const footer = h("footer", legend(...LEVELS.map((level) => ["swatch", label("priority", level), PRIORITY[level]])), rest);
  return { element: card("priority", title, null, intro, chart.element, footer), redraw: () => chart.redraw() };
}
