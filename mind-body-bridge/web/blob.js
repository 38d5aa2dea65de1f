// Draws a blob: a limbless drop of jelly, with a sprout that wilts when it droops.

import { set, svg } from "./dom.js";
import { makeFace } from "./face.js";
import { blend } from "./maths.js";

/** @import {Measure, Shape} from "./body.js" */

/** @type {(girth: number) => Measure} In hundredths of a body height. */
export const measureBlob = (girth) => ({
  height: 86,
  width: 74 * girth,
  face: { left: -25, right: 25, top: -56, bottom: -14 },
});

/** @type {(colour: string) => Shape} */
export function makeBlob(colour) {
  const dark = blend(colour, "#2a1840", 0.45);
  const outline = { stroke: dark, "stroke-width": 2, "stroke-linejoin": "round" };
  const skin = svg("path", { fill: colour, ...outline });
  const underside = svg("path", { fill: dark, opacity: 0.2 });
  const shine = svg("ellipse", { rx: 8, ry: 4, fill: "#fff", opacity: 0.55 });
  const sprout = svg("path", {
    d: "M0 2Q-1-4 0-7C-9-6-13-11-13-16C-5-17-1-13 0-7C1-16 7-21 15-20C15-12 9-7 0-7",
    fill: blend(colour, "#ffffff", 0.4),
    ...outline,
  });
  const face = makeFace();
  face.node.prepend(svg("ellipse", { class: "face", cy: 1, rx: 21, ry: 17.5, fill: "none" }));
  return {
    node: svg("g", {}, sprout, skin, underside, shine, face.node),
    portrait: "-48 -92 96 96",
    draw(pose) {
      const wide = 37 * pose.girth * (1 + 0.1 * pose.crouch);
      const tall = 70 * (1 - 0.22 * pose.crouch) - pose.nod * 0.7;
      const tip = pose.tilt * 0.6 + pose.turn * 2;
      const belly = -tall * (0.34 - 0.08 * pose.droop);
      const base = `C${wide} -3 ${wide * 0.6} 0 0 0C${-wide * 0.6} 0 ${-wide} -3 ${-wide} ${belly}`;
      const rise = `C${-wide} ${-tall * 0.7} ${tip - wide * 0.6} ${-tall} ${tip} ${-tall}`;
      const fall = `C${tip + wide * 0.6} ${-tall} ${wide} ${-tall * 0.7} ${wide} ${belly}`;
      set(skin, { d: `M${wide} ${belly}${base}${rise}${fall}Z` });
      set(underside, { d: `M${wide} ${belly}${base}C${-wide * 0.7} -3 ${wide * 0.8} -5 ${wide} ${belly}Z` });
      set(shine, { transform: `translate(${tip - wide * 0.46} ${-tall * 0.82}) rotate(-36)` });
      const wilt = 70 * Math.max(0, pose.droop) - 1.5 * pose.lean + 0.2 * (pose.nearArm - 16);
      set(sprout, { transform: `translate(${tip} ${-tall}) rotate(${wilt})` });
      const at = `${pose.turn * 8 + tip / 2} ${-tall * 0.52 + pose.nod * 0.6}`;
      set(face.node, { transform: `translate(${at}) rotate(${pose.tilt * 0.6}) scale(1.2)` });
      face.draw(pose);
    },
  };
}
