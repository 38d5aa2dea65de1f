// What each instruction does to a pose.

import { clamp, mix } from "./maths.js";

/** @import {Pose} from "./pose.js" */

/**
 * Steps a second, how high each rises, the legs' swing, the lean into it, and what else it does.
 * @typedef {{rate: number, rise: number, swing: number, lean: number, also?: Partial<Pose>}} Gait
 * @type {Map<string, Gait>}
 */
export const GAITS = new Map(
  Object.entries({
    move: { rate: 3.4, rise: 3, swing: 1, lean: 3 },
    walk: { rate: 3.4, rise: 3, swing: 1, lean: 3 },
    stroll: { rate: 2.6, rise: 3, swing: 0.9, lean: -4 },
    stride: { rate: 3.2, rise: 4, swing: 1.5, lean: 5 },
    run: { rate: 6, rise: 8, swing: 1.6, lean: 13 },
    hurry: { rate: 7, rise: 3, swing: 0.8, lean: 10 },
    trudge: { rate: 2, rise: 1.5, swing: 0.8, lean: 11, also: { nod: 7, crouch: 0.2 } },
    shuffle: { rate: 3, rise: 0.5, swing: 0.4, lean: 7, also: { nod: 4, eyes: 0.6 } },
    hop: { rate: 2.4, rise: 20, swing: 0, lean: 5, also: { nearArm: 60, farArm: 60 } },
    skip: { rate: 3, rise: 14, swing: 1.3, lean: 2, also: { nearArm: 45, farArm: 45 } },
    bound: { rate: 1.4, rise: 36, swing: 1.7, lean: 9, also: { nearArm: 115, farArm: 115 } },
    wobble: { rate: 2.2, rise: 2, swing: 0.5, lean: 0, also: { nearArm: 55, farArm: 55 } },
    tiptoe: { rate: 2.4, rise: 5, swing: 0.7, lean: 9, also: { crouch: 0.35, nearArm: 75, farArm: 40 } },
  }),
);

/**
 * @param {Pose} pose
 * @param {string} name
 * @param {{share: number, seconds: number, heading: number, bounce: number, limbless: boolean}} trip
 */
export function travel(pose, name, { share, seconds, heading, bounce, limbless }) {
  const gait = GAITS.get(name);
  if (!gait) return;
  // A whole number of steps, so that it ends on the ground.
  const rate = limbless ? gait.rate * (0.55 + 0.3 * bounce) : gait.rate;
  const phase = Math.PI * share * Math.max(1, Math.round(seconds * rate));
  const air = Math.abs(Math.sin(phase));
  const rise = Math.max(gait.rise, limbless ? 12 : 0) * Math.max(0.3, 0.7 + bounce);
  Object.assign(pose, gait.also);
  pose.lift += rise * air;
  pose.stretch += (air - 0.55) * Math.min(limbless ? 0.5 : 0.16, rise / 50);
  pose.lean += heading * gait.lean + (name === "wobble" ? 13 * Math.sin(phase) : 0);
  pose.swing = gait.swing * Math.cos(phase);
  pose.knee = gait.swing ? Math.sin(phase) : 0;
  pose.nearArm += 26 * pose.swing;
  pose.farArm += 26 * pose.swing;
}

/**
 * `t` runs from 0 to 1, `held` rises, stays and falls, `beat` swings about three times a second,
 * and `toward` is 1 if the target is to the east, or else -1.
 * @typedef {{t: number, held: number, beat: number, toward: number, bounce: number}} Moment
 * @typedef {(pose: Pose, moment: Moment) => void} Motion
 */

/** @type {(to: (moment: Moment) => Partial<Pose>) => Motion} Goes into a pose, holds it and comes out. */
const hold = (to) => (pose, moment) => {
  for (const [key, value] of /** @type {[keyof Pose, number][]} */ (Object.entries(to(moment)))) {
    pose[key] = mix(pose[key], value, moment.held);
  }
};

/** @type {Motion} */
function jump(pose, { t, held, bounce }) {
  const air = Math.sin(Math.PI * clamp((t - 0.2) / 0.65, 0, 1));
  pose.lift += air * (26 + 30 * bounce);
  pose.stretch += held * (0.36 * Math.min(1, air * 2) - 0.22);
  pose.nearArm = pose.farArm = mix(pose.nearArm, 140, air);
}

const gesture = hold(({ beat }) => ({ nearArm: 75 + 18 * beat, farArm: 35, tilt: 7, lean: 3 * beat }));

