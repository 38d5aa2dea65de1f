// Draws people, the ties between them, and arrows from tellers to hearers.

import { colourOf, portrait } from "./body.js";
import { byId, html, set, svg, title } from "./dom.js";
import { clamp, mix } from "./maths.js";
import { patch } from "./patch.js";
import { NAMED, seat } from "./seating.js";
import { FELT, toneOf } from "./ties.js";

/** @import {Scene} from "./scene.js" */
/** @import {Circle, Point, Seating} from "./seating.js" */
/** @import {Tie} from "./ties.js" */

/**
 * @typedef {object} Picture
 * @property {string[]} people
 * @property {string} centre Who sits in the middle, with only their own ties drawn, or empty.
 * @property {string} basis People keep their seats until this changes, or they or the room do.
 * @property {Tie[]} ties The strongest first.
 * @property {Map<string, number>} moved The ties that have just changed, and by how much.
 * @property {{from: string, to: string, kind: string}[]} arrows
 * @property {Map<string, {kind: string, badge?: string}>} marks
 * @property {boolean} isSpread Whether it is of news, so that ties and those with no mark fade back.
 */

/** In a smaller seat than this, in pixels, a person is a dot. */
const FACED = 30;
/** Between smaller seats than this, there is no room for a circle's name. */
const CAPTIONED = 17;
/** The width of a letter in a circle's name. */
const LETTER = 6.5;
/** Among more people than this, mere acquaintance is not drawn. */
const FEW = 14;
/** There is one tie to this many square pixels, and the weaker ones are left out. */
const ROOM_FOR_TIE = 750;

export class Sociogram {
  /** @type {(id: string) => void} An empty id is a click on nobody. */
  onPick = () => {};

