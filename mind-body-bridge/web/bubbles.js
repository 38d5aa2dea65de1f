// Speech bubbles, which point at their speakers and last long enough to read.

import { colourOf } from "./body.js";
import { html, set, svg } from "./dom.js";
import { clamp, overlap } from "./maths.js";

/** @import {Lettering} from "./lettering.js" */
/** @import {Box} from "./maths.js" */
/** @import {Entity} from "./protocol.js" */

const TAIL = 13;
/** A line of more letters than this gets a wider bubble, since a tall one finds no room. */
const LONG = 70;
/** One bubble may show for each so many square pixels of stage, and two always may. */
const AREA = 120000;

/** @param {string} text */
export const readingMs = (text) => Math.min(14000, 2200 + 65 * text.length);

/** @typedef {{node: HTMLElement, tail: SVGElement, until: number, about: string[], shapes: string[], box?: Box}} Bubble */

export class Bubbles {
  /** @type {Map<string, Bubble>} One for each speaker, the oldest first. */
  shown = new Map();

  /** @param {HTMLElement} layer */
  constructor(layer) {
    this.layer = layer;
  }

  /** @param {Entity} speaker @param {string} text @param {number} until @param {string[]} about */
  say(speaker, text, until, about) {
    this.hush(speaker.id);
    const words = html("span", {}, text);
    const node = html("p", { class: "bubble", "data-id": speaker.id }, html("b", {}, speaker.name), words);
    node.classList.toggle("long", text.length > LONG);
    const tail = svg("svg", { class: "tail" }, svg("path", { class: "leader" }), svg("path"));
    for (const part of [node, tail]) part.style.setProperty("--voice", colourOf(speaker));
    this.layer.append(node, tail);
    this.shown.set(speaker.id, {
      node,
      tail,
      until,
      about,
      shapes: text.length > 2 * LONG ? ["wide"] : ["narrow", "wide"],
    });
  }

  /** @param {string} id */
  hush(id) {
    this.shown.get(id)?.node.remove();
    this.shown.get(id)?.tail.remove();
    this.shown.delete(id);
  }

  clear() {
    for (const id of this.shown.keys()) this.hush(id);
  }

  /** @param {Map<string, {body: Box, face: Box}>} people @param {Lettering} lettering */
  draw(people, lettering) {
    const { view, now, sights } = lettering;
    let room = Math.max(2, Math.floor((view.width * view.height) / AREA));
    let isNewest = true;
    // The newest has first choice, but would rather not move one that is being read.
    for (const [id, bubble] of [...this.shown].reverse()) {
      const body = people.get(id)?.body;
      if (!body || now > bubble.until || room-- <= 0) {
        this.hush(id);
        continue;
      }
      const others = [...this.shown.values()].flatMap(({ box }) =>
        box && box !== bubble.box ? { box, worth: 260 } : [],
      );
      const faces = [...people].flatMap(([other, { face }]) => (other === id ? [] : face));
      lettering.sights = [...sights, ...others];
      const wish = { x: (body.left + body.right) / 2, y: body.top - TAIL };
      /** @param {boolean} insists */
      const float = (insists) =>
        lettering.float(bubble.node, wish, insists, (box) => remoteness(box, body, faces));
      bubble.box = float(false);
      // With no room, it tries each other shape once.
      while (!bubble.box && bubble.shapes.length > 0) {
        bubble.node.dataset.shape = bubble.shapes.shift();
        bubble.box = float(false);
      }
      if (isNewest) bubble.box ??= float(true);
      isNewest = false;
      if (bubble.box) point(bubble.tail, bubble.box, body);
      else this.hush(id);
    }
    lettering.sights = sights;
  }
}

/** @type {(box: Box, body: Box, faces: Box[]) => number} How hard it would be to tell whose bubble it is. */
function remoteness(box, body, faces) {
  const [x, y] = [(body.left + body.right) / 2, body.top + (body.bottom - body.top) / 4];
  const [toX, toY] = [clamp(x, box.left, box.right), clamp(y, box.top, box.bottom)];
  const way = {
    left: Math.min(x, toX) - 9,
    right: Math.max(x, toX) + 9,
    top: Math.min(y, toY),
    bottom: Math.max(y, toY),
  };
  return 1.5 * Math.hypot(toX - x, toY - y) + (faces.some((face) => overlap(face, way)) ? 400 : 0);
}

/** @type {(tail: SVGElement, box: Box, body: Box) => void} A dotted line goes on to a speaker who is far off. */
function point(tail, box, body) {
  const head = { x: (body.left + body.right) / 2, y: body.top + (body.bottom - body.top) / 4 };
  const isBeside =
    head.y > box.top && head.y < box.bottom + TAIL && (head.x < box.left || head.x > box.right);
  const [x, y] = isBeside
    ? [head.x < box.left ? box.left + 2.5 : box.right - 3.5, clamp(head.y, box.top + 20, box.bottom - 20)]
    : [clamp(head.x, box.left + 22, box.right - 22), head.y < box.top ? box.top + 2.5 : box.bottom - 3.5];
  const to = {
    x: isBeside ? clamp(x, body.left, body.right) : head.x,
    y: isBeside ? head.y : clamp(y, body.top, body.bottom),
  };
  const length = Math.hypot(to.x - x, to.y - y) || 1;
  const reach = Math.min(1, TAIL / length);
  // It always stands out from the edge, however sharply it leans.
  const out = Math.sign(isBeside ? head.x - x : head.y - y) * TAIL;
  const [tipX, tipY] = isBeside ? [x + out, y + (to.y - y) * reach] : [x + (to.x - x) * reach, y + out];
  const tip = `${tipX.toFixed(1)} ${tipY.toFixed(1)}`;
  const [dx, dy] = isBeside ? [0, 7] : [7, 0];
  const [leader, wedge] = tail.children;
  set(wedge, { d: `M${x - dx} ${y - dy}L${tip}L${x + dx} ${y + dy}` });
  set(leader, { d: length > 2.2 * TAIL ? `M${tip}L${to.x.toFixed(1)} ${to.y.toFixed(1)}` : "" });
}
