// The dialogue that teaches the model from the labels.

import { post } from "../shared/api.js";
import { byId, element, sentence, setText, toast } from "../shared/dom.js";
import { count, swatch } from "./panels.js";

const FEWEST_EXAMPLES = 2;

export class Teaching {
  /** What the user has ticked or unticked. Teaching always starts from the first model. */
  #choices = new Map();
  #problem = "";
  #wasBusy = false;

  constructor(recording, labels, redraw) {
    Object.assign(this, { recording, labels });
    byId("begin").onclick = async () => {
      const names = [...byId("lessons").querySelectorAll(":checked")].map((box) => box.value);
      for (const name of names) this.#choices.set(name, true);
      this.#problem = await post("teach", { names }).then(
        () => "",
        (error) => error.message,
      );
      if (!this.#problem) recording.state.teaching = { is_over: false };
      redraw();
    };
  }

  open() {
    const examples = new Map();
    for (const { label } of this.labels.saved.all)
      examples.set(label, (examples.get(label) ?? 0) + 1);
    const items = [...examples].map(([name, number]) => {
      const isNew = !this.recording.model.labels.includes(name);
      const disabled = number < FEWEST_EXAMPLES;
      const checked = !disabled && (this.#choices.get(name) ?? isNew);
      const onchange = (event) => this.#choices.set(name, event.target.checked);
      const label = element(
        "label",
        { className: "row" },
        element("input", { type: "checkbox", value: name, checked, disabled, onchange }),
        swatch(name),
        element("bdi", { className: "cut" }, name),
        element(
          "span",
          { className: "quiet push" },
          `${isNew ? "new" : "known"}, ${count(number, "example")}`,
        ),
      );
      return element("li", {}, label);
    });
    byId("lessons").replaceChildren(
      ...(items.length ? items : [element("li", {}, "Nothing is labelled yet.")]),
    );
    byId("teach").showModal();
  }

  show() {
    const { teaching } = this.recording.state;
    const isBusy = Boolean(teaching && !teaching.is_over);
    const problem =
      this.#problem || (teaching?.problem && sentence(`nothing was taught: ${teaching.problem}`));
    const words =
      problem || (isBusy ? "Teaching…" : teaching ? `The new model is ${teaching.output}` : "");
    Object.assign(byId("taught"), {
      hidden: !words,
      className: `banner ${problem ? "bad" : isBusy ? "unknown" : "good"}`,
    });
    setText(byId("taught"), words);
    byId("begin").ariaDisabled = isBusy;
    if (this.#wasBusy && !isBusy && !byId("teach").open) toast(words, Boolean(problem));
    this.#wasBusy = isBusy;
  }
}
