// The stage's geometry in pixels: its horizon, a room's walls, and a little perspective.

import { clamp, mix } from "./maths.js";

/** @import {Layout, Point} from "./layout.js" */

/** The back wall's height, in body heights. */
const WALL = 1.72;
/** The horizon is this many body heights from the top. */
export const HEADROOM = 1.92;
/** How steeply the foot of a side wall comes forward. */
export const SLOPE = 0.7;
/** Pixels for a name under somebody's feet. */
export const TAG = 22;

export class View {
  /**
   * @param {Layout["floor"]} floor @param {number} width @param {number} height
   * @param {number} unit A person's height. @param {boolean} hasWalls
   */
  constructor(floor, width, height, unit, hasWalls) {
    this.floor = floor;
    this.width = width;
    this.height = height;
    this.unit = unit;
    this.horizon = Math.max(unit * HEADROOM, height * (hasWalls ? 0.2 : 0.27));
    this.front = height - TAG - 4;
    /** How far the back wall is from each side. */
    this.inset = hasWalls ? unit * 0.66 : 0;
    this.ceiling = this.horizon - WALL * this.sizeAt(this.horizon);
  }

  /** @param {number} y A body's height, for feet that are so far down the stage. */
  sizeAt(y) {
    return this.unit * mix(0.88, 1.06, clamp((y - this.horizon) / (this.front - this.horizon), 0, 1));
  }

  /** @param {number} y How far the floor is from each side there. */
  edgeAt(y) {
    return clamp(this.inset - (y - this.horizon) / SLOPE, 0, this.inset);
  }

  /** @param {number} u @param {number} v Shares of the floor's width and depth. */
  onFloor(u, v) {
    const margin = this.unit * 0.65;
    return {
      x: mix(margin, this.width - margin, u),
      y: mix(this.horizon + this.unit * 0.45, this.front - this.unit * 0.1, v),
    };
  }

  /** @param {Point} point Where it would be if nothing were in the way. */
  wish({ x, y }) {
    const { west, north, width, depth } = this.floor;
    return this.onFloor((x - west) / width, (y - north) / depth);
  }

  /** @param {Point} point */
  project(point) {
    const { mark, side } = point;
    const { x, y } = mark ? { x: mark.x * this.width, y: mark.y * this.height } : this.wish(point);
    const size = this.sizeAt(y);
    return { x: x + side * size, y, size };
  }
}
