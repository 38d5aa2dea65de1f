// Places the words on the stage, frame by frame, so that none hides a face, another word or a topic.
// Bubbles choose first, and then the caption, people's names and the props' labels.

import { clamp, overlap } from "./maths.js";
import { areaOf, nearest, padded, shared } from "./search.js";

/** @import {Box} from "./maths.js" */
/** @import {View} from "./view.js" */

/** @typedef {{x: number, y: number}} Pixel */
/** @typedef {{box: Box, worth: number}} Sight It may be hidden, but that is as bad as being `worth` pixels away. */

/** The cost of hiding what must not be hidden, which is more than any distance. */
const FORBIDDEN = 10000;
/** Room is sought with this much to spare, so that a nod does not move a bubble. */
const SPARE = 7;
const MARGIN = 4;
/** How often words that were pushed aside look for a better position, and how much better it must be. */
const REVIEW_MS = 800;
const WORTH_MOVING = 70;

/** @type {WeakMap<HTMLElement, {key: string, width: number, height: number}>} */
const sizes = new WeakMap();
/** @type {WeakMap<HTMLElement, Pixel & {faults: number, at: number, key: string}>} Offsets from the wish. */
const floats = new WeakMap();
/** @type {WeakMap<HTMLElement, number>} Which of its positions a label had last. */
const choices = new WeakMap();

export class Lettering {
  /** @param {View} view @param {Box[]} forbidden @param {Sight[]} sights @param {number} now */
  constructor(view, forbidden, sights, now) {
    this.view = view;
    this.forbidden = forbidden;
    this.sights = sights;
    this.now = now;
  }

  /** @param {HTMLElement} node Measuring is slow, so it is done once for each text, shape and size of stage. */
  sizeOf(node) {
    const key = `${this.view.width} ${node.dataset.shape} ${node.textContent}`;
    const known = sizes.get(node);
    if (known?.key === key && known.width > 0) return known;
    const size = { key, width: node.offsetWidth + 1, height: node.offsetHeight + 1 };
    if (size.width > 1) sizes.set(node, size);
    return size;
  }

  /**
   * Puts a bubble or a caption as near as it can to a wish, and keeps it still while it hides nothing.
   * @param {HTMLElement} node @param {Pixel} wish For the middle of its lower edge.
   * @param {boolean} insists Whether it takes the least bad position, when none is free.
   * @param {(box: Box) => number} dislike A further cost.
   */
  float(node, wish, insists, dislike = () => 0) {
    const { width, height, key } = this.sizeOf(node);
    const { view, forbidden, now } = this;
    const [left, top] = [MARGIN + width / 2, MARGIN + height];
    const bounds = {
      left,
      top,
      right: Math.max(left, view.width - left),
      bottom: Math.max(top, view.height - MARGIN),
    };
    /** @type {(x: number, y: number) => Pixel} */
    const within = (x, y) => ({ x: clamp(x, left, bounds.right), y: clamp(y, top, bounds.bottom) });
    /** @type {(at: Pixel) => Box} */
    const boxAt = ({ x, y }) => ({ left: x - width / 2, right: x + width / 2, top: y - height, bottom: y });
    /** @param {Box} box */
    const faultsOf = (box) => forbidden.reduce((sum, other) => sum + Number(overlap(box, other)), 0);
    /** @type {(x: number, y: number) => number} */
    const penalty = (x, y) => {
      const box = boxAt({ x, y });
      const close = faultsOf(padded(box, SPARE));
      const faults = close && faultsOf(box);
      if (faults) return FORBIDDEN * faults;
      return this.sights.reduce(
        (sum, sight) => sum + (sight.worth * shared(box, sight.box)) / areaOf(sight.box),
        40 * close + dislike(box),
      );
    };

    const home = within(wish.x, wish.y);
    let last = floats.get(node);
    let at = within(home.x + (last?.x ?? 0), home.y + (last?.y ?? 0));
    const mustMove = last?.key !== key || faultsOf(boxAt(at)) > last.faults;
    if (!last || mustMove || Math.abs(now - last.at) > REVIEW_MS) {
      const best = nearest(home, bounds, 6, penalty) ?? { ...home, cost: 0 };
      const cost = Math.hypot(at.x - home.x, at.y - home.y) + penalty(at.x, at.y);
      if (mustMove || best.cost < cost - WORTH_MOVING) at = best;
      last = { x: at.x - home.x, y: at.y - home.y, faults: faultsOf(boxAt(at)), at: now, key };
      floats.set(node, last);
    }
    const box = boxAt(at);
    const isShown = insists || faultsOf(box) === 0;
    node.classList.toggle("crowded", !isShown);
    if (!isShown) return undefined;
    node.style.translate = `${box.left.toFixed(1)}px ${box.top.toFixed(1)}px`;
    forbidden.push(padded(box, 1));
    return box;
  }

  /**
   * Puts a label under what it names, or else over it or beside it. One with no room is hidden.
   * @param {HTMLElement} node @param {Pixel} origin Where it is before it is moved. @param {Box} owner
   * @param {Box[]} avoided What it must keep off, besides what all words must.
   */
  pin(node, origin, owner, avoided = []) {
    const { width, height } = this.sizeOf(node);
    const [middle, under] = [(owner.left + owner.right - width) / 2, owner.bottom + 3];
    const tries = [
      [middle, under],
      [middle - width / 3, under],
      [middle + width / 3, under],
      [owner.right - width, under],
      [owner.left, under],
      [middle, owner.top - height - 3],
      [owner.right - width, owner.top - height - 3],
      [owner.left, owner.top - height - 3],
      [owner.right + 2, owner.bottom - height],
      [owner.left - width - 2, owner.bottom - height],
    ].map(([x, y]) => {
      const left = clamp(x, 2, this.view.width - width - 2);
      const top = clamp(y, 2, this.view.height - height - 2);
      return { left, top, right: left + width, bottom: top + height };
    });
    const last = choices.get(node);
    const index = tries.findIndex((each, i) => {
      // Any other position must be clear by a little more, so that the label does not flicker between two.
      const box = padded(each, i === last ? 0 : 2);
      return (
        !this.forbidden.some((other) => overlap(box, other)) && !avoided.some((other) => overlap(box, other))
      );
    });
    choices.set(node, index);
    node.classList.toggle("crowded", index < 0);
    const box = tries[Math.max(0, index)];
    node.style.translate = `${(box.left - origin.x).toFixed(1)}px ${(box.top - origin.y).toFixed(1)}px`;
    if (index >= 0) this.forbidden.push(box);
  }
}
