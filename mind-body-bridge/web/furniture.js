// Finds the drawing for a spot or a thing, by its name and its classes, and draws it in the figures' style.
//
// A drawing is text, with `|` between its parts. A person is 100 high, y goes up, and it stands on 0 0.
// The first part is its width and height, and then any of these:
//
//   a colour   What `own` is, unless the thing has a colour.      top=36   Things lie on it, at that height.
//   hung       It hangs on the back wall.                         wall     It stands against the back wall.
//   flat       It can be walked on.                                ware     It belongs on a table.
//   framed     The thing's icon is shown in it.                    roofed   Sleepers go inside it.
//   sunny      It lets daylight in.                                seat=40  Riders sit that far to the east.
//
// Each other part is a colour and a shape:
//
//   wood b 0 30 80 6 2   A box: middle, bottom, width, height and rounding.     wood M0 0h9v9Z   A filled path.
//   wood o 0 30 9 6      An oval: its centre, and one or two radii.             wood 3 M0 0h9    A line, 3 wide.
//
// Before the colour, `*` adds a mirror image, `~` leaves off the outline, and `lit?` or `!lit?` needs or
// forbids a fact.

import { svg } from "./dom.js";
import { EXITS } from "./furniture-exits.js";
import { INDOORS } from "./furniture-indoors.js";
import { OUTDOORS } from "./furniture-outdoors.js";
import { SMALL } from "./furniture-small.js";
import { DAYLIGHT } from "./light.js";
import { blend } from "./maths.js";

/** @import {Light} from "./light.js" */
/** @import {Entity} from "./protocol.js" */

/**
 * Its sizes are in body heights.
 * @typedef {object} Piece
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {number} top
 * @property {number} seat
 * @property {string} viewBox
 * @property {string} colour
 * @property {string[]} flags
 * @property {string[]} parts
 */

/** @type {Record<string, string>} */
const HUES = {
  red: "#dd5a55",
  orange: "#f0964a",
  yellow: "#f2d23c",
  green: "#62b36a",
  cyan: "#4fcfdc",
  blue: "#5586dc",
  purple: "#9d72d4",
  pink: "#f29cc0",
  brown: "#a8744a",
  grey: "#a6a8b2",
  black: "#4a4658",
  white: "#fffaf0",
};
/** @type {Record<string, string>} */
const PAINTS = {
  ...HUES,
  wood: "#c9945c",
  oak: "#8a5a36",
  pale: "#efd6a8",
  stone: "#c4bfb6",
  slate: "#73788c",
  soot: "#33283c",
  brick: "#c4704f",
  straw: "#e6c468",
  gold: "#e8b43c",
  leaf: "#7cc466",
  pine: "#3f8c5c",
  water: "#7cc8e8",
  glass: "#d4eef4",
};
/** These give light, so the night does not dim them. @type {Record<string, string>} */
const GLOWS = { fire: "#ff8a3c", flame: "#ffe27a" };
const PART = /^(?:(!?)(\w+)\?)?([*~]*)(\w+) (?:([bo]|[\d.]+) )?(.*)$/s;

/** A figure's head is large, so what stands beside one is drawn larger than life. */
const ENLARGED = 1.2;

/** @type {(name: string, drawing: string) => Piece} */
function parsePiece(name, drawing) {
  const [head, ...parts] = drawing.split("|").map((part) => part.trim());
  const [wide, high, ...flags] = head.split(" ");
  const scale =
    (flags.includes("hung") || (flags.includes("wall") && Number(high) > 120) ? 1 : ENLARGED) / 100;
  const given = [/top=(\d+)/, /seat=(\d+)/].map((flag) => flag.exec(head)?.[1] ?? 0);
  const [width, height, top, seat] = [wide, high, ...given].map((length) => Number(length) * scale);
  const viewBox = `${-wide / 2} -${high} ${wide} ${high}`;
  return { name, width, height, top, seat, viewBox, colour: PAINTS[flags[0]] ?? PAINTS.wood, flags, parts };
}

/** @param {Record<string, string>} drawings Each key lists the nouns and emoji that its drawing stands for. */
function byNoun(drawings) {
  return new Map(
    Object.entries(drawings).flatMap(([key, drawing]) => {
      const nouns = key.split(" ");
      const piece = parsePiece(nouns[0], drawing);
      return nouns.map((noun) => /** @type {const} */ ([noun, piece]));
    }),
  );
}

const INSIDE = byNoun(INDOORS);
const OUTSIDE = byNoun(OUTDOORS);
const WAYS = byNoun(EXITS);
const DOORS = [...WAYS].filter(([, piece]) => piece.name === "door");
const PIECES = new Map([...DOORS, ...INSIDE, ...OUTSIDE, ...byNoun(SMALL)]);

