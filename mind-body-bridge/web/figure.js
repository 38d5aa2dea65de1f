// Draws a figure: a dressed person with a head large enough for its face to read.
// Everything is drawn once, and a pose only moves the parts, so that a crowd stays cheap.

import { frameOf } from "./appearance.js";
import { set, svg } from "./dom.js";
import { makeHead, topOf } from "./head.js";
import { mix } from "./maths.js";
import { fit, outline, paint, paletteOf } from "./pieces.js";
import { CARRIED, CLOTHES, worn } from "./wardrobe.js";

/** @import {Appearance} from "./appearance.js" */
/** @import {Measure, Shape} from "./body.js" */
/** @import {Palette, Piece} from "./pieces.js" */
/** @import {Cover} from "./wardrobe.js" */

/** How much of its height the body loses in a full crouch. */
const CROUCH = 0.3;
/** How far a stoop carries the shoulders forward, as a share of their height. */
const STOOP = 0.17;

/** @type {Piece[]} A sleeper is tucked up in it. It is cut to the pattern for clothes. */
const QUILT = [
  ["light", "M-22 3Q0 12 22 3C34 14 38 50 40 69Q0 75 -40 69C-38 50 -34 14 -22 3Z"],
  ["cloth", "M-31 32Q0 41 31 32M-36 53Q0 61 36 53M-11 14L-15 70M11 14L15 70", 1.5],
  ["#fffaf0", "M-22 1Q0 10 22 1L28 13Q0 23 -28 13Z"],
];

/** @type {(appearance: Appearance, girth: number) => Measure} In hundredths of a body height. */
export function measureFigure(appearance, girth) {
  const { leg, trunk, neck, head, jaw, shoulder, belly, limb, stoop } = frameOf(appearance);
  const [middle, radius] = [leg + trunk + neck, 24 * head];
  // The head goes to either side as it turns.
  const reach = radius * jaw + 2 + stoop * (4 + STOOP * (leg + trunk));
  return {
    height: middle + topOf(appearance) * head,
    width: 2 * Math.max(reach + 2, Math.max(shoulder, belly) * girth + limb + 4),
    face: { left: -reach, right: reach, top: -middle - radius, bottom: radius - middle },
  };
}

/**
 * An arm or a leg, as strokes along one path.
 * @param {Palette} palette @param {Cover} cover @param {number} width
 */
function makeLimb(palette, [name, share = 1, beyond = "skin"], width) {
  const [cloth, rest] = [name, beyond].map((each) => palette[each] ?? each);
  const whole = share < 1 ? rest : cloth;
  const part = { pathLength: 1, "stroke-dasharray": `${share} 2` };
  const strokes = [
    { stroke: outline(whole), "stroke-width": width + 2.4 },
    { stroke: whole, "stroke-width": width },
    ...(share < 1
      ? [
          { stroke: outline(cloth), "stroke-width": width + 3.6, ...part },
          { stroke: cloth, "stroke-width": width + 1.2, ...part },
        ]
      : []),
  ];
  return strokes.map((stroke) => svg("path", { fill: "none", ...stroke }));
}

/** @type {(strokes: SVGElement[], ...points: number[]) => void} Takes a start, a bend and an end. */
function bend(strokes, ...points) {
  const [x, y, ...curve] = points.map((value) => value.toFixed(1));
  for (const stroke of strokes) set(stroke, { d: `M${x} ${y}Q${curve.join(" ")}` });
}

