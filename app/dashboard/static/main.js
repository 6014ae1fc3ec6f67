// Signs in, then shows the page that the address names and keeps it current.

import { checkSession, get, openSession, session } from "./shared/api.js";
import { depotPage } from "./pages/depot_page.js";
import { fill, h } from "./shared/dom.js";
import { failure } from "./shared/explain.js";
import { header, StatusBanner } from "./pages/frame.js";
import { planPage } from "./pages/plan_page.js";
import { dropCharts } from "./charts/plot.js";
import { depotRecordsPage, houseRecordsPage } from "./pages/records_page.js";
import { showSignIn } from "./pages/sign_in.js";
import { warehousePage } from "./pages/warehouse_page.js";
import { loadWords } from "./shared/words.js";

const REFRESH_EVERY_MS = 60_000;
const AFTER_A_CHANGE_MS = [0, 4000, 15_000]; // the worker needs a moment to take it into the advice

const wordsLoaded = loadWords();
let refresh = null;

function namedPage() {
  const [, page, name] = /^#\/(warehouse|records)\/(.+)/.exec(location.hash) ?? [];
  const id = name && new URLSearchParams(`id=${name.replaceAll("+", "%2B")}`).get("id");
  if (id) return page === "records" ? houseRecordsPage(id) : warehousePage(id);
  if (location.hash === "#/records") return depotRecordsPage();
  return location.hash === "#/plan" ? planPage() : depotPage();
}

function showPage() {
  const [main, banner, page] = [h("main"), new StatusBanner(), namedPage()];
  dropCharts();
  fill(document.body, header(), banner.element, main);
  scrollTo(0, 0);
  let newest = 0;
  refresh = async () => {
    const turn = ++newest; // a slow earlier refresh must not take down a later one's warning
    try {
      await page.load();
      if (!page.element.isConnected) fill(main, page.element);
      const [status] = await Promise.all([get("status"), checkSession()]);
      if (turn === newest) banner.show(status);
    } catch (error) {
      if (!page.element.isConnected) return void fill(main, h("div.card", failure(error, refresh)));
      banner.showLost(error);
      page.show(); // a go-ahead may have run out
    }
  };
  refresh();
}

/** A link into the API that was refused for want of a session comes here as #then=PATH, and is now followed. */
function enter() {
  const path = new URLSearchParams(location.hash.slice(1)).get("then");
  if (path) history.replaceState(null, "", "#/");
  showPage(); // it stays if the link is a download
  if (path) location.assign(`api/v1/${path}`);
}

function askForKey(error) {
  refresh = null;
  dropCharts();
  showSignIn(enter, error);
}

async function route() {
  const key = /^#key=(.+)/.exec(location.hash)?.[1];
  if (key) history.replaceState(null, "", "#/");
  try {
    await Promise.all([wordsLoaded, (key || !session) && openSession(key)]);
  } catch (error) {
    return wordsLoaded.then(() => askForKey(error));
  }
  return session ? enter() : askForKey();
}

/** The Enter that picks a character and the Escape that drops it belong to the input method, not to a form or dialog. */
function leaveToInputMethod(event) {
  const isComposing = event.isComposing || event.keyCode === 229; // Safari ends the composition before it sends the key
  if (!isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("keydown", leaveToInputMethod, { capture: true });
addEventListener("hashchange", route);
addEventListener("changed", () => AFTER_A_CHANGE_MS.forEach((delay) => setTimeout(() => refresh?.(), delay)));
addEventListener("signedout", () => location.reload());
document.addEventListener("visibilitychange", () => document.hidden || refresh?.());
setInterval(() => document.hidden || refresh?.(), REFRESH_EVERY_MS);
route();
