// Draws the lanes of the window, and under them the whole recording.

import { Surface, colour, line } from "../shared/surface.js";
import { labelColour } from "./colours.js";

export const LANES = {
  axis: { top: 0, height: 22 },
  label: { top: 24, height: 40, name: "Labels" },
  prediction: { top: 67, height: 40, name: "Model" },
  alert: { top: 110, height: 20, name: "Alerts" },
  movement: { top: 133, height: 32, name: "Motion" },
  whole: { top: 176, height: 20, name: "Whole" },
};
const FASTEST_CM_S = 120;
const MOST_ROWS = 3;
const TICK_PX = 72;

export class Timeline {
  /** The lanes start here, after their names. */
  left = 54;
  /** Where each bar was last drawn: its item, and its x, y, width and height. */
  bars = [];
  /** A bar that is being dragged: `{ item, span }`. */
  dragged = null;
  #columns = new Map();

  constructor(canvas, { recording, labels, player, editor, clock }, redraw) {
    Object.assign(this, { recording, labels, player, editor, clock });
    this.surface = new Surface(canvas, redraw);
  }

  get width() {
    return this.surface.width - this.left;
  }

  get whole() {
    const end = Math.max(this.player.end, this.player.window.end);
    return { start: 0, end, width: end };
  }

  x(time, window = this.player.window) {
    return this.left + ((time - window.start) / window.width) * this.width;
  }

  timeAt(x, window = this.player.window) {
    return window.start + ((x - this.left) / this.width) * window.width;
  }

  draw() {
    if (this.width < 1) return;
    const {
      labels,
      player,
      recording: { state },
    } = this;
    const { start, end } = player.window;
    const pen = this.surface.cleared();
    for (const { top, height, name } of Object.values(LANES).filter((lane) => lane.name)) {
      pen.fillStyle = colour("sunken");
      pen.fillRect(this.left, top, this.width, height);
      pen.fillStyle = colour("quiet");
      pen.fillText(name, 0, top + height / 2);
    }
    pen.beginPath();
    pen.rect(this.left, 0, this.width, this.surface.height);
    pen.clip();
    this.#axis(pen);
    this.#movement(pen, LANES.movement, player.window);
    if (!state.is_predicted) this.#pending(pen, LANES.prediction, state.predicted, player.window);
    this.bars = [];
    this.#lane(pen, LANES.label, labels.saved.between(start, end));
    this.#lane(pen, LANES.prediction, labels.predictions.between(start, end));
    this.#lane(pen, LANES.alert, labels.alerts.between(start, end));
    this.#selection(pen);
    this.#overview(pen);
    Object.assign(pen, { strokeStyle: colour("text"), fillStyle: colour("text"), lineWidth: 1.5 });
    const x = this.x(player.time);
    line(pen, [x, 16], [x, LANES.movement.top + LANES.movement.height]);
    line(pen, [x - 4, 15], [x + 4, 15], [x, 21], [x - 4, 15]);
    pen.fill();
  }

