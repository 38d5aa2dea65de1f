// Looks for room on the stage, for the floor plan and for words.

import { clamp } from "./maths.js";

/** @import {Box} from "./maths.js" */

/**
 * The point of a grid for which the distance from the wish, plus the penalty, is least. It goes outward in
 * rings, so it is quick when there is room nearby. It finds nothing if every penalty is infinite.
 * @param {{x: number, y: number}} wish @param {Box} bounds @param {number} step
 * @param {(x: number, y: number) => number} penalty
 */
export function nearest(wish, { left, top, right, bottom }, step, penalty) {
  const [x0, y0] = [clamp(wish.x, left, right), clamp(wish.y, top, bottom)];
  const [west, east, north, south] = [x0 - left, right - x0, y0 - top, bottom - y0].map((gap) =>
    Math.floor(gap / step),
  );
  /** @type {{x: number, y: number, cost: number} | undefined} */
  let best;
  const rings = Math.max(west, east, north, south);
  for (let ring = 0; ring <= rings && !(best && best.cost <= ring * step); ring++) {
    for (let j = -Math.min(ring, north); j <= Math.min(ring, south); j++) {
      for (let i = -ring; i <= ring; i += Math.abs(j) === ring ? 1 : 2 * ring) {
        if (i < -west || i > east) continue;
        const [x, y] = [x0 + i * step, y0 + j * step];
        const cost = step * Math.sqrt(i * i + j * j) + penalty(x, y);
        if (cost < (best?.cost ?? Infinity)) best = { x, y, cost };
      }
    }
  }
  return best;
}

/** @type {(box: Box) => number} */
export const areaOf = (box) => (box.right - box.left) * (box.bottom - box.top);

/** @type {(a: Box, b: Box) => number} The area that they have in common. */
export const shared = (a, b) =>
  Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
  Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

/** @type {(box: Box, by: number) => Box} */
export const padded = ({ left, top, right, bottom }, by) => ({
  left: left - by,
  top: top - by,
  right: right + by,
  bottom: bottom + by,
});
