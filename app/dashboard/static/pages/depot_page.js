// Every warehouse, most urgent first.

import { getAll, mayOperate } from "../shared/api.js";
import { age, now, shortTime } from "../shared/clock.js";
import { empty, fill, h, select } from "../shared/dom.js";
import { aboutHouse, actionText, actionTone, figure, pill, standing, tone, trend } from "../shared/format.js";
import { equipmentPill, lifeText, switched } from "../cards/summer_parts.js";
import { runNowButton } from "../forms/run_now.js";
import { uploadButton } from "../forms/upload_form.js";
import { label, t } from "../shared/words.js";

// Kept while the keeper looks at a warehouse and comes back.
let chosenGroup = "all";
let searched = "";
let chosenOrder = "urgency";

// The smaller comes first. The API's own order is by urgency, and settles ties.
const RANKS = {
  urgency: () => 0,
  warm_days: ({ summary }) => -(summary?.life?.warm_days ?? 0),
  days_left: ({ summary }) => summary?.life?.days_left ?? 1e9 - (summary?.life?.warm_days ?? 0),
};

/** Whatever the case, and whether or not it was typed in full-width letters and digits. */
function isNamed({ id, facts }, typed) {
  const plain = (text) => text.normalize("NFKC").replaceAll("。", ".").toLowerCase().trim();
  return plain(`${id} ${facts.name ?? ""}`).includes(plain(typed));
}

function groups() {
  const toned =
    (...tones) =>
    (house) =>
      tones.includes(actionTone(house.summary));
  return [
    ["all", t("All warehouses"), () => true],
    ["alarm", t("To inspect"), toned("alarm")],
    ["go", t("Fans to start, run or stop"), (house) => toned("go", "stop")(house) || switched(house.summary).length],
    ["wait", t("Waiting"), toned("wait")],
    ["stop", t("With unseen alerts"), (house) => house.unacknowledged_alerts > 0],
  ];
}

export function depotPage() {
  const [tiles, list, updated] = [h("div.tiles"), h("div.card.houses"), h("p.muted")];
  const oninput = ({ isComposing }) => {
    if (isComposing && !houses.some((house) => isNamed(house, search.value))) return; // pinyin on its way to a name
    searched = search.value;
    show();
  };
  const hint = t("Find a warehouse");
  const search = h("input", { type: "search", placeholder: hint, ariaLabel: hint, value: searched, oninput });
  search.addEventListener("compositionend", oninput);
  const planLink = h("a.button", { href: "#/plan" }, t("Depot plan"));
  const orders = [
    ["urgency", t("Most urgent first")],
    ["warm_days", t("Most warm days first")],
    ["days_left", t("Least storage life first")],
  ];
  const onchange = () => {
    chosenOrder = order.value;
    show();
  };
  const order = select(orders, chosenOrder, { ariaLabel: t("Order"), onchange });
  const tools = h("div.tools", search, order, planLink, mayOperate() && [uploadButton(), runNowButton()]);
  let houses = [];

  function tile([name, text, belongs]) {
    const count = houses.filter(belongs).length;
    const onclick = () => {
      chosenGroup = name;
      show();
    };
    const properties = { type: "button", id: `group-${name}`, ariaPressed: name === chosenGroup, onclick };
    return h(`button.tile.${count ? name : "none"}`, properties, h("b", String(count)), h("span", text));
  }

  function show() {
    houses = houses.map((house) => ({ ...house, summary: standing(house.summary) }));
    const belongs = groups().find(([name]) => name === chosenGroup)[2];
    const shown = houses.filter((house) => belongs(house) && isNamed(house, searched));
    const rank = RANKS[chosenOrder];
    shown.sort((a, b) => rank(a) - rank(b));
    const focused = document.activeElement.id; // a keyboard keeps its place among the new tiles and rows
    fill(tiles, houses.length && groups().map(tile));
    if (!houses.length) fill(list, noHouses());
    else fill(list, shown.length ? [columnNames(), shown.map(row)] : empty(t("No warehouse matches.")));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  async function load() {
    houses = await getAll("warehouses");
    fill(updated, t("Updated {time}, depot time", { time: shortTime(now()) }));
    show();
  }

  document.title = `${t("Depot")} · Granair`;
  const element = h("div.page.depot", h("div.heading", h("div", h("h1", t("Depot")), updated), tools), tiles, list);
  return { element, load, show };
}

function noHouses() {
  const next = mayOperate()
    ? t("There are no warehouses yet. Upload a file of readings, or connect the depot's database in the settings.")
    : t("There are no warehouses yet. Ask an operator to upload readings.");
  return empty(next, mayOperate() && uploadButton());
}

function figureNames() {
  return [t("Mean"), t("Hottest"), t("7-day change"), t("Last scan")];
}

function columnNames() {
  const names = [t("Warehouse"), t("What to do now"), ...figureNames(), t("Alerts")];
  return h(
    "div.house.names",
    { ariaHidden: true },
    names.map((name) => h("span", name)),
  );
}

function row({ id, facts, summary, outdated, ...alerts }) {
  const scanned = summary?.last_scan ? age(summary.last_scan) : "–";
  const figures = [
    figure(summary?.mean_c, "°C"),
    figure(summary?.hottest_c, "°C"),
    trend(summary?.trend_c_per_week),
    scanned,
  ];
  const gas = summary?.gas_warning;
  const isOld = summary?.why.code === "stale_grain" || summary?.forecast.state === "stale";
  return h(
    `a.house.${tone(summary)}`,
    { href: `#/warehouse/${encodeURIComponent(id)}`, id: `house-${encodeURIComponent(id)}` },
    h("div.name", h("b", facts.name || id), h("small", aboutHouse(id, facts))),
    h(
      "div.what",
      pill(tone(summary), actionText(summary)),
      switched(summary).map(equipmentPill),
      outdated && pill("stop", t("Advised {age}", { age: age(summary.time) })),
      h("p", summary?.why.text ?? t("Advice follows within a minute of the first readings.")),
      gas && gas.text !== summary.why.text && h("p.gas.sealed", gas.text),
      chosenOrder !== "urgency" && summary?.life && h("p.life", lifeText(summary.life)),
    ),
    figureNames().map((name, index) =>
      h(`div.figure${index === 3 && isOld ? ".old" : ""}`, h("small", name), figures[index]),
    ),
    h("div.alerted", alertCount(alerts)),
  );
}

function alertCount({ open_alerts, unacknowledged_alerts, gravest_alert }) {
  if (!open_alerts) return h("span.muted", "–");
  const unseen = unacknowledged_alerts && h("small", t("{count} unseen", { count: unacknowledged_alerts }));
  const open = open_alerts !== unacknowledged_alerts && h("small", t("{count} open", { count: open_alerts }));
  return [pill(gravest_alert, label("severity", gravest_alert)), open, unseen];
}
