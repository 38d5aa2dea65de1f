// Paints darkness over a place, with stars in the open air and a pool of light round each lamp.

import { svg } from "./dom.js";
import { hash, mix } from "./maths.js";
import { has } from "./scene.js";

/** @import {Layout} from "./layout.js" */
/** @import {View} from "./view.js" */

/** @type {(layout: Layout, view: View, isOutdoors: boolean) => SVGElement[]} It is empty by day. */
export function night({ place, things, points }, view, isOutdoors) {
  if (!has(place, "dark")) return [];
  const lamps = things.filter((thing) => has(thing, "lit"));
  const { width, height, horizon, unit } = view;
  const stars = Array.from({ length: isOutdoors ? 60 : 0 }, (_, i) =>
    svg("circle", {
      cx: width * hash(`star ${i}`),
      cy: horizon * 0.48 * hash(`${i} star`),
      r: mix(0.6, 1.6, hash(`${i}`)),
      fill: "#fff8dc",
    }),
  );
  const pools = lamps.flatMap(({ id }) => {
    const at = points.get(id);
    if (!at) return [];
    const { x, y } = view.project(at);
    return svg("ellipse", { cx: x, cy: y, rx: unit * 2.2, ry: unit * 1.1, fill: "url(#lamplight)" });
  });
  /** @type {(offset: number, opacity: number) => SVGElement} */
  const stop = (offset, opacity) => svg("stop", { offset, "stop-color": "#ffdf8a", "stop-opacity": opacity });
  return [
    svg("radialGradient", { id: "lamplight" }, stop(0, 0.75), stop(1, 0)),
    svg("rect", { class: "night", width, height, fill: "#141a4d", opacity: isOutdoors ? 0.68 : 0.45 }),
    ...stars,
    ...pools,
  ];
}
