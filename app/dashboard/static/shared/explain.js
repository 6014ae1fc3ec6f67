// Failures in the keeper's language, with what to do next. The API words its own refusals.

import { ApiError } from "./api.js";
import { button, empty, h } from "./dom.js";
import { t } from "./words.js";

const WORDED_BY_THE_API = [409, 413, 422];

function byStatus(status) {
  if (status === 0) return t("Granair does not answer. Check the network and that the service runs.");
  if (status === 401) return t("This key is not valid. Check it, or ask your administrator for a new one.");
  if (status === 403) return t("Your key may not do this. Ask your administrator for an operator's key.");
  if (status === 404) return t("This does not exist, or no longer does.");
  if (status === 413) return t("The file is too large. Split it, and upload the parts.");
  if (status < 500) return t("This was not accepted, and nothing was saved. Check what you entered.");
  return t("Granair could not do this. Try again shortly; if it lasts, tell your administrator.");
}

/** `text` is for the keeper; `detail` says more, where there is more. */
export function explain(error) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return { text: byStatus(500), detail: error.message };
  }
  if (!error.code) return { text: error.message || byStatus(error.status), detail: "" }; // not the API's own answer
  if (error.status === 404) return { text: byStatus(404), detail: error.message };
  if (WORDED_BY_THE_API.includes(error.status)) return { text: error.message, detail: "" };
  return { text: byStatus(error.status), detail: error.status === 401 ? "" : error.message };
}

export function failure(error, retry) {
  const { text, detail } = explain(error);
  const element = empty(text, detail && h("p.detail", detail), retry && button(t("Try again"), retry));
  return Object.assign(element, { role: "alert" });
}
