// Draws a face, which both shapes of body share, from VRM's expression weights.

import { set, svg } from "./dom.js";
import { clamp } from "./maths.js";

/** @import {Pose} from "./pose.js" */

const INK = "#33243a";
const LINE = { fill: "none", stroke: INK, "stroke-width": 2, "stroke-linecap": "round" };

/** The face is centred on its origin, and is about 40 wide. */
export function makeFace() {
  const sides = [-1, 1].map((side) => ({
    side,
    cheek: svg("ellipse", { cx: side * 15.5, cy: 7, rx: 5, ry: 3.4, fill: "#ff5c72" }),
    white: svg("ellipse", { class: "eye", cx: side * 9, rx: 5.8, fill: "#fff" }),
    pupil: svg("ellipse", { fill: INK }),
    glint: svg("circle", { r: 1.2, fill: "#fff" }),
    lid: svg("path", LINE),
    brow: svg("path", LINE),
  }));
  const mouth = svg("path", {
    ...LINE,
    class: "mouth",
    fill: "#7a2338",
    "stroke-linejoin": "round",
    "stroke-width": 1.8,
  });
  const tongue = svg("ellipse", { fill: "#ff8b98" });
  const parts = sides.flatMap(({ side: _, ...features }) => Object.values(features));

  let drawn = "";

  /** @param {Pose} pose */
  function draw({ eyes, happy, sad, angry, relaxed, surprised, turn, blush, mouth: speaking }) {
    // Most faces are still for most of the time.
    const weights = [eyes, happy, sad, angry, relaxed, surprised, turn, blush, speaking];
    const wanted = weights.map((weight) => Math.round(weight * 50)).join();
    if (wanted === drawn) return;
    drawn = wanted;
    const open = clamp(eyes * (1 - 0.6 * relaxed - 0.25 * angry + 0.25 * surprised), 0, 1.4);
    const shut = open < 0.25;
    for (const { side, cheek, white, pupil, glint, lid, brow } of sides) {
      const [x, height] = [side * 9, shut ? 0 : 6.6 * open];
      const iris = 4.2 - 1.8 * surprised;
      const [gazeX, gazeY] = [x + turn * 1.8, -2 + 1.4 * sad];
      set(cheek, { opacity: clamp(0.22 + 0.25 * happy + 0.6 * blush, 0, 0.8) });
      set(white, { cy: -2, ry: height });
      set(pupil, { cx: gazeX, cy: gazeY, rx: iris, ry: Math.min(height, iris * 1.15) });
      set(glint, { cx: gazeX + 1.2, cy: gazeY - 1.6, opacity: open > 0.5 ? 1 : 0 });
      const [lidY, arch] = shut ? [-1, happy > 0.6 ? -5 : 4] : [-1 - height, -2];
      set(lid, { d: `M${x - 5} ${lidY}q5 ${arch} 10 0`, opacity: open < 0.68 ? 1 : 0 });
      const browY = -12 - 3 * surprised - happy + 2 * relaxed;
      const slant = 5 * angry - 4.5 * sad - 2 * surprised;
      const [inner, outer] = [browY + slant, browY - slant * 0.4];
      set(brow, { d: `M${side * 5} ${inner}Q${x} ${(inner + outer) / 2 - 1.8} ${side * 13.5} ${outer}` });
    }
    const curve = clamp(0.4 + happy - 1.6 * sad - 1.2 * angry - 0.5 * surprised, -1, 1);
    const gape = Math.max(speaking, surprised * 0.7, (happy - 0.45) * 1.2, 0);
    const half = 6 + 2.5 * happy - 2.5 * surprised;
    const corner = 10 - 1.8 * curve;
    const upper = corner + 7 * curve * (1 - Math.min(1, gape) * 0.8) - 3 * gape * (1 - curve);
    const lower = Math.max(upper, corner + 7 * curve) + 12 * gape;
    set(mouth, { d: `M${-half} ${corner}Q0 ${upper} ${half} ${corner}Q0 ${lower} ${-half} ${corner}Z` });
    const lick = gape > 0.35 ? Math.min(1, gape) : 0;
    set(tongue, { cy: (corner + lower) / 2 - 2.3, rx: 3.4 * lick, ry: 1.8 * lick });
  }
  return { node: svg("g", {}, ...parts, mouth, tongue), draw };
}
