// Gives every place a square of its own on a grid, from the exits alone, so that every page agrees.

import { hash, most } from "./maths.js";

/** @import {Entity} from "./protocol.js" */

/** @typedef {{x: number, y: number}} Cell In squares, east and south. */
/** @typedef {{to: string, heading?: Cell, isCompass: boolean}} Path */

const COMPASS = new Map(
  Object.entries({
    north: { x: 0, y: -1 },
    south: { x: 0, y: 1 },
    east: { x: 1, y: 0 },
    west: { x: -1, y: 0 },
    northeast: { x: 1, y: -1 },
    northwest: { x: -1, y: -1 },
    southeast: { x: 1, y: 1 },
    southwest: { x: -1, y: 1 },
  }),
);
const STAIRS = new Map(Object.entries({ up: { x: 0, y: -1 }, down: { x: 0, y: 1 } }));
/** A place that leads on to more places than this is the start of a district, and is given room. */
const DISTRICT = 12;
const DISTRICT_RADIUS = 3;
/** A place with this many doors of its own stands a square further off, so that they fit round it. */
const STREET = 4;

/** @param {string} way Where it points on the map, if it does. */
export const headingOf = (way) => COMPASS.get(way) ?? STAIRS.get(way);

/** @type {(places: Entity[]) => Map<string, Cell>} */
export function layOutMap(places) {
  const paths = pathsOf(places);
  const grid = new Grid();
  const busiest = [...paths].sort(([a, from], [b, to]) => to.length - from.length || (a < b ? -1 : 1));
  for (const [root] of busiest) {
    if (grid.cells.has(root)) continue;
    const sizes = branchSizes(root, paths);
    /** @param {string} id */
    const room = (id) => ((sizes.get(id) ?? 0) > DISTRICT ? DISTRICT_RADIUS : 0);
    // Compass ways come first, as they have only one right square. Districts come last, on the outskirts.
    /** @type {{from: string, path: Path}[][]} */
    const queues = [[], [], []];
    /** @type {(id: string, cell: Cell) => void} */
    const settle = (id, cell) => {
      grid.put(id, cell);
      for (const path of paths.get(id) ?? [])
        queues[path.isCompass ? 0 : room(path.to) ? 2 : 1].push({ from: id, path });
    };
    settle(root, grid.nearest({ x: 0, y: 0 }, { x: 1, y: 0 }, room(root)));
    const take = () => queues.find((queue) => queue.length > 0)?.shift();
    for (let next = take(); next; next = take()) {
      const { to, heading, isCompass } = next.path;
      const from = grid.cells.get(next.from);
      if (!from || grid.cells.has(to)) continue;
      const doors = paths.get(to)?.filter((path) => !path.isCompass).length ?? 0;
      const stride = isCompass && doors >= STREET ? 2 : 1;
      const exact = heading && { x: from.x + heading.x * stride, y: from.y + heading.y * stride };
      const before = grid.cells.get(paths.get(next.from)?.find((path) => grid.cells.has(path.to))?.to ?? "");
      const onward = before ? { x: from.x - before.x, y: from.y - before.y } : { x: hash(to) - 0.5, y: 0 };
      const fits = exact && grid.isClear(exact, 0);
      settle(to, fits ? exact : grid.nearest(from, heading ?? onward, heading ? 0 : room(to)));
      if (fits && stride > 1) grid.pave({ x: from.x + heading.x, y: from.y + heading.y });
    }
  }
  return grid.cells;
}

/** @type {(places: Entity[]) => Map<string, Path[]>} Each exit from both its ends, compass ways first. */
function pathsOf(places) {
  /** @type {Map<string, Map<string, Path>>} */
  const paths = new Map(places.map(({ id }) => [id, new Map()]));
  /** @param {Path} [path] */
  const rank = (path) => (path ? Number(path.isCompass) + Number(!!path.heading) : -1);
  /** @type {(from: string, path: Path) => void} */
  const add = (from, path) => {
    if (rank(path) > rank(paths.get(from)?.get(path.to))) paths.get(from)?.set(path.to, path);
  };
  for (const { id, exits } of places) {
    for (const way of Object.keys(exits).sort()) {
      const [to, heading, isCompass] = [exits[way], headingOf(way), COMPASS.has(way)];
      if (to === id || !paths.has(to)) continue;
      add(id, { to, heading, isCompass });
      add(to, { to: id, heading: heading && { x: -heading.x, y: -heading.y }, isCompass });
    }
  }
  return new Map([...paths].map(([id, its]) => [id, [...its.values()].sort((a, b) => rank(b) - rank(a))]));
}

/** @type {(root: string, paths: Map<string, Path[]>) => Map<string, number>} How many places each leads on to. */
function branchSizes(root, paths) {
  const parents = new Map([[root, ""]]);
  for (const id of parents.keys())
    for (const { to } of paths.get(id) ?? []) if (!parents.has(to)) parents.set(to, id);
  const sizes = new Map();
  for (const [id, parent] of [...parents].reverse()) {
    sizes.set(id, (sizes.get(id) ?? 0) + 1);
    sizes.set(parent, (sizes.get(parent) ?? 0) + sizes.get(id));
  }
  return sizes;
}

/** @type {(x: number, y: number) => number} */
export const squareOf = (x, y) => x * 65536 + y;

class Grid {
  /** @type {Map<string, Cell>} */
  cells = new Map();
  /** @type {Set<number>} */
  #taken = new Set();
  /** @type {Map<string, number>} How far out each search had to go. Squares are never freed, so it resumes there. */
  #searched = new Map();

  /** @param {string} id @param {Cell} cell */
  put(id, cell) {
    this.cells.set(id, cell);
    this.pave(cell);
  }

  /** @param {Cell} cell */
  pave({ x, y }) {
    this.#taken.add(squareOf(x, y));
  }

  /** @param {Cell} cell @param {number} radius */
  isClear({ x, y }, radius) {
    for (let i = -radius; i <= radius; i++)
      for (let j = -radius; j <= radius; j++) if (this.#taken.has(squareOf(x + i, y + j))) return false;
    return true;
  }

  /**
   * The closest square to `from` with a clear radius round it, and of those, the most nearly on the heading.
   * @param {Cell} from @param {Cell} heading @param {number} radius @returns {Cell}
   */
  nearest(from, heading, radius) {
    const search = `${from.x} ${from.y} ${radius}`;
    const length = Math.hypot(heading.x, heading.y) || 1;
    for (let reach = this.#searched.get(search) ?? 0; ; reach++) {
      const ring = [];
      for (let x = -reach; x <= reach; x++)
        for (let y = -reach; y <= reach; y += Math.abs(x) === reach ? 1 : 2 * reach)
          if (this.isClear({ x: from.x + x, y: from.y + y }, radius)) ring.push({ x, y });
      const best = most(ring, ({ x, y }) => {
        const distance = Math.hypot(x, y) || 1;
        return (x * heading.x + y * heading.y) / length / distance - (2 * distance) / (reach || 1);
      });
      if (!best) continue;
      this.#searched.set(search, reach);
      return { x: from.x + best.x, y: from.y + best.y };
    }
  }
}
