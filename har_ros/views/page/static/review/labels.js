// The saved labels, and how the model's predictions stand to them.

import { get, post } from "../shared/api.js";
import { Spans, length } from "./spans.js";

export const UNKNOWN = "unknown";
const SURE = 0.6;
/** A tab undoes only its own changes, also after a reload. */
const TAB = (sessionStorage.tab ??= crypto.randomUUID());

/** `Pick up` and `pick_up` are read as one label. */
const spelling = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ");
const agree = (a, b) => spelling(a.label) === spelling(b.label);

export class Labels {
  state = { labels: [], rejected: [], revision: "" };
  /** The names in use. Each keeps its place, and so its key and its colour. */
  names = [];

  constructor(recording) {
    this.recording = recording;
    this.compare();
  }

  async load() {
    this.#take(await get("labels"));
  }

  /** Sends a change, and returns the labels that it made. */
  async send(path, body) {
    const before = new Set(this.state.labels.map((it) => it.key));
    try {
      this.#take(await post(path, { ...body, tab: TAB }));
    } catch (error) {
      await this.load().catch(() => {});
      throw error;
    }
    return this.saved.all.filter((it) => !before.has(it.key));
  }

  /**
   * Gives each prediction a `status`: `open` (a proposal), `rejected`, `agreed` or `differs`.
   * An item that is worth a look gets a `doubt`, in words.
   */
  compare() {
    const { predictions, alerts, state } = this.recording;
    const rejected = new Spans(this.state.rejected);
    this.saved = new Spans(this.state.labels.map((it) => Object.assign(it, { kind: "label" })));
    this.predictions = new Spans(predictions);
    this.alerts = new Spans(alerts);
    for (const it of predictions) {
      const met = this.saved.matching(it);
      // A brief label does not settle a long prediction.
      const labels = met.reduce((sum, each) => sum + length(each), 0) >= length(it) / 4 ? met : [];
      if (labels.some((label) => agree(label, it))) it.status = "agreed";
      else if (rejected.matching(it).some((other) => agree(other, it))) it.status = "rejected";
      else it.status = labels.length ? "differs" : "open";
      const doubt = it.label === UNKNOWN ? "needs a name" : it.confidence < SURE ? "unsure" : "";
      it.doubt = it.status === "open" ? doubt : "";
    }
    for (const it of this.saved.all) {
      const said = this.predictions.matching(it);
      const other = said.find(
        (each) =>
          ["differs", "open"].includes(each.status) && each.label !== UNKNOWN && !agree(each, it),
      );
      const isMissed =
        (state.is_predicted || it.end < state.predicted) && !said.some((each) => agree(each, it));
      it.doubt = other ? `model: ${other.label}` : isMissed ? "model: nothing" : "";
    }
    this.proposals = predictions.filter((it) => it.status === "open");
    this.items = new Spans([...this.saved.all, ...this.proposals, ...alerts]);
  }

  #take(state) {
    this.state = state;
    this.names = [...new Set([...this.names, ...state.labels.map((it) => it.label)])];
    this.compare();
  }
}
