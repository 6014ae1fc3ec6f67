// Forms in a dialog. Every wrong field is marked at once, whether the page or the API finds the fault.

import { fromWallTime, now, wallTime } from "./clock.js";
import { button, fill, h, select, toast } from "./dom.js";
import { explain } from "./explain.js";
import { readNumber } from "./numbers.js";
import { t } from "./words.js";

const CLOCK_SLACK_MS = 600_000;

/**
 * Kinds are those of <input>, and "time" for depot time. With `options` it is a list. An empty one reads as null.
 * `limits` are the field's in the API's schema; `past` says that a time cannot lie ahead.
 */
export function field(name, text, settings = {}) {
  const { kind = "text", value = null, options, required = false, hint, wide, limits = {}, past } = settings;
  const shown = value === null ? "" : kind === "time" ? wallTime(value) : String(value);
  const type = { time: "datetime-local", number: "text" }[kind] ?? kind;
  const inputMode = kind === "number" && !(limits.minimum < 0) ? "decimal" : ""; // that keypad has no minus
  const input = options ? select(options, shown, { name }) : h("input", { name, type, inputMode, value: shown });
  const problem = h("small.problem", { role: "alert" });
  const element = h(
    `label.field${wide ? ".wide" : ""}`,
    h("span", text),
    input,
    hint && h("small.muted", hint),
    problem,
  );

  function read() {
    if (input.value === shown && kind !== "file") return value; // an untouched time keeps its seconds
    if (!input.value.trim()) return null;
    if (kind === "file") return input.files[0];
    if (kind === "number") return readNumber(input.value);
    return kind === "time" ? fromWallTime(input.value) : input.value.trim();
  }

  function complaint() {
    if (input.validity.badInput) return t("This is not complete or not valid.");
    if (!input.value.trim()) return required ? t("Fill this in.") : "";
    if (kind === "time" && !/^(199|2[01]\d)\d-/.test(input.value)) return t("Check the year.");
    if (past && new Date(read()) - now() > CLOCK_SLACK_MS) return t("The time must not lie in the future.");
    return kind === "number" ? numberComplaint(read(), limits) : "";
  }

  function complain(text) {
    fill(problem, text);
    input.ariaInvalid = Boolean(text);
    if (!text) return;
    element.closest("details")?.setAttribute("open", "");
    input.focus();
  }

  if (kind === "number") input.onchange = () => Number.isFinite(read()) && (input.value = read()); // shows what was read
  return { name, element, input, read, complaint, complain };
}

function numberComplaint(number, { type, minimum, exclusiveMinimum, maximum }) {
  if (!Number.isFinite(number)) return t("Write digits only, such as 4000 or 6.5.");
  if (type === "integer" && !Number.isInteger(number)) return t("Write a whole number.");
  if (number <= exclusiveMinimum) return t("Enter more than {limit}.", { limit: exclusiveMinimum });
  if (number < minimum) return t("Enter at least {limit}.", { limit: minimum });
  return number > maximum ? t("Enter at most {limit}.", { limit: maximum }) : "";
}

/** Fields under a heading, folded away unless `open`. */
export function section(title, fields, open) {
  return { fields, element: h("details.wide", { open }, h("summary", title), laidOut(fields)) };
}

function laidOut(parts) {
  return h(
    "div.fields",
    parts.map((each) => each.element),
  );
}

/**
 * `submit` gets the values by name, and returns a short confirmation or an element to show in place of the form.
 * Before it, `check` may return complaints by name, and `doubts` sentences that the keeper must then confirm.
 * With `cancel`, leaving the form while `submit` runs calls that instead, and `submit` then says how it ended.
 */
export function openForm({ title, intro, fields: parts = [], action = t("Save"), check, doubts, submit, cancel }) {
  const fields = parts.flatMap((part) => part.fields ?? part);
  const problem = h("div.problem", { role: "alert" });
  const send = h("button.button.primary", action);
  const close = () => dialog.close();
  let questioned = null; // the values whose doubts are on show

  function mark(complaints) {
    for (const each of [...fields].reverse()) each.complain(complaints[each.name] ?? "");
    return fields.some((each) => complaints[each.name]);
  }

  async function question(values) {
    const asked = questioned === JSON.stringify(values) ? [] : ((await doubts?.(values)) ?? []);
    if (!asked.length) return false;
    questioned = JSON.stringify(values);
    fill(problem, h("div.question", h("b", t("Is this right?")), ...asked.map((text) => h("p", text))));
    fill(send, t("Save anyway"));
    send.scrollIntoView({ block: "nearest" });
    return true;
  }

  function refused(error) {
    const offered = (error.options ?? []).map((name) => [name, t("The message below names this.")]);
    mark({ ...Object.fromEntries(offered), ...error.fields });
    if (fields.some(({ name }) => error.fields?.[name])) return;
    const { text, detail } = explain(error);
    const said = offered.length ? h("p.remedies", text.replace(/；|; /g, "$&\n")) : h("p", text); // one to a line
    fill(problem, said, detail && h("p.detail", detail));
    for (const each of [send, problem]) each.scrollIntoView({ block: "nearest" });
  }

  async function onsubmit(event) {
    event.preventDefault();
    fill(problem);
    const [wrong, right] = [fields.filter((each) => each.complaint()), fields.filter((each) => !each.complaint())];
    const values = Object.fromEntries(right.map((each) => [each.name, each.read()]));
    if (mark({ ...check?.(values), ...Object.fromEntries(wrong.map((each) => [each.name, each.complaint()])) })) return;
    send.disabled = true;
    try {
      if (await question(values)) return;
      const outcome = await submit(values);
      dispatchEvent(new Event("changed"));
      if (outcome instanceof Element)
        return void fill(dialog, h("h2", title), outcome, h("footer", button(t("Close"), close)));
      close();
      toast(outcome);
    } catch (error) {
      refused(error);
    } finally {
      send.disabled = false;
    }
  }

  function oninput() {
    questioned = null;
    fill(send, action);
  }

  function leave(event) {
    event.preventDefault();
    if (cancel && send.disabled) cancel();
    else close();
  }

  function onclose() {
    if (cancel && send.disabled) dialog.showModal(); // a repeated Escape cannot be refused, but the outcome must show
    else dialog.remove();
  }

  const footer = h("footer", button(t("Cancel"), leave), send);
  const form = h(
    "form",
    { noValidate: true, onsubmit, oninput },
    h("h2", title),
    intro && h("p.muted", intro),
    laidOut(parts),
    problem,
    footer,
  );
  const oncancel = (event) => event.target === dialog && leave(event); // a file chooser's own bubbles up too
  const dialog = h("dialog", { ariaLabel: title, oncancel, onclose }, form);
  document.body.append(dialog);
  dialog.showModal();
}