/** @type {(colour: string, appearance: Appearance) => Shape} */
export function makeFigure(colour, appearance) {
  const frame = frameOf(appearance);
  const palette = paletteOf(colour, appearance);
  const outfit = CLOTHES[appearance.clothes] ?? CLOTHES.jumper;
  /** @param {Piece[]} [pieces] */
  const fitted = (pieces) => svg("g", {}, ...paint(palette, fit(frame, pieces)));
  const pack = fitted(worn(appearance.wears, "behind"));
  const trunk = fitted([...outfit.pieces, ...worn(appearance.wears, "front")]);
  for (const [where, x, up] of /** @type {const} */ ([
    ["chest", 0, 0.58],
    ["pocket", 0.7, 0.15],
  ])) {
    const pieces = paint(palette, worn(appearance.wears, where));
    const transform = `translate(${x * frame.hip} ${-frame.leg - up * frame.trunk})`;
    if (pieces.length > 0) trunk.append(svg("g", { transform }, ...pieces));
  }
  const quilt = set(fitted(QUILT), { class: "quilt" });
  const head = makeHead(appearance, palette);
  const carried = svg("g", {}, ...paint(palette, CARRIED[appearance.carries]));
  const sides = [-1, 1].map((side) => ({
    side,
    leg: makeLimb(palette, outfit.legs ?? ["trousers"], frame.limb + 0.5),
    shoe: svg("ellipse", { rx: 4 + frame.limb * 0.4, ry: 3.4, fill: "#5b4038", stroke: outline("#5b4038") }),
    arm: makeLimb(palette, outfit.sleeves ?? ["cloth"], frame.limb - 0.5),
    hand: svg("circle", { fill: palette.skin, stroke: outline(palette.skin) }),
  }));
  const legs = svg("g", {}, ...sides.flatMap(({ leg, shoe }) => [...leg, shoe]));
  const arms = svg("g", {}, ...sides.flatMap(({ arm }) => arm));
  const hands = svg("g", {}, carried, ...sides.map(({ hand }) => hand));
  const style = { "stroke-width": 1.4, "stroke-linecap": "round", "stroke-linejoin": "round" };
  const standing = frame.leg + frame.trunk;
  const view = 40 * frame.head;
  return {
    node: svg("g", style, pack, head.behind, legs, arms, trunk, quilt, head.node, hands),
    portrait: `${-view} ${-standing - frame.neck - view * 1.05} ${2 * view} ${2 * view}`,
    draw(pose) {
      const forward = pose.turn < 0 ? -1 : 1;
      const squash = 1 - CROUCH * pose.crouch - 0.03 * pose.droop;
      const stoop = STOOP * frame.stoop * pose.turn;
      const [hip, shoulder] = [-frame.leg * squash, -standing * squash];
      const ahead = -shoulder * stoop;
      const matrix = [pose.girth, 0, -stoop * squash, squash, 0, 0].map((value) => value.toFixed(3));
      for (const part of [pack, trunk, quilt]) set(part, { transform: `matrix(${matrix})` });

      const headX = ahead + pose.turn * (2 + 4 * frame.stoop);
      const headY = shoulder - frame.neck + pose.nod * 0.7;
      const place = `translate(${headX.toFixed(1)} ${headY.toFixed(1)}) rotate(${(pose.tilt + 50 * stoop).toFixed(1)})`;
      const transform = `${place} scale(${frame.head * frame.jaw} ${frame.head})`;
      for (const part of [head.node, head.behind]) set(part, { transform });
      head.draw(pose);

      const isTucked = pose.asleep > 0.5;
      set(quilt, { display: isTucked ? "inline" : "none" });
      for (const part of [arms, hands, legs, pack]) set(part, { display: isTucked ? "none" : "inline" });
      // Arms hang behind the body, and come in front of it to cross it or to reach the head.
      const isAcross = pose.cover > 0.1 || [pose.nearArm, pose.farArm].some((arm) => arm < -5 || arm > 145);
      const next = isAcross ? hands : trunk;
      if (arms.nextSibling !== next) next.before(arms);
      for (const { side, leg, shoe, arm, hand } of sides) {
        const from = side * frame.hip * pose.girth * 0.48;
        const footX =
          from * (1 - 0.4 * Math.abs(pose.swing)) + side * forward * pose.swing * frame.leg * 0.38;
        const footY = -3.5 - 7 * Math.max(0, -side * pose.knee);
        const kneeX = (from + footX) / 2 + side * 9 * pose.crouch;
        bend(leg, from - hip * stoop, hip, kneeX, (hip + footY) / 2, footX, footY - 3);
        set(shoe, { cx: footX + pose.turn * 2.5 + side, cy: footY });

        const angle = ((side === forward ? pose.nearArm : pose.farArm) * Math.PI) / 180;
        const [x, y] = [ahead + side * (frame.shoulder * pose.girth - 2), shoulder + 5 + frame.limb * 0.4];
        const length = frame.trunk * 0.66 + 10 * Math.max(0, -Math.cos(angle));
        const clear = 2 + Math.max(0, frame.belly - frame.shoulder) * 0.85;
        const handX = mix(x + side * (clear + Math.sin(angle) * length), headX + side * 8, pose.cover);
        const handY = mix(y + Math.cos(angle) * length, headY + 1, pose.cover);
        bend(arm, x, y, (x + handX) / 2 + side * (3 + clear / 2), (y + handY) / 2 + 1, handX, handY);
        set(hand, { cx: handX, cy: handY, r: 2.2 + frame.limb * 0.3 + 2 * pose.cover });
        // The other hand is where the stage shows what a person really holds.
        if (side > 0) continue;
        const size = ((frame.leg + frame.trunk * 0.36 - 8) / 35).toFixed(2);
        const grip = `translate(${handX.toFixed(1)} ${handY.toFixed(1)}) scale(${size})`;
        set(carried, { transform: grip, display: pose.cover > 0.5 ? "none" : "inline" });
      }
    },
  };
}
