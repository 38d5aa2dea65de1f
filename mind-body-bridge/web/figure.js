// Draws a figure: a person with legs, arms and a head large enough for its face to read.

import { set, svg } from "./dom.js";
import { makeFace } from "./face.js";
import { blend, mix, pick } from "./maths.js";

/** @import {Shape} from "./body.js" */

const SKINS = ["#ffdcbd", "#f6c69c", "#e3a979", "#c98d5e", "#b0764c"];
const HAIRS = ["#3b2a2a", "#6b3f24", "#b3562a", "#d9a441", "#2c2c44"];
/** A fringe for each head, which has a radius of 24. */
const FRINGES = [
  "M-25 1C-30-34 30-34 25 1C23-8 20-13 15-17C5-13-8-14-15-18C-21-13-23-7-25 1Z",
  "M-25 0C-28-16-22-24-15-26L-14-32L-6-28L0-35L5-28L14-32L15-25C24-21 28-12 25 0C22-12 16-18 0-18S-22-12-25 0Z",
  "M-26 8C-33-36 33-36 26 8C23-5 16-15 5-20C-4-15-21-17-26 8Z",
  "M-24 0A8 8 0 0 1-24-15A9 9 0 0 1-12-26A10 10 0 0 1 4-28A10 10 0 0 1 19-22A9 9 0 0 1 27-9A7 7 0 0 1 24 0C21-24-21-24-24 0Z",
];

/** @type {(colour: string, id: string) => Shape} */
export function makeFigure(colour, id) {
  const skin = pick(SKINS, `${id} skin`);
  const dark = blend(colour, "#2a1840", 0.5);
  const flesh = { fill: skin, stroke: blend(skin, "#5a2a20", 0.5), "stroke-width": 1.5 };
  const limb = { fill: "none", "stroke-linecap": "round" };
  const sides = [-1, 1].map((side) => ({
    side,
    leg: svg("path", { ...limb, stroke: blend(colour, "#26284d", 0.75), "stroke-width": 9 }),
    shoe: svg("ellipse", { rx: 7.5, ry: 4, fill: "#fffaf0", stroke: "#4a3a4a", "stroke-width": 1.5 }),
    arm: svg("path", { ...limb, stroke: blend(colour, dark, 0.35), "stroke-width": 7.5 }),
    hand: svg("circle", { r: 4.6, ...flesh }),
  }));
  const torso = svg("path", { fill: colour, stroke: dark, "stroke-width": 1.8, "stroke-linejoin": "round" });
  const stripes = svg("path", { fill: "none", stroke: "#fff", "stroke-width": 3, opacity: 0.5 });
  const face = makeFace();
  const head = svg(
    "g",
    {},
    ...[-24, 24].map((cx) => svg("circle", { cx, cy: 3, r: 4.5, ...flesh })),
    svg("ellipse", { rx: 24.5, ry: 23.5, ...flesh }),
    svg("path", { d: pick(FRINGES, `${id} fringe`), fill: pick(HAIRS, `${id} hair`) }),
    face.node,
  );
  const legs = sides.flatMap(({ leg, shoe }) => [leg, shoe]);
  const arms = sides.flatMap(({ arm, hand }) => [arm, hand]);
  return {
    node: svg("g", {}, ...legs, torso, stripes, head, ...arms),
    height: 104,
    portrait: "-36 -110 72 72",
    draw(pose) {
      const forward = pose.turn < 0 ? -1 : 1;
      const hip = -23 + 13 * pose.crouch;
      const shoulder = hip - 28 + 2 * pose.droop;
      const wide = 15 * pose.girth;
      const chin = shoulder - 21 + pose.nod * 0.7;
      const top = `Q${-wide - 1} ${shoulder - 2} 0 ${shoulder - 2}Q${wide + 1} ${shoulder - 2} ${wide} ${hip}`;
      set(torso, { d: `M${-wide} ${hip}${top}Q0 ${hip + 7} ${-wide} ${hip}Z` });
      const band = `q${wide - 1.5} 4 ${2 * wide - 3} 0`;
      set(stripes, { d: `M${1.5 - wide} ${hip - 5}${band}M${1.5 - wide} ${hip - 12}${band}` });
      set(head, { transform: `translate(${pose.turn * 2} ${chin}) rotate(${pose.tilt})` });
      set(face.node, { transform: `translate(${pose.turn * 4} ${2 + pose.nod * 0.4}) scale(.94)` });
      face.draw(pose);
      for (const { side, leg, shoe, arm, hand } of sides) {
        const from = side * wide * 0.45;
        const footX = from * (1 - 0.4 * Math.abs(pose.swing)) + side * forward * pose.swing * 10;
        const footY = -4 - 7 * Math.max(0, -side * pose.knee);
        const kneeX = (from + footX) / 2 + side * 9 * pose.crouch;
        set(leg, { d: `M${from} ${hip}Q${kneeX} ${(hip + footY) / 2} ${footX} ${footY - 2}` });
        set(shoe, { cx: footX + pose.turn * 2.5 + side, cy: footY });

        const angle = ((side === forward ? pose.nearArm : pose.farArm) * Math.PI) / 180;
        const [x, y] = [side * wide * 0.8, shoulder + 7];
        const length = 20 + 14 * Math.max(0, -Math.cos(angle));
        const handX = mix(x + side * (4 + Math.sin(angle) * length), side * 9 + pose.turn * 6, pose.cover);
        const handY = mix(y + Math.cos(angle) * length, chin + 1, pose.cover);
        set(arm, { d: `M${x} ${y}Q${(x + handX) / 2 + side * 5} ${(y + handY) / 2 + 2} ${handX} ${handY}` });
        set(hand, { cx: handX, cy: handY, r: 4.6 + 2 * pose.cover });
      }
    },
  };
}
