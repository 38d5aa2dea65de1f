// A list of buttons that changes with the story, in which none moves or turns into another under a finger.

import { html, set } from "./dom.js";

/**
 * `face` is called again only when `look` has changed.
 * @typedef {object} Item
 * @property {string} key
 * @property {string} look
 * @property {() => (Node | string)[]} face
 * @property {() => void} press
 * @property {Record<string, string>} attributes
 */

/** @typedef {{button: HTMLButtonElement, item: Item, goneAt?: number}} Cell */

/** A finger that was on its way to a button has landed by then. */
const GRACE_MS = 2000;

/** @param {HTMLElement} button */
export const inUse = (button) => button.matches(":hover, :active, :focus-visible");

export class Rack {
  /** @type {Cell[]} */
  #cells = [];
  #page = "";

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node;
  }

  /**
   * An item that has gone is greyed out where it is, until a new item needs its place.
   * @param {Item[]} items
   * @param {string} page When this changes, the items are laid out afresh.
   */
  show(items, page = "") {
    const hadFocus = this.node.contains(document.activeElement);
    if (page !== this.#page) {
      this.#page = page;
      this.#cells = [];
      this.node.replaceChildren();
      this.node.scrollTo(0, 0);
    }
    const now = performance.now();
    const fresh = new Map(items.map((item) => [item.key, item]));
    for (const cell of this.#cells) {
      const item = fresh.get(cell.item.key);
      fresh.delete(cell.item.key);
      if (item) fill(cell, item);
      else cell.goneAt ??= now;
    }
    /** @param {Cell} cell */
    const isFree = ({ button, goneAt = now }) => now - goneAt > GRACE_MS && !inUse(button);
    const free = this.#cells.filter(isFree);
    for (const item of fresh.values()) fill(free.shift() ?? this.#add(item), item);
    for (const { button, goneAt } of this.#cells)
      set(button, { "aria-disabled": String(goneAt !== undefined) });
    const kept = this.#cells.findLastIndex((cell) => !isFree(cell)) + 1;
    for (const { button } of this.#cells.splice(kept)) button.remove();
    if (hadFocus && !this.node.contains(document.activeElement)) this.focus();
  }

  focus() {
    this.#cells[0]?.button.focus({ preventScroll: true });
  }

  /** @param {Item} item */
  #add(item) {
    /** @type {Cell} */
    const cell = { button: html("button", { type: "button" }, ...item.face()), item };
    cell.button.onclick = () => cell.goneAt === undefined && cell.item.press();
    this.#cells.push(cell);
    this.node.append(cell.button);
    return cell;
  }
}

/** @type {(cell: Cell, item: Item) => void} */
function fill(cell, item) {
  if (item.key !== cell.item.key || item.look !== cell.item.look) cell.button.replaceChildren(...item.face());
  cell.item = item;
  cell.goneAt = undefined;
  set(cell.button, { "data-key": item.key, ...item.attributes });
}