  #axis(pen) {
    const { window } = this.player;
    Object.assign(pen, { strokeStyle: colour("line"), fillStyle: colour("quiet"), lineWidth: 1 });
    for (const { time, text } of this.clock.ticks(window, (window.width * TICK_PX) / this.width)) {
      const x = Math.round(this.x(time)) + 0.5;
      line(pen, [x, 2], [x, LANES.movement.top + LANES.movement.height]);
      if (x + pen.measureText(text).width + 4 < this.surface.width) pen.fillText(text, x + 4, 9);
    }
  }

  /** The highest speed at each pixel, or -1 where nobody is in view. Kept while the window stays. */
  #speeds(lane, window) {
    const { about, chunks } = this.recording;
    const key = [window.start, window.width, this.width, chunks.size].join();
    if (this.#columns.get(lane)?.key === key) return this.#columns.get(lane).speeds;
    const speeds = new Float32Array(Math.ceil(this.width)).fill(-1);
    const mark = (time, seconds, people, speed) => {
      const [from, to] = [time, time + seconds].map((it) => this.x(it, window) - this.left);
      for (
        let x = Math.max(Math.floor(from), 0);
        people > 0 && x < Math.min(to, speeds.length);
        x++
      ) {
        speeds[x] = Math.max(speeds[x], speed);
      }
    };
    const isCoarse = window.width / this.width > about.chunk_s;
    for (const chunk of this.recording.chunksBetween(window.start, window.end)) {
      const time = chunk.slot * about.chunk_s;
      if (isCoarse) mark(time, about.chunk_s, chunk.crowd, chunk.speed);
      else
        chunk.speeds.forEach((speed, step) =>
          mark(time + (step - 0.5) * about.step_s, about.step_s, chunk.people[step], speed),
        );
    }
    return this.#columns.set(lane, { key, speeds }).get(lane).speeds;
  }

  #movement(pen, lane, window) {
    Object.assign(pen, { fillStyle: colour("unknown"), globalAlpha: 0.55 });
    pen.beginPath();
    this.#speeds(lane, window).forEach((speed, x) => {
      const height = 1.5 + (lane.height - 4) * Math.min(speed / FASTEST_CM_S, 1);
      if (speed >= 0) pen.rect(this.left + x, lane.top + lane.height - height, 1, height);
    });
    pen.fill();
    pen.globalAlpha = 1;
    const { state } = this.recording;
    if (!state.is_read) this.#pending(pen, lane, state.read, window);
  }

  /** Hatches the time that is yet to be worked through. */
  #pending(pen, { top, height }, from, window) {
    Object.assign(pen, { strokeStyle: colour("line"), lineWidth: 1 });
    const first = Math.max(this.x(from, window), this.left - height);
    for (let x = first; x < this.surface.width; x += 9)
      line(pen, [x, top + height], [x + height, top]);
  }

  /** Bars that overlap share the lane's height. Those too thin to see are drawn once a pixel. */
  #lane(pen, lane, items) {
    const ends = [];
    let thinAt = NaN;
    const bars = items.flatMap((item) => {
      const span = this.dragged?.item === item ? this.dragged.span : item;
      const [x, right] = [this.x(span.start), this.x(span.end)];
      if (right - x < 2 && thinAt === (thinAt = Math.round(x / 2))) return [];
      const free = ends.findIndex((end) => end <= x + 3);
      const row = free >= 0 ? free : Math.min(ends.length, lane.height > 30 ? MOST_ROWS - 1 : 0);
      ends[row] = right;
      return { item, x, width: Math.max(right - x, item.kind === "alert" ? 5 : 2), row };
    });
    const height = (lane.height - 4) / ends.length;
    for (const bar of bars) {
      this.bars.push(
        Object.assign(bar, {
          y: lane.top + 2 + bar.row * height,
          height: height - (ends.length > 1),
        }),
      );
      this.#bar(pen, bar);
    }
  }

  /** A saved label is solid, a proposal is dashed, and a prediction that is dealt with is pale. */
  #bar(pen, { item, x, y, width, height }) {
    const isAlert = item.kind === "alert";
    const isOutline = item.status === "open" || item.kind === "draft";
    const edge = isAlert ? colour("bad") : labelColour(item.label, colour("bar-edge"));
    const fill = isAlert ? edge : labelColour(item.label, colour("bar-fill"));
    if (width < 4) {
      pen.fillStyle = isOutline ? fill : edge;
      return pen.fillRect(x, y, width, height);
    }
    const [left, right] = [Math.max(x, this.left - 9), Math.min(x + width, this.surface.width + 9)];
    const strength = { agreed: 0.55, differs: 0.55, rejected: 0.25 }[item.status] ?? 1;
    pen.save();
    pen.beginPath();
    pen.roundRect(left + 0.5, y + 0.5, right - left - 1, height - 1, 4);
    Object.assign(pen, {
      fillStyle: fill,
      strokeStyle: edge,
      lineWidth: 1,
      globalAlpha: isOutline ? 0.35 : strength,
    });
    pen.fill();
    pen.globalAlpha = strength;
    pen.setLineDash(isOutline ? [4, 3] : []);
    if (strength === 1) pen.stroke();
    pen.clip();
    Object.assign(pen, {
      fillStyle: colour(isAlert ? "card" : "text"),
      globalAlpha: Math.sqrt(strength),
    });
    if (width > 22) pen.fillText(item.label, Math.max(x, this.left) + 5, y + height / 2 + 0.5);
    Object.assign(pen, { fillStyle: colour("doubtful"), globalAlpha: 1 });
    if (item.doubt) pen.fillRect(left, y + height - 3, right - left, 3);
    pen.restore();
  }

  #selection(pen) {
    const { editor, dragged } = this;
    const span = dragged?.span ?? editor.span;
    if (!span) return;
    const [x, width] = [this.x(span.start), this.x(span.end) - this.x(span.start)];
    if (span.kind === "draft") {
      const bar = {
        item: editor.selection,
        x,
        width,
        y: LANES.label.top + 2,
        height: LANES.label.height - 4,
      };
      this.bars.push(bar);
      this.#bar(pen, { ...bar, item: span });
    }
    Object.assign(pen, {
      fillStyle: colour("accent"),
      strokeStyle: colour("accent"),
      lineWidth: 2,
      globalAlpha: 0.1,
    });
    pen.fillRect(
      x,
      LANES.label.top,
      width,
      LANES.movement.top + LANES.movement.height - LANES.label.top,
    );
    pen.globalAlpha = 1;
    const bar = this.bars.findLast((it) => it.item === editor.selection);
    pen.beginPath();
    if (bar) pen.roundRect(bar.x, bar.y, bar.width, bar.height, 4);
    pen.stroke();
  }

  #overview(pen) {
    const { whole, labels, player } = this;
    const { top, height } = LANES.whole;
    this.#movement(pen, LANES.whole, whole);
    for (const [spans, name, tall] of [
      [labels.saved, "accent", 4],
      [labels.alerts, "bad", 8],
    ]) {
      pen.fillStyle = colour(name);
      let reached = 0;
      for (const span of spans.all) {
        const x = this.x(span.start, whole);
        const right = Math.max(this.x(span.end, whole), x + 2);
        if (right > reached + 1) pen.fillRect(x, top, (reached = right) - x, tall);
      }
    }
    const [from, to] = [player.window.start, player.window.end].map((time) => this.x(time, whole));
    Object.assign(pen, { strokeStyle: colour("text"), lineWidth: 1 });
    pen.strokeRect(from + 0.5, top + 0.5, Math.max(to - from - 1, 2), height - 1);
  }
}
