// The skeletons at any time. Only a few chunks are held, and one is asked for at a time.

import { get } from "../shared/api.js";

const MOST_CHUNKS = 48;
/** A picture stands for this long if no other follows. */
const LASTS_S = 1;

export class Pictures {
  /** Whether the last answer was for another time. */
  isLate = true;
  #chunks = new Map();
  #preview = { pictures: [], from: NaN, to: NaN };
  #isAsking = false;
  #last = null;

  /** `onArrival` is called when there may be a better answer. */
  constructor(recording, onArrival) {
    Object.assign(this, { recording, onArrival });
  }

  /** Null if there is none. While it is on its way, that of a time that was asked for before. */
  at(time, isPlaying) {
    const found = this.#held(time);
    const slot = this.#slot(time);
    this.isLate = found === undefined;
    if (this.isLate) this.#ask(time);
    else if (isPlaying && this.recording.chunks.has(slot + 1) && !this.#chunks.has(slot + 1)) {
      this.#ask((slot + 1.5) * this.recording.about.chunk_s, false);
    }
    return (this.#last = this.isLate ? this.#last : found);
  }

  #slot(time) {
    return Math.floor(time / this.recording.about.chunk_s);
  }

  #held(time) {
    const { chunks, state } = this.recording;
    const slot = this.#slot(time);
    if (!chunks.has(slot) && !state.is_read && time >= state.read) {
      const { pictures, from, to } = this.#preview;
      return from <= time && time <= to ? nearest(pictures, time) : undefined;
    }
    if (chunks.has(slot) && !this.#chunks.has(slot)) return undefined;
    return nearest(
      [slot - 1, slot].flatMap((it) => this.#chunks.get(it) ?? []),
      time,
    );
  }

  async #ask(time, isWanted = true) {
    if (this.#isAsking) return;
    const slot = this.#slot(time);
    const isRead = this.recording.chunks.has(slot);
    this.#isAsking = true;
    const pictures = await (isRead ? get("pictures", { slot }) : get("preview", { time })).catch(
      () => null,
    );
    this.#isAsking = false;
    if (!pictures) return; // the page says when `har view` is gone
    if (isRead) {
      this.#chunks.set(slot, pictures);
      if (this.#chunks.size > MOST_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
    } else {
      const times = [time, ...(pictures.length ? pictures.map((it) => it.time) : [time + LASTS_S])];
      this.#preview = { pictures, from: Math.min(...times), to: Math.max(...times) };
    }
    if (isWanted) this.#last = nearest(pictures, time);
    this.onArrival();
  }
}

function nearest(pictures, time) {
  const picture = pictures.findLast((it) => it.time <= time + 0.002) ?? pictures[0];
  return picture && Math.abs(time - picture.time) <= LASTS_S ? picture : null;
}
