// Gives each person in the sociogram a seat of their own, near those whom they like.
//
// While there is room, they sit in a ring, where no line crosses a face. More sit in circles of acquaintance.

/** @import {Tie} from "./ties.js" */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Room */
/** @typedef {Point & {radius: number, members: string[]}} Circle Its best-liked member is first. */
/**
 * `pitch` is a seat's width. A ring has no circles.
 * @typedef {{seats: Map<string, Point>, pitch: number, circles: Circle[]}} Seating
 */

/** In pixels: the least seat that holds a face and a name, and the largest that there is a use for. */
export const [NAMED, ROOMIEST] = [66, 104];
const STEPS = 360;
const ROUNDS = 8;
/** In seats' widths: the room between two circles, which also holds a name. */
const AISLE = 0.9;
const GOLDEN_ANGLE = 2.39996;

/**
 * Points round a rounded oblong, with how many seats' widths along it each is.
 * @type {(room: Room, pitch: number) => (Point & {along: number})[]}
 */
function rim({ width, height }, pitch) {
  const [across, down] = [width - pitch, height - pitch].map((side) => Math.max(1, side / 2));
  const [rx, ry] = [Math.min(across, down * 1.7), Math.min(down, across * 1.7)];
  /** @param {number} value */
  const squared = (value) => Math.sign(value) * Math.abs(value) ** 0.8;
  const points = [{ x: width / 2 - rx, y: height / 2, along: 0 }];
  for (let step = 1; step <= STEPS; step++) {
    const [angle, last] = [(2 * Math.PI * step) / STEPS, points[step - 1]];
    const [x, y] = [width / 2 - rx * squared(Math.cos(angle)), height / 2 - ry * squared(Math.sin(angle))];
    points.push({ x, y, along: last.along + Math.max(Math.abs(x - last.x), Math.abs(y - last.y)) / pitch });
  }
  return points;
}

/** @type {(room: Room, pitch?: number) => number} How many can sit in a ring. */
export const ringHolds = (room, pitch = NAMED) => Math.floor(rim(room, pitch)[STEPS].along * 0.94);

/** @type {(count: number, room: Room) => {points: Point[], pitch: number}} */
function ring(count, room) {
  let pitch = ROOMIEST;
  while (pitch > NAMED && (ringHolds(room, pitch) < count || pitch * 5 > Math.min(room.width, room.height)))
    pitch -= 2;
  const path = rim(room, pitch);
  const gap = path[STEPS].along / count;
  const points = Array.from(
    { length: count },
    (_, i) => path.find(({ along }) => along >= i * gap) ?? path[0],
  );
  return { points, pitch };
}

/**
 * With a `centre`, the others go round that person in the order given, and must fit in a ring.
 * @type {(people: string[], ties: Tie[], room: Room, centre?: string) => Seating}
 */
export function seat(people, ties, room, centre = "") {
  const others = people.filter((id) => id !== centre);
  const present = new Set(others);
  const among = ties.filter(({ a, b }) => present.has(a) && present.has(b));
  if (others.length > ringHolds(room)) return inCircles(circlesOf(others, among), room);
  const { points, pitch } = ring(others.length, room);
  const seats = new Map((centre ? others : inCliques(others, among)).map((id, i) => [id, points[i]]));
  if (centre) seats.set(centre, { x: room.width / 2, y: room.height / 2 });
  return { seats, pitch, circles: [] };
}

/** @param {Tie} tie */
const warmth = ({ ab = 0, ba = 0 }) => ab + ba;

/** @type {(people: string[], ties: Tie[]) => string[]} Joins them into one row, the closest pairs first. */
function inCliques(people, ties) {
  const rows = new Map(people.map((id) => [id, [id]]));
  for (const { a, b } of ties.filter((tie) => warmth(tie) > 0).sort((x, y) => warmth(y) - warmth(x))) {
    const [left = [], right = []] = [rows.get(a), rows.get(b)];
    if (left === right) continue;
    if (left.indexOf(a) < left.length / 2) left.reverse();
    if (right.indexOf(b) >= right.length / 2) right.reverse();
    left.push(...right);
    for (const id of right) rows.set(id, left);
  }
  return [...new Set(rows.values())].flat();
}

