// What is selected, and what can be done to it.
//
// The selection is a saved `label`, a `prediction`, an `alert`, or a `draft`: a span that is not
// saved until it is accepted. A prediction or an alert that is moved becomes a draft.

import { clamp, toast } from "../shared/dom.js";
import { UNKNOWN } from "./labels.js";
import { length } from "./spans.js";

const SHORTEST_S = 0.1;

const bare = ({ start, end, label, person }) => ({ start, end, label, person });

const proposalOf = (item) => (item.kind === "prediction" ? item : item.proposal);

export class Editor {
  selection = null;
  /** Whom a new label is about where several are in view. Null is everyone. */
  person = null;

  constructor(recording, labels, player) {
    Object.assign(this, { recording, labels, player });
  }

  /** The selection as it is drawn. A draft that has only a start reaches to the time shown. */
  get span() {
    const { selection: it, player } = this;
    return it?.isOpen ? { ...it, end: Math.max(player.time, it.start) } : it;
  }

  get canEdit() {
    return this.selection !== null;
  }

  select(item) {
    this.selection = item;
    if (item?.person) this.person = item.person;
  }

  draft(span) {
    this.selection = { label: "", person: this.person, ...span, kind: "draft" };
  }

  /** Selects and plays the next of some sorted spans, or with a `direction` of -1 the one before. */
  jump(spans, direction, what) {
    const { selection: it, player } = this;
    const isHere = it && !it.isOpen && it.start <= player.time && player.time <= it.end;
    const from = isHere ? it.start : player.time;
    const at = isHere ? spans.indexOf(it) : -1;
    let found = spans[at + direction];
    if (at < 0 && direction < 0) found = spans.findLast((span) => span.start < from);
    else if (at < 0)
      found = spans.find((span) => span.start > from || (!isHere && span.start === from));
    if (!found) {
      const isPartial = direction > 0 && !this.recording.state.is_predicted;
      return toast(
        `No ${direction > 0 ? "later" : "earlier"} ${what}${isPartial ? " has been found yet" : ""}.`,
      );
    }
    if (found.kind) this.select(found);
    else this.draft({ start: found.start, end: found.end });
    player.playSpan(found.kind === "alert" ? { start: found.start, end: found.end + 1 } : found);
  }

  /** A start past the selection's end begins a new span. */
  startHere() {
    const {
      selection: it,
      player: { time },
    } = this;
    if (this.canEdit && !it.isOpen && time < it.end) return this.move({ start: time });
    this.draft({ start: time, end: time, isOpen: true });
  }

  endHere() {
    const {
      selection: it,
      player: { time },
    } = this;
    if (!this.canEdit || time <= it.start) return toast("Mark a start first, before this time.");
    return this.move({ end: time });
  }

  nudge(seconds) {
    const { start, end } = this.span;
    const step = clamp(seconds, -start, Math.max(this.player.end - end, 0));
    return this.move({ start: start + step, end: end + step });
  }

  async move(fields) {
    const it = this.selection;
    const moved = { ...bare(it), ...(it.kind === "alert" && { label: "" }), ...fields };
    if (it.kind === "label") await this.#replace(it, moved);
    else this.draft({ ...moved, proposal: proposalOf(it) });
  }

  async choosePerson(person) {
    this.person = person;
    if (this.canEdit && this.selection.kind !== "prediction")
      await this.move({ person, end: this.span.end });
  }

  /** Saves the selection under a name. After a proposal, it goes on to the next. */
  async name(label) {
    const it = this.span;
    if (it.kind === "label") return this.#replace(it, { ...bare(it), label });
    if (it.status === "agreed" && label === it.label) return toast("That is labelled already.");
    if (it.isOpen && length(it) < SHORTEST_S) return toast("Go on to where it ends, then name it.");
    const changes = [[null, this.#checked({ ...bare(it), label })]];
    if (!it.isOpen) {
      this.player.pause();
      this.player.seek(it.end);
    }
    // Wherever it was moved to, the proposal has been dealt with.
    await this.#settle({ changes, rejected: it.proposal ? [bare(it.proposal)] : [] });
  }

  get hasName() {
    const it = this.selection;
    return Boolean(it?.label) && it.label !== UNKNOWN && it.kind !== "alert";
  }

  /** The named proposals that lie wholly in the timeline's window. */
  shownProposals() {
    const { start, end } = this.player.window;
    return this.labels.proposals.filter(
      (it) => it.label !== UNKNOWN && start <= it.start && it.end <= end,
    );
  }

  async acceptShown() {
    const changes = this.shownProposals().map((it) => [null, this.#checked(bare(it))]);
    await this.labels.send("labels", { changes });
    this.selection = null;
    toast(`Accepted ${changes.length}.`);
  }

  async remove() {
    const it = this.selection;
    const proposal = proposalOf(it);
    await this.#settle({
      changes: it.kind === "label" ? [[it.key, null]] : [],
      rejected: proposal ? [bare(proposal)] : [],
    });
  }

  /** Undoes or redoes, and goes to what has come back. */
  async step(path) {
    const before = new Set(this.labels.proposals);
    const [label] = await this.labels.send(path);
    this.select(label ?? this.labels.proposals.find((it) => !before.has(it)) ?? null);
    this.player.pause();
    if (this.selection) this.player.seek(this.selection.start);
  }

  /** After the labels or the model have changed, the selection may be another object, or gone. */
  refresh() {
    const { selection: it, labels } = this;
    if (it?.kind === "label") {
      this.selection =
        labels.saved.between(it.start, it.end).find((other) => other.key === it.key) ?? null;
    } else if (it && it.kind !== "draft" && !this.recording[`${it.kind}s`].includes(it))
      this.selection = null;
  }

  async #replace(old, label) {
    if (length(label) < Math.min(SHORTEST_S, length(old)))
      throw new Error("That would be too short for a label.");
    const [made] = await this.labels.send("labels", { changes: [[old.key, label]] });
    if (made) this.selection = made;
  }

  #checked(label) {
    const crowd = this.recording.crowd(label);
    const { is_read: isRead, read } = this.recording.state;
    if (crowd < 1 && (isRead || label.end <= read)) throw new Error("Nobody is in view there.");
    // Trackers change their ids, so a label names a person only where it must.
    return crowd > 1 ? label : { ...label, person: null };
  }

  /** Moves on without waiting for the disk, and comes back if the change is refused. */
  async #settle(change) {
    const it = this.selection;
    this.selection = null;
    if (proposalOf(it)) this.#nextProposal(proposalOf(it));
    try {
      await this.labels.send("labels", change);
    } catch (error) {
      this.selection = it;
      this.player.pause();
      this.player.seek(it.isOpen ? this.player.time : it.start);
      throw error;
    }
  }

  #nextProposal(last) {
    const isNext = (it) => it.status === "open" && it.start >= last.start && it !== last;
    const next = this.labels.items.all.find(isNext);
    if (!next) {
      this.player.pause();
      return toast(
        this.recording.state.is_predicted
          ? "That was the last proposal."
          : "No later proposal has been found yet.",
      );
    }
    this.select(next);
    this.player.playSpan(next);
  }
}
