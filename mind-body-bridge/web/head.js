// Draws a figure's head: its face, and the hair, beard, glasses and hat around that.

import { set, svg } from "./dom.js";
import { makeFace } from "./face.js";
import { blend } from "./maths.js";
import { outline, paint } from "./pieces.js";
import { worn } from "./wardrobe.js";
import { BEARDS, GLASSES, HAIR, HATS } from "./wardrobe-head.js";

/** @import {Appearance} from "./appearance.js" */
/** @import {Palette, Piece} from "./pieces.js" */
/** @import {Pose} from "./pose.js" */

/** @type {Record<string, {scale: number, lines: string}>} The young have larger eyes and smaller noses. */
const FEATURES = {
  child: { scale: 1, lines: "M0 5h.5" },
  teen: { scale: 0.93, lines: "M0 3q3 2 0 3" },
  adult: { scale: 0.88, lines: "M1 0q6 6-1 6.5" },
  elder: {
    scale: 0.84,
    lines: "M1-1q8 8-1 8M-17 0l-3 1M17 0l3 1M-13 6q4 2 7 0M13 6q-3 2-5 1M-13 11q-2 4 0 7M13 11q2 4 0 7",
  },
};

/** @type {Piece} */
const EARS = ["skin", "M-23-2a4.5 5 0 1 0 0 9ZM23-2a4.5 5 0 1 1 0 9Z"];

/** @param {Appearance} appearance How far the hair or hat reaches above the middle of a head of radius 24. */
export const topOf = ({ hat, hair }) => HATS[hat]?.top ?? HAIR[hair]?.top ?? 24;

/**
 * `behind` goes behind the body, and is to be moved with `node`.
 * @param {Appearance} appearance @param {Palette} palette
 */
export function makeHead(appearance, palette) {
  const { skin } = palette;
  const hat = HATS[appearance.hat];
  const hair = HAIR[appearance.hair] ?? HAIR.short;
  const beard = BEARDS[appearance.beard];
  const { scale, lines } = FEATURES[appearance.age] ?? FEATURES.adult;
  /** @type {(...parts: (Piece[] | undefined)[]) => SVGGElement} */
  const group = (...parts) => svg("g", {}, ...parts.flatMap((pieces) => paint(palette, pieces)));

  const face = makeFace();
  const creases = group([[blend(skin, "#4a1c18", 0.45), lines, 1.4]]);
  const features = svg("g", {}, group(beard?.lip), face.node, creases, group(GLASSES[appearance.glasses]));
  const jaw = group(beard?.jaw);
  const locks = group(hat ? [] : hair.crown, hair.front);
  if (hat && hair.top > 30) set(locks, { transform: "scale(.95 .78)" });
  const headwear = group(hat?.pieces);
  const back = group(hair.behind);
  const node = svg(
    "g",
    {},
    ...paint(palette, hair.behind ? [] : [EARS]),
    svg("ellipse", { class: "face", rx: 24, ry: 23.5, fill: skin, stroke: outline(skin) }),
    jaw,
    locks,
    features,
    headwear,
    ...paint(palette, worn(appearance.wears, "head")),
  );

  /** @param {Pose} pose */
  function draw(pose) {
    const mirror = `scale(${pose.turn < -0.1 ? -1 : 1} 1)`;
    for (const part of [headwear, back, creases]) set(part, { transform: mirror });
    set(jaw, { transform: `translate(${(pose.turn * 3).toFixed(1)})` });
    const at = `${(pose.turn * 6).toFixed(1)} ${(2 + pose.nod * 0.4).toFixed(1)}`;
    set(features, { transform: `translate(${at}) scale(${scale})` });
    face.draw(pose);
  }
  return { node, behind: svg("g", {}, back), draw };
}
