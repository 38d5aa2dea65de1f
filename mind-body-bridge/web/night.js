// Paints the light over a backdrop: the hour's tint, the moon and stars, and pools of lamplight and sunlight.

import { area, scatter } from "./brushes.js";
import { svg } from "./dom.js";
import { mix } from "./maths.js";

/** @import {Canvas} from "./backdrop.js" */
/** @import {Prop} from "./props.js" */

/** @param {Prop} prop Whether its drawing has a flame in it just now. */
export const glows = ({ piece, facts }) =>
  piece
    ? piece.parts.some((part) =>
        (facts.includes("lit") ? /^(lit\?)?[*~]*(fire|flame) / : /^[*~]*fire /).test(part),
      )
    : facts.includes("lit");

/** @param {Prop} prop */
const isWindow = ({ piece, zone }) => zone === "hung" && !!piece?.flags.includes("sunny");

/** @type {(canvas: Canvas, hasSky: boolean) => SVGElement[]} */
export function lighting({ view, light, marks }, hasSky) {
  const { width, height, horizon, unit } = view;
  const isStarry = hasSky && light.isDark;
  const stars = scatter("star", isStarry ? 60 : 0, (a, b, i) =>
    svg("circle", { cx: width * a, cy: horizon * 0.42 * b, r: 0.6 + (i % 4) / 3, fill: "#fff8dc" }),
  );
  const moon = `M${width * mix(0.15, 0.85, light.arc ?? 0.75)} ${horizon * 0.1}a${unit / 6} ${unit / 6} 0 1 0 ${unit / 5} ${unit / 4}a${unit / 6.5} ${unit / 6.5} 0 0 1 ${-unit / 5} ${-unit / 4}`;
  const pools = marks
    .filter(
      ({ prop }) => glows(prop) || (light.isDark && prop.piece?.parts.some((part) => part.includes("pane "))),
    )
    .map(({ x, y, prop }) => {
      const opacity = Math.min(1, 0.25 + 1.5 * light.depth) * (glows(prop) ? 1 : 0.5);
      return svg("ellipse", {
        cx: x,
        cy: y,
        rx: unit * 1.9,
        ry: unit * 1.05,
        fill: "url(#lamplight)",
        opacity,
      });
    });
  const sunbeams = marks
    .filter(({ prop }) => isWindow(prop) && !light.isDark)
    .map(({ x, box }) => {
      const [wide, slant] = [(box.right - box.left) * 0.8, (0.5 - (light.arc ?? 0.25)) * unit * 1.6];
      return area(
        `M${x - wide / 2 + slant / 3} ${horizon + unit * 0.25}h${wide}l${slant + wide / 5} ${unit * 0.7}h${-wide * 1.4}Z`,
        "#fff6c8",
        0.22,
      );
    });
  /** @type {(offset: number, opacity: number) => SVGElement} */
  const stop = (offset, opacity) => svg("stop", { offset, "stop-color": "#ffcf70", "stop-opacity": opacity });
  return [
    svg("radialGradient", { id: "lamplight" }, stop(0, 0.65), stop(0.5, 0.25), stop(1, 0)),
    svg("rect", {
      class: light.isDark ? "night" : "day",
      width,
      height,
      fill: light.shade,
      opacity: light.depth,
    }),
    ...stars,
    ...(isStarry ? [area(moon, "#fff4c8")] : []),
    ...sunbeams,
    ...pools,
  ];
}
