// Works out the light in a place, from the time of day and the fact `dark`.

import { blend, mix } from "./maths.js";

/**
 * @typedef {object} Light
 * @property {[string, string]} sky Its colour overhead, and at the horizon.
 * @property {string} shade The colour that everything is tinted with.
 * @property {number} depth How strongly, from 0 to 1.
 * @property {boolean} isDark Whether the stars are out and the windows are lit.
 * @property {number} [arc] How far the sun or the moon is across the sky, from 0 to 1, if there is a clock.
 */

/** @type {Light} */
export const DAYLIGHT = { sky: ["#8fd0f5", "#eef8f4"], shade: "#ffd9a0", depth: 0, isDark: false };
/** @type {Light} */
export const NIGHT = { sky: ["#131a4a", "#3a3f80"], shade: "#171c56", depth: 0.6, isDark: true };
/** @type {Light} */
const DAWN = { sky: ["#9db8ea", "#ffd9bc"], shade: "#b0609a", depth: 0.12, isDark: false };
/** @type {Light} */
const SUNSET = { sky: ["#7f86cf", "#ffb478"], shade: "#ff7f50", depth: 0.17, isDark: false };
/** @type {Light} */
const TWILIGHT = { sky: ["#3d4494", "#f08f86"], shade: "#3c3494", depth: 0.36, isDark: true };

/** Each hour at which the light is exactly one of those. @type {[number, Light][]} */
const HOURS = [
  [0, NIGHT],
  [4.5, NIGHT],
  [6, DAWN],
  [8, DAYLIGHT],
  [17, DAYLIGHT],
  [19.5, SUNSET],
  [20.5, TWILIGHT],
  [22, NIGHT],
  [24, NIGHT],
];
const [SUNRISE, SUNDOWN] = [5.25, 20.25];
/** The hour to show for a world that has words for the parts of its day, and no clock. */
const PARTS = new Map(Object.entries({ dawn: 6, dusk: 19.5, evening: 19.5, night: 0, midnight: 0 }));
/** The scenery is painted afresh for each step, so they must not be too fine. */
const STEP_MINUTES = 20;
/** A room has lamps of its own, unless it is `dark`. */
const [LAMPLIT, INDOOR_SHARE] = ["#7a3410", 0.38];

/** @type {(time: {minute: number, part: string} | undefined, isDark: boolean, isOutdoors: boolean) => Light} */
export function lightOf(time, isDark, isOutdoors) {
  const { minute = -1, part = "" } = time ?? {};
  const hour = minute < 0 ? PARTS.get(part) : ((minute - (minute % STEP_MINUTES)) / 60) % 24;
  const light = hour === undefined ? DAYLIGHT : lightAt(hour);
  if (!isDark) return isOutdoors ? light : { ...light, shade: LAMPLIT, depth: light.depth * INDOOR_SHARE };
  // The windows of a dark room still show the time of day.
  return isOutdoors || hour === undefined ? { ...light, ...NIGHT } : { ...light, ...NIGHT, sky: light.sky };
}

/** @type {(hour: number) => Light} */
function lightAt(hour) {
  const next = HOURS.findIndex(([at]) => at > hour);
  const [[start, from], [end, to]] = [HOURS[next - 1], HOURS[next]];
  const share = (hour - start) / (end - start);
  const isDark = hour < SUNRISE || hour > SUNDOWN;
  const day = SUNDOWN - SUNRISE;
  return {
    sky: [blend(from.sky[0], to.sky[0], share), blend(from.sky[1], to.sky[1], share)],
    shade: blend(from.shade, to.shade, share),
    depth: mix(from.depth, to.depth, share),
    isDark,
    arc: isDark ? ((hour + 24 - SUNDOWN) % 24) / (24 - day) : (hour - SUNRISE) / day,
  };
}