  #node = byId("sociogram-room");
  #lines = this.#node.appendChild(svg("svg"));
  /** @type {Map<string, HTMLElement>} */
  #members = new Map();
  #basis = "";
  /** @type {Seating} */
  #seating = { seats: new Map(), pitch: NAMED, circles: [] };

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    /** @param {Event} event */
    const idOf = ({ target }) =>
      (target instanceof Element && target.closest(".member")?.getAttribute("data-id")) || "";
    this.#node.onclick = (event) => this.onPick(idOf(event));
  }

  get room() {
    return { width: Math.max(200, this.#node.clientWidth), height: Math.max(200, this.#node.clientHeight) };
  }

  clear() {
    for (const member of this.#members.values()) member.remove();
    this.#members.clear();
    this.#lines.replaceChildren();
    this.#basis = "";
  }

  /** @param {Picture} picture */
  draw({ people, centre, ties, moved, arrows, marks, isSpread, ...picture }) {
    const { room } = this;
    const basis = JSON.stringify([picture.basis, people.toSorted(), centre, room]);
    if (basis !== this.#basis) this.#seat(seat(people, ties, room, centre));
    this.#basis = basis;
    const { seats, pitch, circles } = this.#seating;
    const isRing = circles.length === 0;
    const circleOf = new Map(circles.flatMap((circle) => circle.members.map((id) => [id, circle])));
    this.#node.classList.toggle("spread", isSpread);
    for (const [id, member] of this.#members) {
      const { kind = "", badge = "" } = marks.get(id) ?? {};
      set(member, { "data-mark": kind, "data-badge": badge });
    }

    const among = ties.filter(({ a, b }) => seats.has(a) && seats.has(b));
    const felt = among.filter(({ strength }) => strength >= FELT);
    const most = (room.width * room.height) / ROOM_FOR_TIE;
    const shown = centre
      ? among.filter(({ a, b }) => a === centre || b === centre)
      : (isRing && people.length <= FEW ? among : felt).filter(
          ({ key }, rank) => rank < most || moved.has(key),
        );
    const middle = isRing && !centre ? { x: room.width / 2, y: room.height / 2 } : undefined;
    const scale = clamp(pitch / NAMED, 0.35, 1.2);
    /** @type {(a: string, b: string) => Curve | undefined} */
    const between = (a, b) => {
      const [from, to] = [seats.get(a), seats.get(b)];
      return from && to && curve(from, to, centre ? 0 : 0.14, middle);
    };
    patch(this.#lines, [
      ...circles.map(({ x, y, radius }) => svg("circle", { cx: x, cy: y, r: radius })),
      ...shown.toReversed().flatMap((tie) => {
        const path = between(tie.a, tie.b);
        // A tie between two circles is long, and would hide those within them.
        const weight = isRing ? 1 : circleOf.get(tie.a) === circleOf.get(tie.b) ? 0.55 : 0.22;
        return path ? line(tie, path, scale * weight, moved.get(tie.key)) : [];
      }),
      ...arrows.flatMap(({ from, to, kind }) => {
        const path = (!centre || from === centre || to === centre) && between(from, to);
        const attributes = { class: `telling ${kind}`, "data-key": `${from}>${to}` };
        return path ? svg("g", attributes, ...arrow(path, faceWidth(pitch) / 2 + 4 * scale, scale)) : [];
      }),
      ...circles.flatMap((circle) =>
        circles.length > 1 && pitch >= CAPTIONED ? this.#caption(circle, pitch) : [],
      ),
    ]);
  }

  /** @param {Circle} circle @param {number} pitch Its best-liked member names it, if there is room. */
  #caption({ x, y, radius, members }, pitch) {
    const [name, letters] = [
      [...title(this.scene.name(members[0]))],
      Math.floor((2 * radius + pitch / 2) / LETTER),
    ];
    if (letters < 7) return [];
    const whole = `${name.join("")} +${members.length - 1}`;
    const text =
      whole.length <= letters
        ? whole
        : name.length <= letters
          ? name.join("")
          : `${name.slice(0, letters - 1).join("")}…`;
    return svg("text", { x, y: y + radius + 8 }, text);
  }

  /** @param {Seating} seating */
  #seat(seating) {
    const { seats, pitch, circles } = seating;
    const size = pitch >= NAMED ? "named" : pitch >= FACED ? "faced" : "dots";
    if (size !== this.#node.dataset.size) this.clear();
    this.#seating = seating;
    // The lines are drawn afresh, and fade in once the people have moved.
    this.#lines.replaceChildren();
    set(this.#node, { "data-size": size, "data-ring": String(circles.length === 0) });
    this.#node.style.setProperty("--pitch", `${pitch}px`);
    this.#node.style.setProperty("--face", `${faceWidth(pitch)}px`);
    for (const [id, member] of this.#members) if (!seats.has(id) && this.#members.delete(id)) member.remove();
    for (const [id, { x, y }] of seats) {
      const member = this.#members.get(id) ?? this.#add(id, size !== "dots");
      member.style.translate = `${x}px ${y}px`;
    }
  }

  /** @param {string} id @param {boolean} hasFace */
  #add(id, hasFace) {
    const [entity, name] = [this.scene.get(id), title(this.scene.name(id))];
    const face = entity && hasFace ? portrait(entity) : html("i", { class: "portrait" });
    const member = html("div", { class: "member", "data-id": id, title: name }, face, html("span", {}, name));
    if (entity) member.style.setProperty("--own", colourOf(entity));
    this.#members.set(id, member);
    return this.#node.appendChild(member);
  }
}

/** @param {number} pitch */
const faceWidth = (pitch) => pitch * (pitch >= NAMED ? 0.58 : pitch >= FACED ? 0.76 : 0.6);

/** @typedef {[Point, Point, Point]} Curve A quadratic curve's start, control point and end. */

/** @type {(a: Point, b: Point, share: number) => Point} */
const toward = (a, b, share) => ({ x: mix(a.x, b.x, share), y: mix(a.y, b.y, share) });

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(from: Point, to: Point, bow: number, middle?: Point) => Curve} In a ring it bows to the middle. */
function curve(from, to, bow, middle) {
  const half = toward(from, to, 0.5);
  if (middle) return [from, toward(half, middle, 0.45), to];
  return [from, { x: half.x + (to.y - from.y) * bow, y: half.y - (to.x - from.x) * bow }, to];
}

/** @type {(path: Curve, share: number) => Curve} Its first part. */
function upTo([from, control, to], share) {
  const near = toward(from, control, share);
  return [from, near, toward(near, toward(control, to, share), share)];
}

/** @param {Point} point */
const at = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** @param {Curve} path */
const traced = ([from, control, to]) => `M${at(from)}Q${at(control)} ${at(to)}`;

/**
 * A thread for the acquaintance, and along it a taper from each person who has a feeling for the other.
 * @type {(tie: Tie, path: Curve, scale: number, moved?: number) => SVGElement}
 */
function line({ key, ab = 0, ba = 0 }, [from, control, to], scale, moved) {
  const kind = moved === undefined ? "" : moved < 0 ? " cooled" : " warmed";
  const thread = svg("path", { class: "thread", d: traced([from, control, to]) });
  const tapers = [taper(ab, [from, control, to], scale), taper(ba, [to, control, from], scale)];
  return svg("g", { class: `tie${kind}`, "data-key": key }, thread, ...tapers.flat());
}

/** @type {(liking: number, path: Curve, scale: number) => SVGElement[]} A dislike has thorns, as well as its colour. */
function taper(liking, [from, control, to], scale) {
  if (Math.abs(liking) < FELT) return [];
  const [length, width] = [distance(from, to), Math.sqrt(Math.abs(liking)) * 1.4 * scale];
  /** @type {(point: Point, by: number) => Point} */
  const beside = ({ x, y }, by) => ({
    x: x + ((to.y - from.y) / length) * by,
    y: y - ((to.x - from.x) / length) * by,
  });
  const steps = 2 * Math.ceil(Math.min(length / 12, 8 + 30 * scale));
  const thorns = () =>
    Array.from({ length: steps }, (_, step) => {
      const share = 1 - step / steps;
      const rise = (width * (1 - share) + scale) * (step % 2 ? 1.5 : 0.4);
      return `L${at(beside(upTo([from, control, to], share)[2], rise))}`;
    }).join("");
  const back = liking < 0 ? thorns() : `Q${at(beside(control, width * 0.6))} ${at(beside(from, width))}`;
  return [svg("path", { class: toneOf(liking), d: `${traced([from, control, to])}${back}Z` })];
}

/** @type {(path: Curve, gap: number, scale: number) => SVGElement[]} It stops `gap` short of its end. */
function arrow(path, gap, scale) {
  const length = 13 * scale;
  /** @param {number} short */
  const stopping = (short) => {
    let share = 1;
    while (share > 0.2 && distance(upTo(path, share)[2], path[2]) < short) share -= 0.005;
    return upTo(path, share);
  };
  const [shaft, [, , tip]] = [stopping(gap + length), stopping(gap)];
  const base = shaft[2];
  const [dx, dy] = [(tip.y - base.y) / 2, (base.x - tip.x) / 2];
  const barbs = [1, -1].map((side) => at({ x: base.x + side * dx, y: base.y + side * dy }));
  return [
    svg("path", { class: "shaft", d: traced(shaft), pathLength: 1, "stroke-width": 3.2 * scale }),
    svg("path", { class: "head", d: `M${at(tip)}L${barbs.join("L")}Z` }),
  ];
}
