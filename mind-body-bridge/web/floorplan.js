// Finds room on the stage for the props and people of one place, so that nobody stands on a table or on
// somebody else. Whatever has a position keeps it, until the scale has to change for a crowd.

import { between } from "./layout.js";
import { clamp, overlap } from "./maths.js";
import { areaOf, nearest, shared } from "./search.js";
import { HEADROOM, SLOPE, TAG, View } from "./view.js";

/** @import {Layout, Mark, Point} from "./layout.js" */
/** @import {Box} from "./maths.js" */

/**
 * Something that needs room. Its sizes are in body heights.
 * @typedef {object} Item
 * @property {string} key
 * @property {"exit" | "spot" | "thing" | "dressing" | "person"} kind Dressing is left out if there is no room.
 * @property {"floor" | "flat" | "wall" | "hung" | "west" | "east" | "front"} zone
 * @property {number} width
 * @property {number} height
 * @property {Point} [point] It is given a mark.
 * @property {[number, number]} [shares] Where on the floor it would like to be, if not at its point.
 * @property {string} [beside] The key of what it would like to be next to.
 * @property {Box} [face]
 * @property {number} [letters] The length of the name under its feet.
 */
/** @typedef {{item: Item, x: number, y: number, size: number, box: Box, face?: Box, tag?: Box}} Stand */

/** Among more people than this, they stand close, and only those who matter have their names shown. */
export const CROWD = 30;
const LEAST_UNIT = 18;
/** How much of the stage the props and people may take. */
const FULLNESS = 0.48;
/** Dressing may bring the furniture up to this much of the floor. */
const DRESSED = 0.27;
/** How deep the ground under a prop or a person is, in body heights. */
const FOOTING = 0.26;
/** How far a lean or an arm may go beyond a body, in body heights. */
const ELBOW = 0.3;
/** What it costs to hide the whole of one, as a distance in body heights. */
const WORTH = { exit: 14, spot: 5, thing: 6, dressing: 1, person: 0 };

export class FloorPlan {
  /** @type {Map<string, Stand>} */
  stands = new Map();
  /** @type {Stand[]} */
  #taken = [];
  /** @type {Stand | undefined} What was last in the way, which is most likely to be so again. */
  #blocker;
  #isCrowd = false;
  /** The number of items that the scale was chosen for. */
  #count = 0;

  /** @param {Layout["floor"]} floor @param {number} width @param {number} height @param {boolean} hasWalls */
  constructor(floor, width, height, hasWalls) {
    /** @param {number} unit */
    this.viewAt = (unit) => new View(floor, width, height, unit, hasWalls);
    this.largest = Math.min(30 + Math.sqrt(width * height) / 6.4, (0.45 * height) / HEADROOM, width / 4.4);
    this.view = this.viewAt(this.largest);
  }

  /** @param {Item[]} items The first have first choice. */
  arrange(items) {
    const people = items.filter(({ kind }) => kind === "person").length;
    const unit = this.#unitFor(items, people);
    const hasEmptied = items.length < 0.7 * this.#count && unit > 1.25 * this.view.unit;
    if (this.#count > 0 && !hasEmptied && this.#fill(items)) return;
    this.#isCrowd = people > CROWD;
    const first = this.#count > 0 && !hasEmptied ? Math.min(unit, this.view.unit) : unit;
    this.#count = items.length;
    for (let scale = first; ; scale *= 0.88) {
      this.view = this.viewAt(Math.max(LEAST_UNIT, scale));
      this.stands.clear();
      if (this.#fill(items)) return;
    }
  }

  /** @param {Item[]} items @param {number} people */
  #unitFor(items, people) {
    const props = items.filter(
      ({ kind, zone }) => kind !== "person" && kind !== "dressing" && zone !== "hung",
    );
    // There is room for a few more, so that the scale seldom changes.
    const folk = (people + 3) * (people > CROWD ? 0.36 : 0.95);
    const demand = props.reduce(
      (sum, { width, height, zone }) => sum + width * height * (zone === "wall" ? 0.5 : 1),
      folk,
    );
    return Math.min(this.largest, Math.sqrt((FULLNESS * this.view.width * this.view.height) / demand));
  }

  /** @param {Item[]} items Returns whether they all fit. At the least scale they do, if only by overlapping. */
  #fill(items) {
    const old = this.stands;
    /** @param {Item} item */
    const kept = ({ key, point, width, height }) => {
      const stand = old.get(key);
      const isSame =
        stand && Math.abs(stand.item.width - width) + Math.abs(stand.item.height - height) < 0.25;
      return isSame && stand.item.point === point ? stand : [];
    };
    this.stands = new Map(items.flatMap(kept).map((stand) => [stand.item.key, stand]));
    this.#taken = [...this.stands.values()];
    this.#blocker = undefined;
    const isLeast = this.view.unit <= LEAST_UNIT;
    let isFull = false;
    for (const item of items) {
      const stand = this.stands.get(item.key);
      if (stand) stand.item = item;
      if (stand || (item.kind === "dressing" && old.size > 0)) continue;
      /** @type {Stand | undefined} */
      const found = isFull ? undefined : this.#find(item);
      if (!found && item.kind === "dressing") continue;
      if (!found && !isLeast) return false;
      isFull = !found;
      const { x, y } = found ?? this.#wish(item);
      const placed = this.#standAt(item, x, y);
      this.stands.set(item.key, placed);
      this.#taken.push(placed);
      if (item.point)
        item.point.mark = { x: x / this.view.width, y: Math.max(y, this.view.horizon) / this.view.height };
    }
    return true;
  }

