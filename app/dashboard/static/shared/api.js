// The REST API, and who is signed in to it.

import { setClock } from "./clock.js";
import { language } from "./words.js";

const ROLES = ["viewer", "operator", "admin"];
const READ_TIMEOUT_MS = 20_000;

export let session = null;

export class ApiError extends Error {
  /** From a problem document. The status is 0 when there was no answer. */
  constructor(status, detail, { code, fields = {}, options = [] } = {}) {
    super(detail);
    Object.assign(this, { status, code, fields, options });
  }
}

export function address(path, query = {}) {
  const stated = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `api/v1/${path}${stated.length ? "?" : ""}${new URLSearchParams(stated)}`;
}

export function warehousePath(id, rest) {
  return `warehouses/${encodeURIComponent(id)}${rest ? `/${rest}` : ""}`;
}

export async function call(method, path, { query, body, headers } = {}) {
  const response = await fetch(address(path, query), {
    method,
    body: body && JSON.stringify(body),
    signal: method === "GET" ? AbortSignal.timeout?.(READ_TIMEOUT_MS) : null,
    headers: { ...usualHeaders(), ...(body && { "Content-Type": "application/json" }), ...headers },
  }).catch(() => Promise.reject(new ApiError(0, "")));
  if (response.ok) return response.status === 204 ? null : response.json();
  throw refusal(path, response.status, await response.json().catch(() => null)); // a proxy's error page is no JSON
}

/** `onProgress` gets the share that has been sent, which `fetch` cannot tell. */
export function postFile(path, file, { onProgress, signal }) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", address(path));
    for (const header of Object.entries(usualHeaders())) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.upload.onload = () => onProgress(1);
    request.onloadend = () =>
      request.status === 200 ? resolve(request.response) : reject(refusal(path, request.status, request.response));
    signal.onabort = () => request.abort();
    request.send(file);
    if (signal.aborted) request.abort();
  });
}

function usualHeaders() {
  return {
    "Accept-Language": language,
    ...(session && { "X-CSRF-Token": session.csrf_token }),
    ...(location.protocol === "https:" && { "X-Forwarded-Proto": "https" }), // a Secure cookie, though a proxy says nothing
  };
}

function refusal(path, status, problem) {
  if (status === 401 && session) dispatchEvent(new Event("signedout"));
  if (status === 403 && session && path !== "session") checkSession().catch(() => {}); // the refusal itself is what gets shown
  return new ApiError(status, problem?.code ? problem.detail : "", problem ?? {});
}

export function get(path, query) {
  return call("GET", path, { query });
}

export async function getAll(path) {
  const items = [];
  for (let offset = 0; offset !== null;) {
    const page = await get(path, { offset, limit: 1000 });
    items.push(...page.items);
    offset = page.next_offset;
  }
  return items;
}

/** With a key it signs in; without, it asks whether the cookie still holds. */
export async function openSession(key) {
  session = null;
  const headers = { Authorization: `Bearer ${encodeURIComponent(key)}` };
  session = await (key ? call("POST", "session", { headers }) : get("session"));
  if (session) setClock(session.zone, session.now);
}

/** Tabs share the cookie, so another one may have signed out, or in with another key. */
export async function checkSession() {
  const current = await get("session");
  if (!session) return;
  if (current?.name === session.name) session = current;
  else dispatchEvent(new Event("signedout"));
}

/** Ends whichever session the browser has by now. */
export async function signOut() {
  const current = await get("session");
  if (current) await call("DELETE", "session", { headers: { "X-CSRF-Token": current.csrf_token } });
}

export function mayOperate() {
  return ROLES.indexOf(session.role) >= ROLES.indexOf("operator");
}