/** @type {Record<string, Motion>} */
const motions = {
  speak: (pose, { held, beat }) => {
    pose.mouth = 0.45 + 0.55 * beat;
    pose.nearArm = mix(pose.nearArm, 58 + 8 * beat, held);
  },
  turn: () => {},
  look: hold(({ toward }) => ({ lean: 8 * toward, tilt: 8 * toward, eyes: 1.15 })),
  reach: hold(({ toward }) => ({ lean: 13 * toward, shift: 12 * toward, nearArm: 88 })),
  nudge: hold(({ toward, beat }) => ({ lean: 16 * toward, shift: (16 + 6 * beat) * toward, stretch: 0.92 })),
  wave: hold(({ beat }) => ({ nearArm: 118 + 20 * beat, lean: 3 * beat })),
  beckon: hold(({ beat, toward }) => ({ nearArm: 95 + 32 * beat, lean: -5 * toward })),
  nod: hold(({ beat }) => ({ nod: 3 + 6 * beat })),
  shake_head: hold(({ beat }) => ({ turn: beat, eyes: 0.5 })),
  jiggle: hold(({ beat }) => ({ lean: 14 * beat, stretch: 1 + 0.1 * Math.abs(beat) })),
  squash: hold(() => ({ stretch: 0.72 })),
  gesture,
  emote: gesture,
  jump,
  spin: (pose, { t, held }) => {
    pose.twirl = Math.cos(6 * Math.PI * t * t * (3 - 2 * t));
    pose.lift += 6 * held;
    pose.nearArm = pose.farArm = mix(pose.nearArm, 90, held);
  },
  stretch: hold(({ t }) => ({
    stretch: 1.2,
    nearArm: 142,
    farArm: 142,
    eyes: 0,
    lean: 9 * Math.sin(t * 6.3),
  })),
  slump: hold(() => ({ stretch: 0.76, crouch: 0.8, nod: 8, droop: 1, nearArm: 2, farArm: 2, eyes: 0.5 })),
  sleep: hold(({ t }) => ({ mouth: 1 - t })),
  wake: hold(({ t }) => ({ stretch: 1.14, nearArm: 145, farArm: 145, eyes: t * 1.3, mouth: 1 - t })),
  hide: hold(({ beat }) => ({ crouch: 1, stretch: 0.8, turn: beat })),
  smile: hold(() => ({ happy: 1, sad: 0, angry: 0, tilt: 8 })),
  laugh: hold(({ beat }) => ({ happy: 1, sad: 0, mouth: 0.9, eyes: 0, nod: -3, stretch: 1 + 0.05 * beat })),
  shrug: hold(() => ({ nearArm: 80, farArm: 80, nod: 4, tilt: 12, stretch: 0.94 })),
  frown: hold(() => ({ happy: 0, angry: 0.8, sad: 0.3, nod: 3 })),
  sigh: hold(({ t }) => ({
    stretch: 1.14 - 0.32 * t,
    eyes: 0.2,
    mouth: 0.3,
    happy: 0,
    sad: 0.4,
    nod: 8 * t,
  })),
  scream: hold(({ beat }) => ({
    surprised: 1,
    happy: 0,
    mouth: 1.3,
    nearArm: 140,
    farArm: 140,
    shift: 3 * beat,
  })),
  think: hold(() => ({ tilt: -12, nod: -3, nearArm: -70 })),
  scratch: hold(({ beat }) => ({ nearArm: 160 + 8 * beat, tilt: 10 })),
};

export const MOTIONS = new Map(Object.entries(motions));

const FACELESS = { happy: 0, sad: 0, angry: 0, relaxed: 0, surprised: 0 };

/** @type {Map<string, Partial<Pose>>} For each feeling that `express` can show. */
export const EXPRESSIONS = new Map(
  Object.entries({
    worried: { ...FACELESS, sad: 0.7, surprised: 0.25, tilt: -7, nearArm: -55 },
    hopeful: { ...FACELESS, happy: 0.55, surprised: 0.3, nod: -3, stretch: 1.05 },
    glad: { ...FACELESS, happy: 1, stretch: 1.06, nearArm: 125, farArm: 125 },
    downcast: { ...FACELESS, sad: 1, nod: 8, droop: 1, eyes: 0.6, nearArm: 2, farArm: 2 },
    angry: { ...FACELESS, angry: 1, blush: 1, nod: 3, nearArm: 32, farArm: 32 },
  }),
);

/** What the stage tells the bridge that it can do. */
export const PERFORMS = [...GAITS.keys(), ...MOTIONS.keys(), "enter", "exit", "text"];
