// The time that is shown, and the window of the timeline around it.

import { clamp } from "../shared/dom.js";

const NARROWEST_S = 1;
const USUAL_WINDOW_S = 60;

export class Player {
  time = 0;
  speed = 1;
  isPlaying = false;
  #from = 0;
  #width = USUAL_WINDOW_S;
  #stopAt = Infinity;
  #lastMs = 0;

  constructor(recording, onChange) {
    Object.assign(this, { recording, onChange });
  }

  get end() {
    return this.recording.state.end;
  }

  /** While the recording is read, its end may yet move. */
  get #limit() {
    return this.recording.state.is_read
      ? Math.max(this.end, NARROWEST_S)
      : Math.max(this.end, this.time, USUAL_WINDOW_S);
  }

  get window() {
    const width = Math.min(this.#width, this.#limit);
    const start = clamp(this.#from, 0, this.#limit - width);
    return { start, end: start + width, width };
  }

  seek(time) {
    this.time = clamp(time, 0, this.recording.state.is_read ? this.end : Math.max(this.end, time));
    this.#stopAt = Infinity;
    this.#follow();
  }

  pause() {
    this.isPlaying = false;
    this.onChange();
  }

  play(stopAt = Infinity) {
    if (this.time >= this.end) this.seek(0);
    Object.assign(this, { isPlaying: true });
    [this.#stopAt, this.#lastMs] = [stopAt, performance.now()];
    this.onChange();
  }

  /** Plays a span once, with all of it in the window if it fits. */
  playSpan({ start, end }) {
    this.seek(start);
    const { end: last, width } = this.window;
    if (end > last - width / 10) this.#from = start - width / 5;
    if (start < this.end) this.play(end);
  }

  /** To be called for each frame of the screen. */
  advance() {
    if (!this.isPlaying) return;
    const [beforeMs, last] = [this.#lastMs, Math.min(this.#stopAt, this.end)];
    this.#lastMs = performance.now();
    this.time = Math.min(
      this.time + (this.speed * Math.min(this.#lastMs - beforeMs, 250)) / 1000,
      last,
    );
    this.isPlaying = this.time < last;
    this.#follow();
  }

  zoom(factor, about = this.time) {
    const { start, width } = this.window;
    this.#width = clamp(width * factor, NARROWEST_S, Math.max(this.#limit, USUAL_WINDOW_S));
    this.#from = about - ((about - start) * this.#width) / width;
    this.onChange();
  }

  pan(seconds) {
    this.#from = this.window.start + seconds;
    this.onChange();
  }

  #follow() {
    const { start, end, width } = this.window;
    if (this.time < start || this.time > end) this.#from = this.time - width / 5;
    this.onChange();
  }
}