  /** @param {Item} item */
  #wish({ beside, shares, point, zone, height, kind }) {
    const { view } = this;
    const host = this.stands.get(beside ?? "");
    const wish = host ?? (point && !shares ? view.wish(point) : view.onFloor(...(shares ?? [0.5, 0.5])));
    if (zone === "hung") return { x: wish.x, y: view.horizon - (1.08 - height / 2) * view.sizeAt(0) };
    // Buildings are pushed toward the ends of the skyline, so that more of them fit along it.
    if (zone === "wall" && !view.inset && kind === "spot")
      return { x: 2 * wish.x - view.width / 2, y: wish.y };
    if (!host || kind !== "person") return { x: wish.x, y: wish.y + (host ? 0.12 * view.unit : 0) };
    // People take the side that faces the middle, where the others are.
    const aside = Math.sign(view.width / 2 - host.x) * (host.item.width / 2 + 0.25) * host.size;
    return {
      x: host.x + aside,
      y: host.y + (host.y < view.horizon + 0.1 * view.unit ? 1.3 : 0.3) * view.unit,
    };
  }

  /** @type {(item: Item) => Stand | undefined} */
  #find(item) {
    const { width, horizon, front, inset, unit, ceiling } = this.view;
    const { zone, kind } = item;
    if (kind === "dressing" && zone === "floor") {
      const used = this.#taken.reduce(
        (sum, { box, item }) => sum + (item.zone === "floor" ? areaOf(box) : 0),
        0,
      );
      if (used + item.width * item.height * unit ** 2 > DRESSED * width * (front - horizon)) return undefined;
    }
    if (zone === "west" || zone === "east") {
      return this.#standAt(
        item,
        zone === "west" ? inset / 2 : width - inset / 2,
        horizon + (inset * SLOPE) / 2,
      );
    }
    const wall = horizon + (kind === "exit" && inset ? 1 : 0.07 * unit);
    const [top, bottom] = {
      wall: [wall, wall],
      hung: [ceiling + (item.height + 0.05) * this.view.sizeAt(0), horizon - 0.5 * unit],
      front: [front, front],
      flat: [horizon + (0.15 + item.height) * unit, front],
      floor: [horizon + (kind === "person" ? 0.36 : 0.2) * unit, front],
    }[zone];
    const step = Math.max(4, unit * (this.#isCrowd ? 0.16 : 0.08));
    const best = nearest(this.#wish(item), { left: 0, right: width, top, bottom }, step, (x, y) =>
      this.#penalty(this.#standAt(item, x, y)),
    );
    if (best) return this.#standAt(item, best.x, best.y);
    // What finds no room on a wall is stood on the floor.
    const isForced = kind !== "dressing" && (kind !== "exit" || !inset) && unit < 0.6 * this.largest;
    return (zone === "wall" || zone === "hung") && (isForced || (kind === "dressing" && !inset))
      ? this.#find({ ...item, zone: "floor" })
      : undefined;
  }

  /** @type {(item: Item, x: number, y: number) => Stand} */
  #standAt(item, x, y) {
    const size = this.view.sizeAt(y);
    const half = (item.width * size) / 2 + (this.#isCrowd ? 0 : item.zone === "hung" ? 0.1 : 0.04) * size;
    const box = { left: x - half, right: x + half, top: y - item.height * size, bottom: y };
    // The way to a side door is kept clear.
    if (item.zone === "west" || item.zone === "east") box.bottom += 0.45 * size;
    const { face, letters = 0 } = item;
    if (!face) return { item, x, y, size, box };
    const name = Math.min(60, 8 + letters * (this.view.width < 500 ? 2.9 : 3.6));
    return {
      item,
      x,
      y,
      size,
      box,
      face: {
        left: x + face.left * size,
        right: x + face.right * size,
        top: box.top,
        bottom: y + (face.bottom + 0.06) * size,
      },
      tag: this.#isCrowd ? undefined : { left: x - name, right: x + name, top: y, bottom: y + TAG },
    };
  }

  /** @param {Stand} stand */
  #penalty(stand) {
    const edge = this.view.edgeAt(stand.y) + 2;
    const { left, right, top } = stand.box;
    if (left < edge || right > this.view.width - edge || top < 0) return Infinity;
    if (this.#blocker && clash(stand, this.#blocker) === Infinity) return Infinity;
    let sum = 0;
    for (const other of this.#taken) {
      sum += clash(stand, other);
      if (sum < Infinity) continue;
      this.#blocker = other;
      break;
    }
    return sum;
  }

  /**
   * The bend in a walk that takes it round most of what is in the way.
   * @param {Point} from @param {Point} to @returns {Mark}
   */
  detour(from, to) {
    const { view } = this;
    const [a, b] = [view.project(from), view.project(to)];
    const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    const solid = this.#taken.filter(
      ({ item }) => item.zone !== "flat" && item.point !== to && item.point !== from,
    );
    const tries = [0, 0.4, -0.4, 0.8, -0.8, 1.3, -1.3].map((bow) => {
      const reach = (bow * Math.min(view.unit, length / 2)) / length;
      const bend = { x: ((a.y - b.y) * reach) / view.width, y: ((b.x - a.x) * reach) / view.height };
      let cost = Math.abs(bow);
      for (let i = 1; i < 16; i++) {
        const { x, y, size } = view.project(between(from, to, i / 16, bend));
        if (y < Math.min(a.y, b.y, view.horizon + 0.2 * size) || y > view.front) cost += 9;
        if (x !== clamp(x, view.edgeAt(y), view.width - view.edgeAt(y))) cost += 9;
        for (const { box, face } of solid) {
          const isAcross = x > box.left - 0.2 * size && x < box.right + 0.2 * size;
          if (isAcross && Math.abs(y - box.bottom) < (face ? 0.6 : FOOTING) * size) cost += 1;
        }
      }
      return { bend, cost };
    });
    return tries.reduce((best, each) => (each.cost < best.cost ? each : best)).bend;
  }
}

