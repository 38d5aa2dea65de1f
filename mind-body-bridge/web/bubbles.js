// Speech bubbles, which stay on the stage, keep off each other and last long enough to read.

import { colourOf } from "./body.js";
import { html } from "./dom.js";
import { clamp, mix, overlap } from "./maths.js";

/** @import {Box} from "./maths.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {Sprite} from "./sprite.js" */
/** @import {View} from "./view.js" */

const GAP = 12;
/** A line of more letters than this gets a wider bubble, since a tall one covers faces. */
const LONG = 80;

/** @param {string} text */
export const readingMs = (text) => Math.min(14000, 2200 + 65 * text.length);

export class Bubbles {
  /** @type {Map<string, {node: HTMLElement, until: number}>} One for each speaker, the oldest first. */
  #shown = new Map();

  /** @param {HTMLElement} layer */
  constructor(layer) {
    this.layer = layer;
  }

  /** @param {Entity} speaker @param {string} text @param {number} until */
  say(speaker, text, until) {
    this.hush(speaker.id);
    const words = html("span", {}, text);
    const node = html("p", { class: "bubble", "data-id": speaker.id }, html("b", {}, speaker.name), words);
    node.classList.toggle("long", text.length > LONG);
    node.style.setProperty("--voice", colourOf(speaker));
    this.layer.append(node);
    this.#shown.set(speaker.id, { node, until });
  }

  /** @param {string} id */
  hush(id) {
    this.#shown.get(id)?.node.remove();
    this.#shown.delete(id);
  }

  clear() {
    for (const id of this.#shown.keys()) this.hush(id);
  }

  /** @param {Map<string, Sprite>} sprites @param {View} view @param {Box[]} obstacles @param {number} now */
  draw(sprites, view, obstacles, now) {
    const faces = [...sprites.values()].map(({ anchor: { x, top, foot } }) => {
      const half = (foot - top) * 0.3;
      return { left: x - half, right: x + half, top: top + 4, bottom: mix(top, foot, 0.7) };
    });
    /** @type {Box[]} */
    const taken = [];
    // The newest has first choice, and an old one with nowhere to go gives way.
    for (const [id, { node, until }] of [...this.#shown].reverse()) {
      const anchor = sprites.get(id)?.anchor;
      const free = anchor ? places(node, anchor, view, faces, taken).filter((box) => clear(box, taken)) : [];
      const box = free.find((each) => clear(each, [...faces, ...obstacles])) ?? free[0];
      if (!anchor || !box || now > until) {
        this.hush(id);
        continue;
      }
      taken.push(box);
      node.style.transform = `translate(${Math.round(box.left)}px, ${Math.round(box.top)}px)`;
      node.style.setProperty("--tail", `${clamp(anchor.x - box.left, 18, box.right - box.left - 18)}px`);
      node.classList.toggle("below", box.top > anchor.top);
    }
  }
}

/** @type {(box: Box, others: Box[]) => boolean} */
const clear = (box, others) => !others.some((other) => overlap(box, other));

/**
 * Where a bubble might go, the best first.
 * @type {(node: HTMLElement, anchor: Sprite["anchor"], view: View, faces: Box[], taken: Box[]) => Box[]}
 */
function places({ offsetWidth: width, offsetHeight: height }, anchor, view, faces, taken) {
  const stacked = taken.flatMap((box) => [box.top - height - GAP, box.bottom + GAP]);
  // It may rise a little, to clear a taller neighbour.
  const tops = faces.map((face) => face.top).filter((top) => top < anchor.top && top > anchor.top - 4 * GAP);
  const raised = tops.map((top) => top - height - GAP / 2);
  return [anchor.top - height - GAP, ...raised, anchor.foot + 2.6 * GAP, ...stacked].flatMap((y) =>
    [anchor.x - width / 2, anchor.x - width + 22, anchor.x - 22].map((x) => {
      const left = clamp(x, 6, view.width - width - 6);
      const top = clamp(y, 6, view.height - height - 6);
      return { left, top, right: left + width + 3, bottom: top + height + 3 };
    }),
  );
}
