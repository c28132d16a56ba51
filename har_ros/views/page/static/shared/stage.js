// Draws people, the floor and the sensor. One with a tabindex turns, by dragging or arrow keys.

import { Camera } from "./camera.js";
import { clamp } from "./dom.js";
import { Surface, colour, disc, line } from "./surface.js";

const EMPTY = { people: [], floor_z: null, sensor: null };
const HEAD = 0;
const LONGEST_TAG = 40;
const MOST_GRID_LINES = 60;

/** Each joint as [x, y, z, isSeen], or null if it is lost. See `packed` in scene.py. */
export function jointsOf({ joints }) {
  return Array.from({ length: joints.length / 4 }, (_, joint) => {
    const [x, y, z, state] = joints.slice(4 * joint, 4 * joint + 4);
    return state ? [x / 1000, y / 1000, z / 1000, state === 2] : null;
  });
}

export class Stage {
  #shown = { picture: EMPTY, looks: [], marks: [] };

  constructor(canvas, bones, view) {
    this.bones = bones;
    this.camera = new Camera(view);
    this.surface = new Surface(canvas, () => this.#draw());
    if (canvas.hasAttribute("tabindex")) this.#letTurn(canvas);
  }

  /** `tag` gives a person's caption. `marks` are places on the floor, each with a colour. */
  show(picture, { tag = () => "", marks = [], isFaint = () => false } = {}) {
    picture ??= EMPTY;
    const looks = picture.people.map((person) => ({ tag: tag(person), isFaint: isFaint(person) }));
    const isSame =
      picture === this.#shown.picture &&
      JSON.stringify(looks) === JSON.stringify(this.#shown.looks);
    this.#shown = { picture, looks, marks };
    if (!isSame) this.#draw();
  }

  #letTurn(canvas) {
    const turn = (degrees) => {
      this.camera.turnDeg += degrees;
      this.#draw();
    };
    canvas.addEventListener("pointerdown", (event) => {
      event.preventDefault(); // the arrow keys stay with the page
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) turn(-event.movementX / 2);
    });
    canvas.addEventListener("keydown", (event) => {
      const degrees = { ArrowLeft: 10, ArrowRight: -10 }[event.key];
      if (!degrees) return;
      event.stopPropagation();
      turn(degrees);
    });
  }