/** @type {(noun: string, among?: Map<string, Piece>) => Piece | undefined} */
export const pieceFor = (noun, among = PIECES) =>
  among.get(noun) ?? among.get(noun.replace(/s$/, "")) ?? among.get(noun.replace(/es$/, ""));

/** @param {string} name */
export const exitFor = (name) => WAYS.get(name);

/** @param {string} text */
export const wordsOf = (text) => [...(text.toLowerCase().match(/\p{L}+/gu) ?? [])];

/** @param {Entity} entity */
export function pieceOf({ id, name, classes, icon }) {
  // Only the head noun counts: a "map case" is not a map, and a "lamp in the lane" is a lamp.
  const words = wordsOf(name.split(/ (?:of|in|on|to|for) /)[0]);
  const named = [words.slice(-2).join("_"), words.at(-1) ?? ""];
  // A class outranks a title, since a painting may be called "The Last Ferry".
  const nouns = /\p{Lu}/u.test(name) ? [...classes, ...named] : [...named, ...classes];
  const general = ["container", "surface"];
  const known = [...nouns.filter((noun) => !general.includes(noun)), id, icon];
  return [...known, ...(icon ? [] : classes)].map((noun) => pieceFor(noun)).find(Boolean);
}

/** @type {(text: string, isOutdoors: boolean) => Piece[]} The furniture that a description speaks of. */
export function piecesIn(text, isOutdoors) {
  const words = wordsOf(text);
  const among = isOutdoors ? OUTSIDE : INSIDE;
  return words.flatMap(
    (word, i) => pieceFor(`${words[i - 1]}_${word}`, among) ?? pieceFor(word, among) ?? [],
  );
}

/** @param {Entity} entity A "yellow table" must not be blue. */
export function hueOf({ colour, name, facts }) {
  if (/^#[0-9a-f]{6}$/i.test(colour)) return colour;
  const stated = facts.flatMap((fact) => /^colour\((\w+)\)$/.exec(fact)?.[1] ?? []);
  const word = [...stated, ...wordsOf(name)].find((each) => Object.hasOwn(HUES, each));
  return word && HUES[word];
}

/**
 * Its shapes, standing on the origin.
 * @param {Piece} piece
 * @param {{colour?: string, facts?: string[], light?: Light}} options
 */
function shapesOf(piece, { colour = piece.colour, facts = [], light = DAYLIGHT } = {}) {
  /** @type {Record<string, string>} */
  const paints = { ...PAINTS, own: colour, dim: blend(colour, "#2a1840", 0.22) };
  /** @type {Record<string, string>} A `pane` is a window seen from outside, and `sky` is one from inside. */
  const glows = { ...GLOWS, sky: light.sky[0], pane: light.isDark ? GLOWS.flame : PAINTS.glass };
  // What shows through an open door.
  glows.beyond = facts.includes("outdoors") ? light.sky[0] : "#f0c478";
  const shapes = piece.parts.flatMap((part) => {
    const [, not, fact, marks, paint, kind, rest] = PART.exec(part) ?? [];
    if (fact && facts.includes(fact) === !!not) return [];
    const fill = glows[paint] ?? blend(paints[paint], light.shade, light.depth * 0.75);
    const stroke = marks.includes("~") ? "none" : blend(fill, "#2a1840", 0.5);
    const shape = shapeOf(kind, rest, { fill, stroke });
    return marks.includes("*") ? [shape, svg("g", { transform: "scale(-1 1)" }, shape.cloneNode())] : shape;
  });
  const pen = { "stroke-width": 1.6, "stroke-linejoin": "round", "stroke-linecap": "round" };
  return svg("g", { transform: "scale(1 -1)", ...pen }, ...shapes);
}

/** @type {(kind: string | undefined, rest: string, paint: {fill: string, stroke: string}) => SVGElement} */
function shapeOf(kind, rest, paint) {
  const [x, y, a, b = a, rx = 1.5] = rest.split(" ").map(Number);
  if (kind === "b") return svg("rect", { x: x - a / 2, y, width: a, height: b, rx, ...paint });
  if (kind === "o") return svg("ellipse", { cx: x, cy: y, rx: a, ry: b, ...paint });
  if (kind) return svg("path", { d: rest, fill: "none", stroke: paint.fill, "stroke-width": kind });
  return svg("path", { d: rest, ...paint });
}

/** @type {(piece: Piece, options?: Parameters<typeof shapesOf>[1]) => SVGSVGElement} */
export function drawPiece(piece, options) {
  return svg("svg", { viewBox: piece.viewBox, "data-piece": piece.name }, shapesOf(piece, options));
}
