// A pose says how a body is held without saying what shape it is. This makes the one for standing still.

import { clamp, hash } from "./maths.js";

/** @import {Entity} from "./protocol.js" */

/** Lengths are in hundredths of a person's height, and angles in degrees. */
const NEUTRAL = {
  lift: 0,
  shift: 0,
  lean: 0,
  /** Above 1 is tall and thin, and below is short and wide. */
  stretch: 1,
  /** The width, which goes through 0 in a spin. */
  twirl: 1,
  girth: 1,
  crouch: 0,
  droop: 0,
  /** Which way the face looks, from -1 for west to 1 for east. */
  turn: 0,
  nod: 0,
  tilt: 0,
  /** Each arm's angle out from the side. The near one is on the side that the face looks to. */
  nearArm: 14,
  farArm: 14,
  /** From 0 to 1, how far the hands are over the eyes. */
  cover: 0,
  /** How far the feet are swung apart, and which is off the ground. */
  swing: 0,
  knee: 0,
  asleep: 0,
  eyes: 1,
  mouth: 0,
  blush: 0,
  happy: 0,
  sad: 0,
  angry: 0,
  relaxed: 0,
  surprised: 0,
};

/** @typedef {typeof NEUTRAL} Pose */

/** @type {(entity: Entity, name: string, usual?: number) => number} A body's parameter, where 1 is 100%. */
export const param = (entity, name, usual = 0) => clamp((entity.bearing?.params[name] ?? usual) / 100, -1, 2);

/** @param {Entity} entity */
export const sizeOf = (entity) => Math.max(0.4, param(entity, "size", 100));

/** @param {Entity} entity The root keeps a thin body wide enough for its face. */
export const girthOf = (entity) => Math.sqrt(Math.max(0.5, param(entity, "girth", 100)));

/** @type {(entity: Entity) => Pose} */
export function stillPose(entity) {
  const face = entity.bearing?.face ?? {};
  const droop = clamp(param(entity, "droop"), -0.5, 1);
  const shrink = clamp(param(entity, "shrink"), -0.5, 1);
  return {
    ...NEUTRAL,
    girth: girthOf(entity),
    droop,
    stretch: 1 - 0.1 * droop - 0.05 * shrink,
    crouch: Math.max(0, 0.3 * shrink),
    nod: 5 * droop,
    tilt: 9 * Math.max(0, shrink),
    nearArm: 16 - 14 * droop - 38 * shrink,
    farArm: 16 - 14 * droop - 38 * shrink,
    blush: Math.max(0, shrink),
    happy: face.happy ?? 0,
    sad: face.sad ?? 0,
    angry: face.angry ?? 0,
    relaxed: face.relaxed ?? 0,
    surprised: face.surprised ?? 0,
  };
}

/** @type {(pose: Pose, entity: Entity, now: number) => void} Adds breathing, blinking and fidgets. */
export function liven(pose, entity, now) {
  const time = now / 1000 + hash(entity.id) * 60;
  const spring = Math.max(0, param(entity, "bounce", 20) - 0.3);
  pose.stretch += 0.016 * Math.sin(time * 2.1) + 0.035 * spring * Math.sin(time * 6);
  pose.tilt += 2 * Math.sin(time * 0.7);
  pose.shift += 2.5 * Math.max(0, param(entity, "tremble")) * Math.sin(time * 45);
  if (time % 4.3 < 0.14) pose.eyes = 0;
}

/** @type {(shown: Pose, wanted: Pose, share: number) => void} */
export function ease(shown, wanted, share) {
  for (const key of /** @type {(keyof Pose)[]} */ (Object.keys(wanted))) {
    shown[key] += (wanted[key] - shown[key]) * share;
  }
}
