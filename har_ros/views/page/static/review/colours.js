// A colour for each name. Steps of the golden angle keep any number of them far apart.

import { colour } from "../shared/surface.js";
import { UNKNOWN } from "./labels.js";

const hues = new Map();

/** `shade` is `fill` or `edge`. */
export function labelColour(name, shade) {
  if (!name || name === UNKNOWN) return `hsl(212 10% ${colour(`bar-${shade}`)})`;
  if (!hues.has(name)) hues.set(name, (205 + 137.5 * hues.size) % 360);
  return `hsl(${hues.get(name)} 52% ${colour(`bar-${shade}`)})`;
}
