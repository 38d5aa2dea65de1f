// Small sums that the drawing shares.

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @type {(from: number, to: number, share: number) => number} */
export const mix = (from, to, share) => from + (to - from) * share;

/** @param {string} text Gives a number from 0 up to 1 that is the same on every page. */
export function hash(text) {
  let state = 2166136261;
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 16777619);
  // FNV alone leaves "tuft1" and "tuft2" close together.
  state = Math.imul(state ^ (state >>> 15), 2246822507);
  state = Math.imul(state ^ (state >>> 13), 3266489909);
  return ((state ^ (state >>> 16)) >>> 0) / 2 ** 32;
}

/** @type {<T>(choices: T[], seed: string) => T} */
export const pick = (choices, seed) => choices[Math.floor(hash(seed) * choices.length)];

/**
 * Mixes two colours, each as `#rrggbb`.
 * @type {(from: string, to: string, share: number) => string}
 */
export function blend(from, to, share) {
  const channels = [1, 3, 5].map((at) => {
    const [a, b] = [from, to].map((colour) => Number.parseInt(colour.slice(at, at + 2), 16));
    return Math.round(mix(a, b, share));
  });
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @type {(a: Box, b: Box) => boolean} */
export const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * The first of the items with the highest score.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} score
 */
export function most(items, score) {
  let best;
  let highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (value <= highest) continue;
    best = item;
    highest = value;
  }
  return best;
}
