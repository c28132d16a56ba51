// What `har view` has found in the recording so far. See `Session.news` in session.py.

import { get } from "../shared/api.js";

/** Movements closer than this are one. */
const PAUSE_S = 0.5;

export class Recording {
  state = { end: 0, read: 0, predicted: 0, problems: [], stretches: [], teaching: null };
  model = { name: "", labels: [] };
  predictions = [];
  alerts = [];
  movements = [];
  /** Each chunk's `people` and `speeds`, by its slot. */
  chunks = new Map();
  #heard = 0;

  constructor(about) {
    this.about = about;
  }

  /** Returns whether there was anything new. */
  async update() {
    const { news, ...state } = await get("news", { since: this.#heard });
    this.#heard += news.length;
    this.state = state;
    for (const item of news) {
      if (item.kind === "chunk") this.#addChunk(item);
      if (item.kind === "prediction") this.predictions.push(item);
      if (item.kind === "alert") this.alerts.push(item);
      if (item.kind === "model") Object.assign(this, { model: item, predictions: [], alerts: [] });
    }
    return news.length > 0;
  }

  /** The most people in view at once during a span: 0 for nobody, and -1 without frames. */
  crowd({ start, end }) {
    const { step_s: stepS, chunk_s: chunkS } = this.about;
    let most = -1;
    for (const { slot, people } of this.chunksBetween(start, end)) {
      for (const [step, count] of people.entries()) {
        const time = slot * chunkS + step * stepS;
        if (time + stepS > start && time <= end) most = Math.max(most, count);
      }
    }
    return most;
  }

  chunksBetween(start, end) {
    const [first, last] = [start, end].map((time) => Math.floor(time / this.about.chunk_s));
    if (last - first > this.chunks.size) {
      return [...this.chunks.values()].filter(({ slot }) => first <= slot && slot <= last);
    }
    return Array.from({ length: last - first + 1 }, (_, n) => this.chunks.get(first + n)).filter(
      Boolean,
    );
  }

  #addChunk(chunk) {
    const { step_s: stepS, chunk_s: chunkS, moving_cm_s: moving } = this.about;
    this.chunks.set(chunk.slot, {
      ...chunk,
      crowd: Math.max(...chunk.people),
      speed: chunk.speeds.reduce((a, b) => a + b) / chunk.speeds.length,
    });
    for (const [step, speed] of chunk.speeds.entries()) {
      if (speed < moving) continue;
      // A speed is that of the two steps before.
      const end = chunk.slot * chunkS + (step + 0.5) * stepS;
      const last = this.movements.at(-1);
      if (last && end - last.end <= PAUSE_S + stepS) last.end = end;
      else this.movements.push({ start: Math.max(end - 1.5 * stepS, 0), end });
    }
  }
}
