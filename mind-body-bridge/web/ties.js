// The relationships of many minds as ties between pairs, and what has changed between two readings of a mind.

/** @import {Mind} from "./census.js" */

/**
 * `ab` is how much `a` likes `b`, and is missing if that is not known. `strength` is that of the stronger feeling.
 * @typedef {{key: string, a: string, b: string, ab?: number, ba?: number, strength: number}} Tie
 */

/**
 * Either `who` has heard `claim` from `other`, or their liking for `other` has moved `by` so much.
 * @typedef {{who: string, other: string, tick: number, claim?: string, by?: number, relation?: string}} Change
 */

/** A liking that is nearer to zero than this is no feeling to speak of. */
export const FELT = 8;
/** Likings fade a point at a time, which is no event. */
const LEAST_CHANGE = 3;

/** @type {(a: string, b: string) => string} */
export const pairOf = (a, b) => (a < b ? `${a} ${b}` : `${b} ${a}`);

/** @param {number} liking */
export const toneOf = (liking) => (liking >= FELT ? "warm" : liking <= -FELT ? "cold" : "neutral");

/** @type {(minds: Iterable<Mind>) => Tie[]} The strongest first. */
export function tiesOf(minds) {
  /** @type {Map<string, Tie>} */
  const ties = new Map();
  for (const { character, relationships } of minds) {
    for (const { who, liking } of relationships) {
      const key = pairOf(character, who);
      const [a, b] = character < who ? [character, who] : [who, character];
      const tie = ties.get(key) ?? { key, a, b, strength: 0 };
      tie[a === character ? "ab" : "ba"] = liking;
      tie.strength = Math.max(tie.strength, Math.abs(liking));
      ties.set(key, tie);
    }
  }
  return [...ties.values()].sort((x, y) => y.strength - x.strength || (x.key < y.key ? -1 : 1));
}

/** @type {(mind: Mind, before: Mind) => Change[]} */
export function changesOf({ character: who, tick, episodes, relationships }, before) {
  const known = new Set(before.episodes.map(({ claim }) => claim));
  const was = new Map(before.relationships.map((each) => [each.who, each]));
  const heard = episodes.flatMap(({ claim, teller, learned }) =>
    teller && !known.has(claim) ? { who, other: teller.id, tick: learned ?? tick, claim } : [],
  );
  const felt = relationships.flatMap(({ who: other, liking, relation }) => {
    const by = liking - (was.get(other)?.liking ?? 0);
    const hasTurned = relation !== (was.get(other)?.relation ?? "acquaintance");
    if (!hasTurned && Math.abs(by) < LEAST_CHANGE) return [];
    return { who, other, tick, by, relation: hasTurned ? relation : undefined };
  });
  return [...heard, ...felt];
}
