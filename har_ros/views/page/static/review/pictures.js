// The skeletons at any time. Only a few chunks are held, and one is asked for at a time.

import { get } from "../shared/api.js";

const MOST_CHUNKS = 48;
/** A picture stands for this long if no other follows. */
const LASTS_S = 1;

export class Pictures {
  #chunks = new Map();
  #preview = { pictures: [], from: NaN, to: NaN };
  #isAsking = false;

  /** `onArrival` is called when there may be a better answer. */
  constructor(recording, onArrival) {
    Object.assign(this, { recording, onArrival });
  }

  /** The picture; null if there is none, and undefined while it is on its way. */
  at(time) {
    const { about, chunks, state } = this.recording;
    const slot = Math.floor(time / about.chunk_s);
    if (!chunks.has(slot) && !state.is_read && time >= state.read) return this.#ahead(time);
    const missing = [slot, slot + 1, slot - 1].find((it) => chunks.has(it) && !this.#chunks.has(it));
    if (missing !== undefined) this.#ask("pictures", { slot: missing }, (got) => this.#keep(missing, got));
    if (missing === slot) return undefined;
    return nearest([slot - 1, slot].flatMap((it) => this.#chunks.get(it) ?? []), time);
  }

  #ahead(time) {
    const { pictures, from, to } = this.#preview;
    if (from <= time && time <= to) return nearest(pictures, time);
    this.#ask("preview", { time }, (got) => {
      const times = [time, ...got.map((it) => it.time)];
      this.#preview = { pictures: got, from: Math.min(...times), to: Math.max(...times) };
    });
    return undefined;
  }

  #keep(slot, pictures) {
    this.#chunks.set(slot, pictures);
    if (this.#chunks.size > MOST_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
  }

  async #ask(path, query, take) {
    if (this.#isAsking) return;
    this.#isAsking = true;
    const got = await get(path, query).catch(() => null); // the page says when `har view` is gone
    this.#isAsking = false;
    if (!got) return;
    take(got);
    this.onArrival();
  }
}

function nearest(pictures, time) {
  const picture = pictures.findLast((it) => it.time <= time + 0.002) ?? pictures[0];
  return picture && Math.abs(time - picture.time) <= LASTS_S ? picture : null;
}
