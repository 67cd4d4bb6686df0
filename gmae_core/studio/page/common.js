// Talking to the server, and making elements. Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function request(method, path, body) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`api/${path}`, {
    method,
    body: json ? JSON.stringify(body) : body,
    headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => {
    throw new Error("The studio does not answer. Is gmae studio still running?");
  });
  if (!response.ok) {
    throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  }
  return response.headers.get("Content-Type").includes("json") ? response.json() : response.blob();
}

let toastTimer;
export function toast(text, isError = false) {
  Object.assign($("toast"), { textContent: text, hidden: false, className: isError ? "error" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), isError ? 9000 : 4000);
}
