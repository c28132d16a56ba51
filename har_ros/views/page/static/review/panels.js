// The text around the timeline: the list, the selection, the names in use, and how things stand.

import { byId, element, fill, percent, sentence, setText } from "../shared/dom.js";
import { duration } from "./clock.js";
import { labelColour } from "./colours.js";
import { indexAt, length } from "./spans.js";

/** The list holds this many items on either side of the time shown. */
const NEAR = 25;
const KINDS = { label: "Label", prediction: "Proposal", draft: "Not saved yet", alert: "Alert" };

export const count = (number, word) =>
  `${number.toLocaleString()} ${word}${number === 1 ? "" : "s"}`;

export function swatch(name, kind = "") {
  const made = element("span", { className: `swatch ${kind}` });
  made.style.setProperty("--colour", labelColour(name, "var(--bar-edge)"));
  return made;
}

export class Panels {
  #scrolledTo = null;

  constructor(parts, run) {
    Object.assign(this, parts, { run });
  }

  show(picture) {
    this.#showPlayer();
    this.#showList();
    this.#showSelection(picture);
    this.#showNames();
    this.#showProgress();
  }

  #showPlayer() {
    const { player, clock, recording } = this;
    const [now, rest] = byId("time").children;
    setText(now, clock.text(player.time));
    setText(
      rest,
      recording.about.is_dated ? clock.day(player.time) : `of ${clock.text(player.end, 0)}`,
    );
    setText(byId("play").firstChild, player.isPlaying ? "Pause" : "Play");
    Object.assign(byId("timeline"), {
      ariaValueNow: player.time.toFixed(2),
      ariaValueMax: player.end,
      ariaValueText: now.textContent,
    });
  }

  #showList() {
    const { labels, player, editor, clock, recording } = this;
    const list = byId("list").querySelector("ol");
    const at = indexAt(labels.items.all, player.time + 0.001);
    const first = Math.max(Math.floor(at / NEAR) - 1, 0) * NEAR;
    const items = (this.listed = labels.items.all.slice(first, first + 3 * NEAR));
    const isWorking = !recording.state.is_predicted;
    const rows = items.map((it) => [it.kind, it.start, it.label, it.person, it.doubt]);
    fill(list, rows.length ? rows : isWorking, () => {
      const words = isWorking
        ? "Nothing yet."
        : "The model proposes nothing. Press M for the next movement.";
      if (!items.length) return [element("li", { className: "quiet" }, words)];
      return items.map((it, n) => {
        const note =
          it.doubt ||
          (it.kind === "prediction"
            ? percent(it.confidence)
            : it.kind === "label"
              ? "saved"
              : "alert");
        const button = element(
          "button",
          { onclick: () => this.#choose(this.listed[n]) },
          element("time", {}, clock.text(it.start)),
          swatch(it.label, it.kind),
          element(
            "bdi",
            { className: "cut" },
            it.label,
            this.#whose(it) && ` · ${this.#whose(it)}`,
          ),
          element("small", { className: `cut ${it.doubt ? "doubtful" : ""}` }, note.slice(0, 26)),
        );
        return element("li", { className: it.kind }, button);
      });
    });
    // The list is one stop for the Tab key. The arrow keys go through it.
    const selected = items.indexOf(editor.selection);
    const current = selected >= 0 ? selected : Math.max(at - first - 1, 0);
    const buttons = list.querySelectorAll("button");
    buttons.forEach((button, n) =>
      Object.assign(button, {
        ariaCurrent: n === selected ? "true" : null,
        tabIndex: n === current ? 0 : -1,
      }),
    );
    if (buttons[current] && this.#scrolledTo !== (this.#scrolledTo = buttons[current])) {
      list.scrollTop = buttons[current].offsetTop - list.clientHeight / 3;
    }
    setText(
      byId("counts"),
      `${count(labels.saved.all.length, "label")} · ${count(labels.proposals.length, "proposal")}`,
    );
  }

  /** Names the person only where there are several. */
  #whose(item) {
    return item.person !== null && this.recording.crowd(item) > 1 ? `person ${item.person}` : "";
  }

  #choose(item) {
    this.run(() => {
      this.editor.select(item);
      this.player.playSpan(item);
    });
  }

  #showSelection(picture) {
    const { editor, clock, recording } = this;
    const it = editor.span;
    const inView = picture?.people.map((each) => each.person) ?? [];
    const isCrowded = inView.length > 1 || Boolean(it && recording.crowd(it) > 1);
    const words =
      it &&
      [
        it.label || "New span",
        it.status && it.status !== "open" ? "Prediction" : KINDS[it.kind],
        `${clock.text(it.start)} to ${clock.text(it.end)} (${length(it) < 60 ? `${length(it).toFixed(1)} s` : duration(length(it))})`,
        it.kind === "prediction" && `${percent(it.confidence)} sure`,
        it.kind === "label" && it.doubt,
        it.detail && sentence(it.detail),
      ].filter(Boolean);
    const hint = "Press ↓ for the next proposal or M for the next movement, or drag along a lane.";
    fill(byId("selection"), words, () => [
      ...(words ? [element("b", {}, element("bdi", {}, words[0])), " "] : []),
      element("span", { className: "quiet" }, words ? words.slice(1).join(" · ") : hint),
    ]);
    setText(byId("remove").firstChild, it?.kind === "label" ? "Delete" : "Reject");
    const field = byId("label");
    if (document.activeElement !== field) field.value = editor.hasName ? it.label : "";

    const chosen = editor.canEdit ? it.person : editor.person;
    const people = [...new Set([...inView, chosen].filter(Boolean))].sort();
    byId("who").hidden = !isCrowded;
    fill(byId("person"), people, () => [
      new Option("Everyone", ""),
      ...people.map((name) => new Option(`Person ${name}`, name)),
    ]);
    byId("person").value = chosen ?? "";
  }

  #showNames() {
    const { labels, editor, recording } = this;
    fill(byId("palette"), labels.names, (names) => {
      if (!names.length)
        return [
          element(
            "p",
            { className: "quiet" },
            "The names that you use appear here, under the keys 1 to 9.",
          ),
        ];
      return names.map((name, n) =>
        element(
          "button",
          { onclick: () => this.run(() => editor.name(name)) },
          swatch(name),
          element("bdi", { className: "cut" }, name),
          n < 9 && element("kbd", { ariaHidden: "true" }, `${n + 1}`),
        ),
      );
    });
    for (const button of byId("palette").querySelectorAll("button"))
      button.disabled = !editor.canEdit;
    const known = [...new Set([...labels.names, ...recording.model.labels])];
    fill(byId("names"), known, () => known.map((name) => new Option("", name)));
  }

  #showProgress() {
    const { state, model } = this.recording;
    const upTo = (time) =>
      state.end > state.read || state.is_read
        ? percent(time / (state.end || 1))
        : this.clock.text(time, 0);
    const reading = state.is_read ? "" : `Reading: ${upTo(state.read)}. `;
    setText(
      byId("progress"),
      `${reading}${state.is_predicted ? "Model" : `Predicting: ${upTo(state.predicted)}, with`} ${model.name}`.replace(
        "Model ",
        "Model: ",
      ),
    );
  }
}
