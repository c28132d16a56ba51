// Searches among spans: objects with a `start` and an `end` in seconds, sorted by their starts.

const SHORTEST_GAP_S = 0.6;

export const byStart = (a, b) => a.start - b.start;
export const length = (span) => span.end - span.start;

/** The index of the first span that starts at `time` or later. */
export function indexAt(spans, time) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].start < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A sorted list that finds those of its spans which meet a stretch of time. */
export class Spans {
  constructor(spans = []) {
    this.all = spans.toSorted(byStart);
    let reach = -Infinity;
    this.reaches = this.all.map((span) => ({ start: (reach = Math.max(reach, span.end)) }));
  }

  between(start, end) {
    const candidates = this.all.slice(indexAt(this.reaches, start), indexAt(this.all, end + 1e-9));
    return candidates.filter((span) => span.end >= start);
  }

  /** The parts of a span that none of these covers, if they last long enough to hold an activity. */
  gapsIn({ start, end }) {
    const gaps = [];
    for (const span of [...this.between(start, end), { start: end, end }]) {
      if (span.start - start >= SHORTEST_GAP_S) gaps.push({ start, end: span.start });
      start = Math.max(start, span.end);
    }
    return gaps;
  }

  /** Those about the same person that share at least half of the shorter span. */
  matching(span) {
    return this.between(span.start, span.end).filter((other) => {
      const shared = Math.min(span.end, other.end) - Math.max(span.start, other.start);
      return isAbout(other, span.person) && shared >= Math.min(length(span), length(other)) / 2;
    });
  }
}

/** A `person` of null stands for everyone. */
export const isAbout = (span, person) =>
  span.person === null || person === null || span.person === person;