/** @type {(a: Stand, b: Stand) => number} What it costs for both to be where they are. */
function clash(a, b) {
  if (coversName(a, b) || coversName(b, a) || (a.tag && b.tag && overlap(a.tag, b.tag))) return Infinity;
  if (a.tag && b.tag && (overlap(reachOf(a), b.face ?? b.box) || overlap(reachOf(b), a.face ?? a.box)))
    return Infinity;
  if (!overlap(a.box, b.box)) return 0;
  if (a.item.zone === "hung" && b.item.zone === "hung") return Infinity;
  const [back, front] = a.y < b.y ? [a, b] : [b, a];
  const hidden = shared(a.box, b.box) / areaOf(back.box);
  if ((a.face && b.item.zone === "flat") || (b.face && a.item.zone === "flat")) return hidden * a.size;
  if (back.item.zone === "hung" && front.item.zone === "wall") return Infinity;
  if (front.y - back.y < FOOTING * a.size) return Infinity;
  if (back.face) return front.face && !front.tag && !overlap(front.box, back.face) ? 0 : Infinity;
  const isStrict = back.item.kind === "exit" || a.item.kind === "dressing";
  if (!front.face && hidden > (isStrict ? 0.08 : 0.25)) return Infinity;
  return hidden * a.size * WORTH[back.item.kind];
}

/** @type {(person: Stand, other: Stand) => boolean} Somebody whose name lies over a bench seems to stand on it. */
const coversName = ({ tag }, { box, item }) => !!tag && item.zone !== "flat" && overlap(tag, box);

/** @type {(person: Stand) => Box} What its gestures may cover. */
const reachOf = ({ box, size }) => ({
  ...box,
  left: box.left - ELBOW * size,
  right: box.right + ELBOW * size,
});
