// Turns paces into pixels, with a little perspective.

import { BACK } from "./layout.js";
import { clamp, mix } from "./maths.js";

/** @import {Layout, Point} from "./layout.js" */

export class View {
  /** @param {Layout} layout @param {number} width @param {number} height */
  constructor(layout, width, height) {
    this.floor = layout.floor;
    this.width = width;
    this.height = height;
    const crowd = Math.max(12, layout.spots.length, layout.things.length * 0.7);
    /** A person's height, which is as much as the place has room for. */
    this.unit = clamp(0.72 * Math.sqrt((width * height) / crowd), 50, 180);
    this.horizon = height * (layout.spots.length > 16 ? 0.17 : 0.33);
    this.front = height - Math.max(30, this.unit * 0.34);
  }

  /** @param {Point} point */
  project(point) {
    const u = (point.x - this.floor.west) / this.floor.width;
    const v = (point.y - this.floor.north) / this.floor.depth;
    const size = this.unit * mix(0.86, 1.08, v);
    const across = (this.width - this.unit * 1.1) * mix(0.9, 1, v);
    return {
      x: clamp(this.width / 2 + (u - 0.5) * across + point.side * size, size * 0.3, this.width - size * 0.3),
      y: mix(this.horizon, this.front, (v - BACK) / (1 - BACK)),
      size,
    };
  }
}
