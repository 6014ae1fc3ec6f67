// A warehouse's shape and cables. The service draws each change before it is saved.

import { call, get, mayOperate, warehousePath } from "../shared/api.js";
import { field } from "../shared/dialog.js";
import { button, fill, h, toast } from "../shared/dom.js";
import { cableName, planOf, svg } from "../charts/drawing.js";
import { explain } from "../shared/explain.js";
import { figure } from "../shared/format.js";
import { readNumber } from "../shared/numbers.js";
import { t } from "../shared/words.js";

const RING_COLOURS = ["#1d4d3b", "#b35806", "#245f94", "#62449c"];

export function layoutButton(id) {
  const open = () =>
    get(warehousePath(id, "layout")).then(
      (view) => openLayoutForm(id, view),
      (error) => toast(explain(error).text),
    );
  return mayOperate() && button(t("Cable layout"), open);
}

function refusal(error) {
  const { text, detail } = explain(error);
  return [h("p", text), detail && h("p.detail", detail)];
}

function openLayoutForm(id, saved) {
  const { layout } = saved;
  let [asked, dealsOut] = [0, false];
  const shapes = [
    ["flat", t("Flat house")],
    ["round", t("Round silo")],
  ];
  const shape = field("shape", t("Shape"), { value: layout.shape, options: shapes });
  const diameter = field("diameter_m", t("Diameter, m"), { kind: "number", value: layout.diameter_m });
  const ends = [
    ["floor", t("End level at the floor")],
    ["top", t("Begin level at the top")],
  ];
  const levelAt = field("level_at", t("Cables of unequal length"), { value: layout.level_at, options: ends });
  const rings = field("rings", t("Cables on each ring"), {
    hint: t("From the centre, in the table's order: 1, 6, 10."),
  });
  const radii = field("radii_m", t("Radius of each ring, m"), { hint: t("If you know them: 0, 6, 11.5.") });
  const [plan, table, problem] = [h("figure"), h("div.cables"), h("div.problem", { role: "alert" })];
  const send = h("button.button.primary", t("Save"));
  const columns = { name: t("Name"), sensors: t("Sensors"), ring: t("Ring"), x_m: "x, m", y_m: "y, m" };

  const rows = layout.cables.map((cable) => {
    const where = cableName({ ...cable, name: null });
    const inputs = Object.entries(columns).map(([name, text]) =>
      h("input", {
        name,
        ariaLabel: `${text}: ${where}`,
        value: cable[name] ?? "",
      }),
    );
    const share = h("td");
    const cells = inputs.map((input) => h(`td.${input.name}`, input));
    return { cable, inputs, share, element: h("tr", h("th", where), cells, share) };
  });
  const heads = Object.entries(columns).map(([name, text]) => h(`th.${name}`, text));
  fill(
    table,
    h(
      "table",
      h("tr", h("th", t("Stored at")), heads, h("th", t("Weight"))),
      rows.map(({ element }) => element),
    ),
  );

  const readCell = ({ name, value }) => (value.trim() === "" ? null : name === "name" ? value.trim() : readNumber(value));

  /** Only what was changed, so that a colleague's edit in the meantime stands. */
  function changes() {
    const differing = (values, old) =>
      Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== old[name]));
    const cables = rows.flatMap(({ cable, inputs }) => {
      const own = differing(Object.fromEntries(inputs.map((input) => [input.name, readCell(input)])), cable);
      return Object.keys(own).length ? { row: cable.row, column: cable.column, ...own } : [];
    });
    return {
      ...differing({ shape: shape.read(), diameter_m: diameter.read(), level_at: levelAt.read() }, saved.layout),
      cables,
    };
  }

  function show({ drawing }) {
    const dot = (cable, r) => {
      const colour = drawing.radius ? RING_COLOURS[(cable.line[0] - 1) % RING_COLOURS.length] : RING_COLOURS[0];
      return svg("circle", { r: Math.min(r, 7), fill: colour }, svg("title", {}, cableName(cable)));
    };
    const note = drawing.weighted
      ? t("In a mean, each cable counts by the grain that it stands for.")
      : t("Until every cable has a place, all count alike in a mean.");
    fill(plan, drawing.cables.length && planOf(drawing, t("Cable layout"), dot), h("p.note", note));
    for (const { cable, inputs, share } of rows) {
      const drawn = drawing.cables.find(({ row, column }) => row === cable.row && column === cable.column);
      inputs[0].placeholder = drawn?.name ?? "";
      inputs[1].placeholder = drawn?.sensors ?? "";
      fill(share, figure(drawn?.share_pct, "%"));
    }
  }

  /** Rings that were typed in are dealt out into the table, where single cables can then be corrected. */
  async function draw(changed) {
    const turn = ++asked;
    dealsOut ||= [rings.name, radii.name].includes(changed);
    const list = (each) =>
      each
        .read()
        ?.split(/[\s,，、+]+/)
        .filter(Boolean)
        .map(readNumber) ?? null;
    dialog.dataset.shape = shape.read();
    const body = {
      ...changes(),
      ...(dealsOut && shape.read() === "round" && { rings: list(rings), radii_m: list(radii) }),
    };
    try {
      const view = await call("POST", warehousePath(id, "layout/preview"), { body });
      if (turn !== asked) return;
      if (body.rings)
        rows.forEach(({ inputs }, index) =>
          inputs.slice(2).forEach((input) => (input.value = view.layout.cables[index][input.name] ?? "")),
        );
      dealsOut = false;
      fill(problem);
      show(view);
      drawnAs = JSON.stringify(changes());
    } catch (error) {
      if (turn === asked) fill(problem, refusal(error));
    }
  }

  let [drawnAs, drawing] = [JSON.stringify(changes()), null];

  async function onsubmit(event) {
    event.preventDefault();
    send.disabled = true;
    await drawing;
    const unreadable = [diameter.input, ...rows.flatMap(({ inputs }) => inputs)].find((input) => Number.isNaN(readCell(input)));
    if (unreadable) fill(problem, t("This is not complete or not valid."));
    unreadable?.focus();
    try {
      if (problem.textContent || drawnAs !== JSON.stringify(changes())) return;
      await call("PATCH", warehousePath(id, "layout"), { body: changes() });
      location.reload(); // every picture and block depends on the layout
    } catch (error) {
      fill(problem, refusal(error));
    } finally {
      send.disabled = false;
    }
  }

  const onchange = ({ target }) => (drawing = draw(target.name));
  // Enter ends an entry, so that it is drawn; only the button saves.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    onchange(event);
  };
  const form = h(
    "form",
    { noValidate: true, onsubmit, onchange, onkeydown },
    h("h2", t("Cable layout")),
    h("p.muted", t("Say where the cables hang: on rings, or by x and y. The readings stay as they are.")),
    h(
      "div.sides",
      h(
        "div.fields",
        shape.element,
        h("div.round-only", diameter.element, rings.element, radii.element, levelAt.element),
      ),
      plan,
    ),
    table,
    problem,
    h(
      "footer",
      button(t("Cancel"), () => dialog.close()),
      send,
    ),
  );
  const dialog = h("dialog.layout", { ariaLabel: t("Cable layout"), onclose: () => dialog.remove() }, form);
  dialog.dataset.shape = layout.shape;
  show(saved);
  document.body.append(dialog);
  dialog.showModal();
}
