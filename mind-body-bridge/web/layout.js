// Decides where everything in a place stands. It goes by ids alone, so every page agrees.

import { hash, mix } from "./maths.js";

/** @import {Entity} from "./protocol.js" */

/**
 * In paces, and then `side` body heights to the east, which keeps neighbours apart at any scale.
 * @typedef {{x: number, y: number, side: number}} Point
 */
/**
 * If a player has not been where it leads, `to` is its way.
 * @typedef {{way: string, to: string, at: Point, behind: boolean}} Exit
 */
/**
 * @typedef {object} Layout
 * @property {Entity} place
 * @property {{west: number, north: number, width: number, depth: number}} floor
 * @property {Entity[]} spots
 * @property {Entity[]} things
 * @property {Exit[]} exits
 * @property {Map<string, Point>} points
 */

/** How far behind the floor's first row the back wall is, as a share of the floor's depth. */
export const BACK = -0.16;

/** @type {Record<string, [number, number]>} Shares of the floor's width and depth. */
const COMPASS = {
  west: [-0.04, 0.5],
  east: [1.04, 0.5],
  south: [0.5, 1.06],
  southwest: [0, 1.04],
  southeast: [1, 1.04],
};

const SLIDES = [0, 0.2, -0.2, 0.3, -0.3];

/** @type {(place: Entity, contents: Entity[]) => Layout} */
export function layOut(place, contents) {
  const spots = contents.filter((entity) => entity.kind === "spot");
  const things = contents.filter((entity) => entity.kind === "thing");
  const people = contents.filter((entity) => entity.kind === "character" || entity.kind === "player");
  const [west, width] = span(spots, "x", 34);
  const [north, depth] = span(spots, "y", 20);
  /** @type {(u: number, v: number) => Point} */
  const point = (u, v) => ({ x: west + u * width, y: north + v * depth, side: 0 });

  const points = new Map(spots.map((spot) => [spot.id, { x: spot.x, y: spot.y, side: 0 }]));
  for (const { id, x, y } of spots) {
    // People flank a spot, so that its picture still shows between them.
    const reach = [0.12, 0.12];
    const here = people.filter((each) => each.spot === id);
    const first = hash(`${here[0]?.id} hand`) < 0.5 ? -1 : 1;
    for (const [i, person] of here.entries()) {
      const half =
        ((person.bearing?.shape === "blob" ? 0.42 : 0.3) * (person.bearing?.params.size ?? 100)) / 100;
      points.set(person.id, { x, y: y + 0.6, side: (i % 2 ? -first : first) * (reach[i % 2] + half) });
      reach[i % 2] += 2 * half;
    }
    for (const [i, thing] of things.filter((each) => each.spot === id).entries()) {
      points.set(thing.id, { x, y: y - 0.3, side: (i % 2 ? 1 : -1) * (0.55 + 0.42 * Math.floor(i / 2)) });
    }
  }

  const standing = people.filter((person) => !points.has(person.id));
  for (const [i, person] of standing.entries()) {
    const u = 0.5 + (i - (standing.length - 1) / 2) * Math.min(0.24, 1 / standing.length);
    points.set(person.id, point(u, mix(0.6, 0.72, hash(person.id))));
  }

  const loose = things.filter((thing) => !points.has(thing.id));
  const fixtures = loose.filter(
    (thing) => thing.classes.includes("fixture") || thing.facts.includes("fixed"),
  );
  for (const [i, thing] of fixtures.entries()) {
    const v = fixtures.length > 5 ? 0.04 + 0.2 * (i % 2) : mix(0.06, 0.16, hash(thing.id));
    points.set(thing.id, point((i + 0.5) / fixtures.length, v));
  }

  // Each portable thing has a cell of its own, so that the rest stay put when one is taken.
  const portable = loose.filter((thing) => !points.has(thing.id));
  const cells = Math.ceil(portable.length / 8) * 8;
  const taken = new Set();
  for (const thing of portable) {
    let cell = Math.floor(hash(thing.id) * cells);
    while (taken.has(cell)) cell = (cell + 1) % cells;
    taken.add(cell);
    const row = Math.floor(cell / 8) / (cells / 8);
    points.set(thing.id, point(((cell % 8) + 0.5) / 8, 1 - 0.05 * (cell % 2) - 0.6 * row));
  }

  const ways = Object.keys(place.exits).sort();
  const atBack = ways.filter((way) => !Object.hasOwn(COMPASS, way));
  const exits = ways.map((way) => {
    const behind = atBack.includes(way);
    const [u, v] = behind ? [(atBack.indexOf(way) + 0.5) / atBack.length, BACK] : COMPASS[way];
    // It slides along its side of the floor, to keep clear of a spot that is there.
    const slides = behind && atBack.length > 1 ? [0] : SLIDES;
    const tries = slides.map((slide) => {
      if (u === 0.5) return point(u + slide, v);
      return point(u, v === 0.5 ? v + slide : v);
    });
    /** @param {Point} at */
    const isClear = (at) =>
      spots.every(({ x, y }) => Math.abs(x - at.x) > 0.14 * width || Math.abs(y - at.y) > 0.26 * depth);
    return { way, to: place.exits[way] || way, at: tries.find(isClear) ?? tries[0], behind };
  });
  return { place, floor: { west, north, width, depth }, spots, things, exits, points };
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
