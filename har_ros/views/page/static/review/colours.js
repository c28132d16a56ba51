// A colour for each name. Steps of the golden angle keep any number of them far apart.

import { UNKNOWN } from "./labels.js";

const hues = new Map();

/** `lightness` is that of `--bar-fill` or `--bar-edge` in base.css. */
export function labelColour(name, lightness) {
  if (!name || name === UNKNOWN) return `hsl(212 10% ${lightness})`;
  if (!hues.has(name)) hues.set(name, (205 + 137.5 * hues.size) % 360);
  return `hsl(${hues.get(name)} 52% ${lightness})`;
}