  #draw() {
    const { picture, looks, marks } = this.#shown;
    const { camera, surface } = this;
    if (!surface.width) return;
    const pen = Object.assign(surface.cleared(), { lineCap: "round", lineJoin: "round" });
    const bodies = picture.people
      .map((person, n) => ({ ...looks[n], joints: jointsOf(person) }))
      .map((body) => ({ ...body, points: body.joints.filter(Boolean) }))
      .filter((body) => body.points.length);
    camera.frame(
      bodies.flatMap((body) => body.points),
      picture,
      surface.width,
      surface.height,
    );
    this.#floor(pen, picture.floor_z !== null);
    for (const { x, y, level } of marks) {
      pen.fillStyle = colour(level);
      pen.globalAlpha = 0.4;
      disc(pen, camera.place([x, y, camera.floorZ]), Math.max(2, 0.055 * camera.pixelsPerM));
    }
    pen.globalAlpha = 1;
    if (picture.sensor && !camera.close) this.#sensor(pen, picture.sensor);
    bodies.sort((a, b) => camera.depth(b.points[0]) - camera.depth(a.points[0]));
    for (const { joints, isFaint } of bodies) this.#body(pen, joints, isFaint ? 0.35 : 1);
    for (const { tag, points } of bodies) this.#tag(pen, tag, points);
  }

  /** A line for each metre. They are dashed where the floor is only taken from the feet. */
  #floor(pen, isKnown) {
    const {
      area: [xs, ys],
      floorZ,
    } = this.camera;
    const at = (x, y) => this.camera.place([x, y, floorZ]);
    Object.assign(pen, { fillStyle: colour("floor"), strokeStyle: colour("grid"), lineWidth: 1 });
    pen.setLineDash(isKnown ? [] : [3, 4]);
    line(
      pen,
      at(xs[0], ys[0]),
      at(xs[1], ys[0]),
      at(xs[1], ys[1]),
      at(xs[0], ys[1]),
      at(xs[0], ys[0]),
    );
    pen.fill();
    const metres = ([low, high]) =>
      Array.from(
        { length: Math.min(Math.floor(high) - Math.floor(low), MOST_GRID_LINES) },
        (_, n) => Math.floor(low) + n + 1,
      );
    for (const x of metres(xs)) line(pen, at(x, ys[0]), at(x, ys[1]));
    for (const y of metres(ys)) line(pen, at(xs[0], y), at(xs[1], y));
    pen.setLineDash([]);
  }

  #sensor(pen, { position, direction }) {
    const { camera } = this;
    const along = (metres) =>
      camera.place(position.map((value, axis) => value + metres * direction[axis]));
    const [x, y] = along(0);
    Object.assign(pen, {
      strokeStyle: colour("quiet"),
      fillStyle: colour("quiet"),
      lineWidth: 1.5,
    });
    pen.setLineDash([1, 5]);
    line(pen, [x, y], along(1.2));
    pen.setLineDash([]);
    pen.fillText("sensor", x + 14, y - 6);
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(along(1)[1] - y, along(1)[0] - x));
    pen.beginPath();
    pen.roundRect(-9, -6, 14, 12, 3);
    for (const [n, corner] of [
      [3, 0],
      [11, -6],
      [11, 6],
    ].entries())
      pen[n ? "lineTo" : "moveTo"](...corner);
    pen.fill();
    pen.restore();
  }

  /** Joints that the tracker only guesses are pale. */
  #body(pen, joints, opacity) {
    const { camera } = this;
    const bones = this.bones
      .map(([from, to, side]) => ({ ends: [joints[from], joints[to]], side }))
      .filter(({ ends }) => ends.every(Boolean));
    const depth = ({ ends }) =>
      camera.riseDeg > 45
        ? -ends[0][2] - ends[1][2]
        : camera.depth(ends[0]) + camera.depth(ends[1]);
    pen.lineWidth = clamp(0.045 * camera.pixelsPerM, 2.5, 8);
    pen.strokeStyle = colour("grid");
    for (const { ends } of bones)
      line(pen, ...ends.map(([x, y]) => camera.place([x, y, camera.floorZ])));
    for (const { ends, side } of bones.sort((a, b) => depth(b) - depth(a))) {
      pen.strokeStyle = colour(side);
      pen.globalAlpha = opacity * (ends.every((end) => end[3]) ? 1 : 0.28);
      line(pen, ...ends.map(camera.place));
    }
    if (joints[HEAD]) {
      pen.fillStyle = colour("middle");
      pen.globalAlpha = opacity * (joints[HEAD][3] ? 1 : 0.28);
      disc(pen, camera.place(joints[HEAD]), Math.max(0.095 * camera.pixelsPerM, 4));
    }
    pen.globalAlpha = 1;
  }

  #tag(pen, text, points) {
    if (!text) return;
    const shown = text.length > LONGEST_TAG ? `${text.slice(0, LONGEST_TAG)}…` : text;
    const places = points.map(this.camera.place);
    Object.assign(pen, { font: "600 13px system-ui, sans-serif", textAlign: "center" });
    const half = pen.measureText(shown).width / 2 + 10;
    const x = clamp(places[0][0], half + 4, this.surface.width - half - 4);
    const y = Math.max(
      Math.min(...places.map((it) => it[1])) - 0.1 * this.camera.pixelsPerM - 20,
      16,
    );
    pen.fillStyle = colour("text");
    pen.beginPath();
    pen.roundRect(x - half, y - 12, 2 * half, 24, 12);
    pen.fill();
    pen.fillStyle = colour("card");
    pen.fillText(shown, x, y + 0.5);
  }
}
