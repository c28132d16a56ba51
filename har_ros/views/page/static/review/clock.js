// The page's time as people read it: the recording's own, or the time of day if that is a date.

const STEPS_S = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200,
];
const DAY_S = 86400;

const two = (number) => String(number).padStart(2, "0");

export function duration(seconds, digits = 0) {
  const tenths = Math.floor(Math.abs(seconds) * 10 + 0.01);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const fields = [
    ...(hours ? [hours, two(minutes)] : [minutes]),
    two(Math.floor(tenths / 10) % 60),
  ];
  return `${seconds < -0.05 ? "−" : ""}${fields.join(":")}${digits ? `.${tenths % 10}` : ""}`;
}

export class Clock {
  constructor(recording) {
    this.recording = recording;
  }

  text(time, digits = 1) {
    const seconds = this.#local(time);
    if (!this.recording.about.is_dated) return duration(seconds, digits);
    const ofDay = (seconds + 0.001) % DAY_S;
    return ofDay < 3600
      ? duration(ofDay + 3600, digits).replace("1", "0")
      : duration(ofDay, digits);
  }

  day(time) {
    return new Date(1000 * this.#stamp(time)).toLocaleDateString([], { dateStyle: "medium" });
  }

  /** Round times within a window, at least `apartS` apart, each with its text. */
  ticks({ start, end }, apartS) {
    const step = STEPS_S.find((it) => it >= apartS) ?? DAY_S * Math.ceil(apartS / DAY_S);
    const starts = this.recording.state.stretches
      .map(([from]) => from)
      .filter((from) => start < from && from < end);
    const ticks = [];
    for (const [n, from] of [start, ...starts].entries()) {
      const first = from + Math.ceil(this.#local(from) / step) * step - this.#local(from);
      for (let time = first; time < (starts[n] ?? end); time += step) {
        if (ticks.length && time - ticks.at(-1).time < 0.99 * apartS) continue;
        const isDay = this.recording.about.is_dated && step >= DAY_S;
        ticks.push({ time, text: isDay ? this.day(time) : this.text(time + 0.001, step < 1) });
      }
    }
    return ticks;
  }

  #stamp(time) {
    const { about, state } = this.recording;
    return time + (state.stretches.findLast(([from]) => from <= time)?.[1] ?? about.first_stamp);
  }

  #local(time) {
    const stamp = this.#stamp(time);
    return this.recording.about.is_dated
      ? stamp - 60 * new Date(1000 * stamp).getTimezoneOffset()
      : stamp;
  }
}
