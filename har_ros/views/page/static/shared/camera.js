// Where points of the room fall on a canvas. Points are [x, y, z] in metres, with z up.

import { clamp } from "./dom.js";

const HEIGHT_M = 2.25;
const AHEAD_M = 4.5;
const MARGIN_PX = 26;

const range = (values) => [Math.min(...values), Math.max(...values)];

export class Camera {
  /** The part of the floor that is shown, as a range of x and one of y. */
  area = [
    [0, AHEAD_M],
    [-2, 2],
  ];
  floorZ = -1;

  /** A `close` camera follows the people. Any other takes in the sensor and the room too. */
  constructor({ turnDeg, riseDeg, close = false }) {
    Object.assign(this, { turnDeg, riseDeg, close });
  }

  /** Moves no more than it must, so that people move and the room does not. */
  frame(points, { floor_z: floorZ, sensor }, width, height) {
    if (floorZ !== null) this.floorZ = floorZ;
    else if (points.length) {
      const [lowest] = range(points.map((point) => point[2]));
      this.floorZ = clamp(this.floorZ, lowest - 0.1, lowest - 0.02);
    }
    const kept = [...points];
    if (sensor && !this.close) {
      const [x, y] = sensor.position;
      const bearing = Math.atan2(sensor.direction[1], sensor.direction[0]);
      const ahead = (turn) => [
        x + AHEAD_M * Math.cos(bearing + turn),
        y + AHEAD_M * Math.sin(bearing + turn),
      ];
      kept.push(sensor.position, ahead(-0.35), ahead(0.35));
    }
    if (kept.length) {
      this.area = this.area.map((old, axis) => this.#cover(old, range(kept.map((it) => it[axis]))));
    }
    this.#fit(width, height);
  }

  #cover([low, high], [least, most]) {
    if (this.close) {
      const half = Math.max(1.2, Math.ceil(most - least) / 2 + 0.2);
      const old = (low + high) / 2;
      const middle =
        most < low || least > high
          ? (least + most) / 2
          : clamp(old, most + 0.2 - half, least - 0.2 + half);
      return [middle - half, middle + half];
    }
    const holds = low <= least && most <= high && least - low < 2.5 && high - most < 2.5;
    return holds ? [low, high] : [Math.floor(2 * least - 0.5) / 2, Math.ceil(2 * most + 0.5) / 2];
  }

  #fit(width, height) {
    const [turn, rise] = [this.turnDeg, this.riseDeg].map((angle) => (angle * Math.PI) / 180);
    this.depth = ([x, y]) => x * Math.cos(turn) + y * Math.sin(turn);
    const flat = (point) => [
      point[0] * Math.sin(turn) - point[1] * Math.cos(turn),
      -this.depth(point) * Math.sin(rise) - point[2] * Math.cos(rise),
    ];
    const [xs, ys] = this.area;
    const overhead = [(xs[0] + xs[1]) / 2, (ys[0] + ys[1]) / 2, this.floorZ + HEIGHT_M];
    const corners = [overhead, ...xs.flatMap((x) => ys.map((y) => [x, y, this.floorZ]))].map(flat);
    const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
      range(corners.map((it) => it[axis])),
    );
    const room = [width, height].map((size) => Math.max(size - 2 * MARGIN_PX, 1));
    this.pixelsPerM = Math.min(room[0] / (right - left), room[1] / (bottom - top));
    this.place = (point) => {
      const [x, y] = flat(point);
      return [
        width / 2 + (x - (left + right) / 2) * this.pixelsPerM,
        height / 2 + MARGIN_PX / 3 + (y - (top + bottom) / 2) * this.pixelsPerM,
      ];
    };
  }
}
