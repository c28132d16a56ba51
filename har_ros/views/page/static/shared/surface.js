// A canvas that stays sharp at any size, in the page's colours.

const darkness = matchMedia("(prefers-color-scheme: dark)");
const colours = new Map();
darkness.addEventListener("change", () => colours.clear());

/** The value of a variable in base.css. */
export function colour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  }
  return colours.get(name);
}

export class Surface {
  width = 0;
  height = 0;

  /** `redraw` is called when the size or the colours change. */
  constructor(canvas, redraw) {
    this.canvas = canvas;
    new ResizeObserver(([{ contentRect }]) => {
      ({ width: this.width, height: this.height } = contentRect);
      canvas.width = Math.round(this.width * devicePixelRatio);
      canvas.height = Math.round(this.height * devicePixelRatio);
      redraw();
    }).observe(canvas);
    darkness.addEventListener("change", redraw);
  }

  /** A context for a new picture, in CSS pixels. */
  cleared() {
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  }
}

export function line(pen, ...points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

export function disc(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}
