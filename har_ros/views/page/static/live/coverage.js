// Where on the floor people were seen whole, and where only in part.

import { jointsOf } from "../shared/stage.js";

const CELL_M = 0.2;
const MOST_CELLS = 2000;
const TORSO = 2;

export class Coverage {
  #cells = new Map();

  add(people) {
    for (const person of people) {
      const torso = jointsOf(person)[TORSO];
      if (!torso) continue;
      const [x, y] = torso.map((metres) => Math.round(metres / CELL_M) * CELL_M);
      const cell = this.#cells.get(`${x} ${y}`) ?? { x, y, share: Number(person.is_whole) };
      cell.share += (person.is_whole - cell.share) / 8;
      cell.level = cell.share > 0.5 ? "good" : "bad";
      this.#cells.set(`${x} ${y}`, cell);
      if (this.#cells.size > MOST_CELLS) this.#cells.delete(this.#cells.keys().next().value);
    }
  }

  marks() {
    return [...this.#cells.values()];
  }

  clear() {
    this.#cells.clear();
  }
}
