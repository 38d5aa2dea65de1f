// Gives each person in the sociogram a seat of their own, near those whom they like.
//
// While there is room, they sit in a ring, where no line crosses a face. More sit in a honeycomb.

/** @import {Tie} from "./ties.js" */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Room */
/** @typedef {{seats: Map<string, Point>, pitch: number, isRing: boolean}} Seating `pitch` is a seat's width. */

/** In pixels: the least seat that holds a face and a name, and the largest that there is a use for. */
export const [NAMED, ROOMIEST] = [66, 104];
const STEPS = 360;
const SETTLING_ROUNDS = 12;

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

/** @type {(count: number, room: Room) => {points: Point[], pitch: number}} */
function honeycomb(count, { width, height }) {
  for (let pitch = Math.sqrt((width * height) / count); ; pitch *= 0.98) {
    const [columns, rows] = [Math.floor(width / pitch - 0.5), Math.floor(height / pitch)];
    if (columns * rows < count) continue;
    const points = Array.from({ length: columns * rows }, (_, i) => {
      const row = Math.floor(i / columns);
      return { x: ((i % columns) + 0.5 + (row % 2) / 2) / (columns + 0.5), y: (row + 0.5) / rows };
    });
    points.sort((a, b) => Math.hypot(a.x - 0.5, a.y - 0.5) - Math.hypot(b.x - 0.5, b.y - 0.5));
    return { points: points.slice(0, count).map(({ x, y }) => ({ x: x * width, y: y * height })), pitch };
  }
}

/**
 * With a `centre`, the others go round that person in the order given, and must fit in a ring.
 * @type {(people: string[], ties: Tie[], room: Room, centre?: string) => Seating}
 */
export function seat(people, ties, room, centre = "") {
  const others = people.filter((id) => id !== centre);
  const isRing = others.length <= ringHolds(room);
  const { points, pitch } = (isRing ? ring : honeycomb)(others.length, room);
  const present = new Set(others);
  const bonds = ties.filter((tie) => present.has(tie.a) && present.has(tie.b) && warmth(tie) > 0);
  const order = centre ? others : inCliques(others, bonds);
  let seats = new Map(order.map((id, i) => [id, points[i]]));
  if (centre) seats.set(centre, { x: room.width / 2, y: room.height / 2 });
  if (isRing) return { seats, pitch, isRing };
  seats = share(
    order.map((id, i) => ({ id, x: i, y: i })),
    points,
  );
  for (let round = 0; round < SETTLING_ROUNDS; round++) seats = share(drawnTogether(seats, bonds), points);
  return { seats, pitch, isRing };
}

/** @param {Tie} tie */
const warmth = ({ ab = 0, ba = 0 }) => ab + ba;

/** @type {(people: string[], bonds: Tie[]) => string[]} Joins them into one row, the closest pairs first. */
function inCliques(people, bonds) {
  const rows = new Map(people.map((id) => [id, [id]]));
  for (const { a, b } of bonds.toSorted((x, y) => warmth(y) - warmth(x))) {
    const [left = [], right = []] = [rows.get(a), rows.get(b)];
    if (left === right) continue;
    if (left.indexOf(a) < left.length / 2) left.reverse();
    if (right.indexOf(b) >= right.length / 2) right.reverse();
    left.push(...right);
    for (const id of right) rows.set(id, left);
  }
  return [...new Set(rows.values())].flat();
}

/** @type {(seats: Map<string, Point>, bonds: Tie[]) => (Point & {id: string})[]} Where each would rather sit. */
function drawnTogether(seats, bonds) {
  const sums = new Map([...seats].map(([id, { x, y }]) => [id, { x, y, weight: 1 }]));
  for (const tie of bonds) {
    const weight = warmth(tie) / 60;
    for (const [id, friend] of [
      [tie.a, tie.b],
      [tie.b, tie.a],
    ]) {
      const [sum, at] = [sums.get(id), seats.get(friend)];
      if (!sum || !at) continue;
      sum.x += at.x * weight;
      sum.y += at.y * weight;
      sum.weight += weight;
    }
  }
  return [...sums].map(([id, { x, y, weight }]) => ({ id, x: x / weight, y: y / weight }));
}

/**
 * Halves the wishes and the points alike, again and again, until each wish has one point.
 * @type {(wishes: (Point & {id: string})[], points: Point[], seats?: Map<string, Point>) => Map<string, Point>}
 */
function share(wishes, points, seats = new Map()) {
  if (wishes.length === 1) return seats.set(wishes[0].id, points[0]);
  /** @param {"x" | "y"} axis */
  const extent = (axis) =>
    Math.max(...points.map((at) => at[axis])) - Math.min(...points.map((at) => at[axis]));
  const axis = extent("x") > extent("y") ? "x" : "y";
  /** @type {(a: Point, b: Point) => number} */
  const along = (a, b) => a[axis] - b[axis];
  const [who, where, half] = [wishes.toSorted(along), points.toSorted(along), wishes.length >> 1];
  share(who.slice(0, half), where.slice(0, half), seats);
  return share(who.slice(half), where.slice(half), seats);
}
