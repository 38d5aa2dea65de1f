// What the painters of backdrops share: gradients, scattering, and paving in perspective.

import { svg } from "./dom.js";
import { blend, hash, mix } from "./maths.js";

/** @import {View} from "./view.js" */

/** @type {(colour: string, share: number) => string} */
export const darker = (colour, share) => blend(colour, "#3a2238", share);
/** @type {(colour: string, share: number) => string} */
export const lighter = (colour, share) => blend(colour, "#fff8e8", share);

/** @type {(d: string, fill: string, opacity?: number) => SVGElement} */
export const area = (d, fill, opacity = 1) => svg("path", { d, fill, opacity });

/** @type {(d: string, stroke: string, width: number, opacity?: number) => SVGElement} */
export const line = (d, stroke, width, opacity = 1) =>
  svg("path", {
    d,
    stroke,
    opacity,
    fill: "none",
    "stroke-width": width,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  });

/** @type {(id: string, from: string, to: string) => SVGElement} */
export const gradient = (id, from, to) =>
  svg(
    "linearGradient",
    { id, x2: 0, y2: 1 },
    svg("stop", { offset: 0, "stop-color": from }),
    svg("stop", { offset: 1, "stop-color": to }),
  );

/** @type {<T>(seed: string, count: number, make: (a: number, b: number, i: number) => T) => T[]} With two chances each. */
export const scatter = (seed, count, make) =>
  Array.from({ length: Math.ceil(count) }, (_, i) => make(hash(`${seed}${i}`), hash(`${i}${seed}`), i));

/** A slab's width and depth in body heights, and how far each row is set off from the last. */
const SLABS = new Map(
  Object.entries({
    boards: [0.3, 1.1, 0],
    tiles: [0.55, 0.24, 0],
    flags: [0.85, 0.3, 0.5],
    cobbles: [0.3, 0.13, 0.5],
  }),
);

/** @type {(kind: string, colour: string, view: View) => SVGElement[]} It is empty for ground that is not paved. */
export function paving(kind, colour, { width, height, horizon, unit }) {
  const slab = SLABS.get(kind);
  if (!slab) return [];
  const [across, deep, stagger] = [slab[0] * Math.max(60, unit), slab[1] * Math.max(60, unit), slab[2]];
  /** @param {number} y */
  const spread = (y) => mix(1, 1.55, (y - horizon) / (height - horizon));
  /** @type {(i: number, y: number) => string} */
  const at = (i, y) => `${(width / 2 + i * across * spread(y)).toFixed(1)} ${y.toFixed(1)}`;
  const shades = ["", "", ""];
  const half = Math.ceil(width / across / 2) + 1;
  for (let i = -half; i < half; i++) {
    const start = kind === "boards" ? horizon - deep * hash(`board ${i}`) : horizon;
    for (let [y, row] = [start, 0]; y < height; row++) {
      const [from, top, next] = [i + (row % 2) * stagger, Math.max(y, horizon), y + deep * spread(y)];
      const shade = kind === "tiles" ? 2 * ((i + row) & 1) : Math.floor(3 * hash(`${i} slab ${row}`));
      shades[shade] += `M${at(from, top)}L${at(from + 1, top)}L${at(from + 1, next)}L${at(from, next)}Z`;
      y = next;
    }
  }
  const contrast = kind === "tiles" ? 0.09 : 0.035;
  return shades.map((d, i) =>
    svg("path", {
      d,
      fill: darker(colour, contrast * i),
      stroke: darker(colour, 0.2),
      "stroke-width": kind === "cobbles" ? 2 : 1,
      "stroke-linejoin": "round",
    }),
  );
}
