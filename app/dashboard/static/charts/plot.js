// Charts by plotly.js, which is fetched when the first one comes into view. Only charts in view are redrawn.
// plotly.js reads markup in its labels, so what a user typed must pass `asText` on its way into a chart.

import { ApiError } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { failure } from "../shared/explain.js";

export const INK = "#1c2620";
export const MUTED = "#5f6b63";
export const RULE = "#e6e9e4";

const CONFIG = { displayModeBar: false, scrollZoom: false, showTips: false, doubleClick: false };
const charts = new Map();
let loading = null;

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) charts.get(target)?.setVisible(isIntersecting);
});
const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) charts.get(target)?.resized();
});

function plotly() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = null;
      reject(new ApiError(0, ""));
    };
    document.head.append(
      h("script", { src: new URL("../plotly.min.js", import.meta.url), onload: () => resolve(window.Plotly), onerror }),
    );
  });
  return loading;
}

export function asText(typed) {
  return typed.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function axis(properties) {
  return { fixedrange: true, zeroline: false, gridcolor: RULE, automargin: true, ...properties };
}

export function dayAxis(properties) {
  return axis({
    type: "date",
    tickformat: "%m-%d",
    hoverformat: "%Y-%m-%d",
    showgrid: false,
    tickangle: 0,
    ...properties,
  });
}

/** A line from the top to the bottom of a chart. */
export function dayLine(day, line) {
  return { type: "line", x0: day, x1: day, yref: "paper", y0: 0, y1: 1, line };
}

export class Chart {
  #visible = false;
  #due = false;
  #busy = false;
  #width = null; // at which it was last drawn

  /**
   * `figure(width)` gives `{ data, layout }`, with the height in the layout, or a promise of that.
   * `listen(on)` is for a chart whose points can be chosen; `on(name, handler)` subscribes to an event of plotly.js.
   */
  constructor(description, figure, listen) {
    this.element = h("div.chart", { role: "img", ariaLabel: description });
    Object.assign(this, { figure, listen });
    charts.set(this.element, this);
    watcher.observe(this.element);
    resizer.observe(this.element);
    this.redraw();
  }

  redraw() {
    this.#due = true;
    this.#drawIfDue();
  }

  setVisible(visible) {
    this.#visible = visible;
    this.#drawIfDue();
  }

  resized() {
    if (this.#width !== null && this.element.clientWidth !== this.#width) this.redraw();
  }

  async #drawIfDue() {
    if (!this.#due || !this.#visible || this.#busy) return;
    [this.#due, this.#busy, this.#width] = [false, true, this.element.clientWidth];
    try {
      const [library, figure] = await Promise.all([plotly(), this.figure(this.#width)]);
      await new Promise((resolve) => setTimeout(resolve)); // lets clicks and scrolling in between the charts
      if (this.element.isConnected) await this.#draw(library, figure);
    } catch (error) {
      window.Plotly?.purge(this.element);
      fill(
        this.element,
        failure(error, () => this.redraw()),
      );
    }
    this.#busy = false;
    this.#drawIfDue();
  }

  async #draw(library, { data, layout }) {
    const isNew = !this.element.data;
    if (isNew) fill(this.element);
    const font = { family: getComputedStyle(document.body).fontFamily, size: 11, color: MUTED };
    const hoverlabel = { bgcolor: "#fff", bordercolor: RULE, font: { ...font, size: 12, color: INK } };
    const common = { width: this.#width, font, hoverlabel, showlegend: false, dragmode: false, paper_bgcolor: "#fff" };
    await library.react(this.element, data, { ...common, ...layout }, { ...CONFIG });
    if (!isNew || !this.listen) return;
    this.listen((name, handler) => this.element.on(name, handler));
    this.element.on("plotly_hover", () => this.element.classList.add("pointing"));
    this.element.on("plotly_unhover", () => this.element.classList.remove("pointing"));
  }
}

/** Fills an element with what `build` gives. Each new chart holds its forerunner's height, so the page does not jump. */
export function rebuildCharts(element, build) {
  const heights = [...element.querySelectorAll(".chart")].map((chart) => chart.offsetHeight);
  dropCharts(element);
  const built = fill(element, build()).querySelectorAll(".chart");
  if (built.length === heights.length) built.forEach((chart, at) => chart.style.setProperty("--held", `${heights[at]}px`));
}

/** Frees the charts inside an element that is about to be replaced. */
export function dropCharts(inside = document.body) {
  for (const element of charts.keys()) {
    if (element.isConnected && !inside.contains(element)) continue;
    watcher.unobserve(element);
    resizer.unobserve(element);
    window.Plotly?.purge(element);
    charts.delete(element);
  }
}