/**
 * Each person in turn joins the circle with which they have most to do. The largest circle is first.
 * @type {(people: string[], ties: Tie[]) => string[][]}
 */
function circlesOf(people, ties) {
  const ends = ties.flatMap(({ a, b, ab = 0, ba = 0, strength }) => [
    { who: a, other: b, liked: ba, weight: strength + 5 },
    { who: b, other: a, liked: ab, weight: strength + 5 },
  ]);
  const own = Map.groupBy(ends, ({ who }) => who);
  // Those who know nobody share one circle.
  const joined = new Map(people.map((id) => [id, own.has(id) ? id : ""]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [id, theirs] of own) {
      /** @type {Map<string, number>} */
      const pulls = new Map();
      for (const { other, weight } of theirs) {
        const circle = joined.get(other) ?? "";
        pulls.set(circle, (pulls.get(circle) ?? 0) + weight);
      }
      joined.set(id, [...pulls].reduce((best, each) => (each[1] > best[1] ? each : best))[0]);
    }
  }
  const liked = new Map(
    [...own].map(([id, theirs]) => [id, theirs.reduce((sum, end) => sum + end.liked, 0)]),
  );
  const byLiking = people.toSorted((a, b) => (liked.get(b) ?? 0) - (liked.get(a) ?? 0));
  return [...Map.groupBy(byLiking, (id) => joined.get(id)).values()].sort((a, b) => b.length - a.length);
}

/** @type {(turn: number) => Point} The seeds of a sunflower, no two of which are closer than 1. */
function seed(turn) {
  const [reach, angle] = [0.66 * Math.sqrt(turn + 0.5), turn * GOLDEN_ANGLE];
  return { x: reach * Math.cos(angle), y: reach * Math.sin(angle) };
}

/** @type {(groups: string[][], room: Room) => Seating} Each circle takes the first free spot from the middle out. */
function inCircles(groups, { width, height }) {
  /** @type {Circle[]} */
  const packed = [];
  const stretch = Math.sqrt(width / height);
  let turn = 0;
  for (const members of groups) {
    const radius = 0.66 * Math.sqrt(members.length) + 0.5;
    // Where the last circle did not fit, nor will another of its size.
    if (radius !== packed.at(-1)?.radius) turn = 0;
    for (; ; turn++) {
      const spot = seed(turn);
      // The spots fill an oblong of the room's shape, and not a disc.
      const squaring = Math.hypot(spot.x, spot.y) / Math.max(Math.abs(spot.x), Math.abs(spot.y));
      const [x, y] = [spot.x * squaring * stretch * 0.5, (spot.y * squaring * 0.5) / stretch];
      if (packed.some((other) => Math.hypot(other.x - x, other.y - y) < other.radius + radius + AISLE))
        continue;
      packed.push({ x, y, radius, members });
      break;
    }
  }
  /** @type {(axis: "x" | "y", side: number) => number} */
  const edge = (axis, side) =>
    side * Math.max(...packed.map((circle) => side * circle[axis] + circle.radius));
  const [left, right, top, bottom] = [edge("x", -1), edge("x", 1), edge("y", -1), edge("y", 1) + AISLE / 2];
  const pitch = Math.min(width / (right - left), height / (bottom - top), NAMED - 1);
  const circles = packed.map(({ x, y, radius, members }) => ({
    x: width / 2 + (x - (left + right) / 2) * pitch,
    y: height / 2 + (y - (top + bottom) / 2) * pitch,
    radius: radius * pitch,
    members,
  }));
  /** @type {Map<string, Point>} */
  const seats = new Map();
  for (const { x, y, members } of circles) {
    for (const [rank, id] of members.entries())
      seats.set(id, { x: x + seed(rank).x * pitch, y: y + seed(rank).y * pitch });
  }
  return { seats, pitch, circles };
}
