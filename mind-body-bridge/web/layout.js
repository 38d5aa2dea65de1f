// Says where everything in a place is, in paces. It goes by ids alone, so every page agrees.
// It is cheap, since it runs for places off screen too. The floor plan finds room on the screen.

import { hash, mix } from "./maths.js";

/** @import {Entity} from "./protocol.js" */

/** @typedef {{x: number, y: number}} Mark Shares of the stage's width and height. */
/**
 * In paces, and then `side` body heights to the east. The floor plan adds the `mark` where it is drawn.
 * @typedef {{x: number, y: number, side: number, mark?: Mark}} Point
 */
/**
 * If a player has not been where it leads, `to` is its way. `door` is an id, or empty.
 * @typedef {{way: string, to: string, door: string, at: Point}} Exit
 */
/**
 * @typedef {object} Layout
 * @property {Entity} place
 * @property {{west: number, north: number, width: number, depth: number}} floor
 * @property {Entity[]} spots
 * @property {Entity[]} things
 * @property {Entity[]} people
 * @property {Exit[]} exits
 * @property {Map<string, Point>} points
 */

/** Shares of the floor's width and depth. Any other way is at the back. */
const COMPASS = new Map(
  Object.entries({
    west: [0, 0.3],
    east: [1, 0.3],
    northwest: [0.1, 0],
    northeast: [0.9, 0],
    south: [0.5, 1],
    southwest: [0, 1],
    southeast: [1, 1],
  }),
);

/**
 * Whatever has not moved since the `last` layout keeps its point, and so its mark.
 * @type {(place: Entity, contents: Entity[], last?: Layout) => Layout}
 */
export function layOut(place, contents, last) {
  const spots = contents.filter((entity) => entity.kind === "spot");
  const things = contents.filter((entity) => entity.kind === "thing");
  const people = contents.filter((entity) => entity.kind === "character" || entity.kind === "player");
  const [west, width] = span(spots, "x", 34);
  const [north, depth] = span(spots, "y", 20);
  /** @type {(u: number, v: number) => Mark} */
  const paces = (u, v) => ({ x: west + u * width, y: north + v * depth });
  /** @type {(at: Mark, old?: Point) => Point} */
  const point = ({ x, y }, old) => (old?.x === x && old.y === y ? old : { x, y, side: 0 });

  const byId = new Map(spots.map((spot) => [spot.id, spot]));
  const points = new Map(
    contents.map((entity) => {
      const { id, kind, spot } = entity;
      const [u, v] = [hash(id), hash(`${id} depth`)];
      const loose = kind === "thing" ? paces(u, v) : paces(mix(0.25, 0.75, u), mix(0.5, 0.7, v));
      return [id, point(byId.get(id) ?? byId.get(spot) ?? loose, last?.points.get(id))];
    }),
  );

  const ways = Object.keys(place.exits).sort();
  const atBack = ways.filter((way) => !COMPASS.has(way));
  const exits = ways.map((way) => {
    const [u, v] = COMPASS.get(way) ?? [(atBack.indexOf(way) + 0.5) / atBack.length, 0];
    const at = point(paces(u, v), last?.exits.find((exit) => exit.way === way)?.at);
    const door = place.doors && Object.hasOwn(place.doors, way) ? place.doors[way] : "";
    if (door) points.set(door, at);
    return { way, to: place.exits[way] || way, door, at };
  });
  return { place, floor: { west, north, width, depth }, spots, things, people, exits, points };
}

/**
 * A point on the way. Half way along, its mark is off the straight line by `bend`.
 * @type {(from: Point, to: Point, share: number, bend?: Mark) => Point}
 */
export function between(from, to, share, bend = { x: 0, y: 0 }) {
  const [a, b] = [from.mark ?? to.mark, to.mark ?? from.mark];
  const bow = 4 * share * (1 - share);
  return {
    x: mix(from.x, to.x, share),
    y: mix(from.y, to.y, share),
    side: mix(from.side, to.side, share),
    mark: a && b && { x: mix(a.x, b.x, share) + bow * bend.x, y: mix(a.y, b.y, share) + bow * bend.y },
  };
}

/**
 * The start and length of the floor along one axis.
 * @type {(spots: Entity[], axis: "x" | "y", least: number) => [number, number]}
 */
function span(spots, axis, least) {
  if (spots.length === 0) return [0, least];
  const values = spots.map((spot) => spot[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const length = Math.max(least, high - low);
  return [(low + high - length) / 2, length];
}
