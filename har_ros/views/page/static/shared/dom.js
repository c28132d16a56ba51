// Building the page. Text only ever becomes text nodes, and the server's policy forbids the rest.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Leaves equal text alone, so that a screen reader does not repeat it and a selection stays. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

const shown = new WeakMap();

/** Fills a container with `build(value)`, unless it shows that value already. */
export function fill(container, value, build) {
  const key = JSON.stringify(value);
  if (shown.get(container) === key) return;
  shown.set(container, key);
  container.replaceChildren(...build(value));
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const percent = (share) => `${Math.round(100 * share)}%`;

let toastTimer;
const clearToast = () => (byId("toast").textContent = "");
for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, clearToast, true);

/** A problem stays until the next key or click. */
export function toast(text, isProblem = false) {
  Object.assign(byId("toast"), { textContent: text, className: isProblem ? "bad" : "" });
  clearTimeout(toastTimer);
  if (!isProblem) toastTimer = setTimeout(clearToast, 3000);
}
