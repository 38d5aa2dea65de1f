// A list of buttons that changes with the story, in which none moves or turns into another under a finger.

import { html, isPointedAt, set } from "./dom.js";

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
export const GRACE_MS = 2000;

/** @param {HTMLElement} button */
export const inUse = (button) => button.matches(":active, :focus-visible") || isPointedAt(button);

export class Rack {
  /** @type {Cell[]} */
  #cells = [];
  #page = "";
  #timer = 0;
  /** @type {HTMLButtonElement | undefined} The list is one stop for Tab, and the arrows go through it. */
  #stop;

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = set(node, { role: "toolbar" });
    node.onkeydown = (event) => {
      const at = this.#cells.findIndex(({ button }) => button === event.target);
      const moves = {
        ArrowLeft: at - 1,
        ArrowUp: at - 1,
        ArrowRight: at + 1,
        ArrowDown: at + 1,
        Home: 0,
        End: -1,
      };
      const to = new Map(Object.entries(moves)).get(event.key);
      if (to === undefined) return;
      event.preventDefault();
      this.#cells.at(to % this.#cells.length)?.button.focus();
    };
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
      else {
        cell.goneAt ??= now;
        cell.button.removeAttribute("aria-pressed");
      }
    }
    /** @param {Cell} cell */
    const isFree = ({ button, goneAt = now }) => now - goneAt > GRACE_MS && !inUse(button);
    const free = this.#cells.filter(isFree);
    for (const item of fresh.values()) fill(free.shift() ?? this.#add(item), item);
    for (const { button, goneAt } of this.#cells)
      set(button, { "aria-disabled": String(goneAt !== undefined) });
    const kept = this.#cells.findLastIndex((cell) => !isFree(cell)) + 1;
    for (const { button } of this.#cells.splice(kept)) button.remove();
    if (!this.#stop?.isConnected) this.#stopAt(this.#cells[0]?.button);
    if (hadFocus && !this.node.contains(document.activeElement)) this.#stop?.focus({ preventScroll: true });
    clearTimeout(this.#timer);
    if (this.#cells.at(-1)?.goneAt !== undefined)
      this.#timer = setTimeout(() => this.show(items, page), GRACE_MS);
  }

  /** @param {HTMLButtonElement | undefined} button */
  #stopAt(button) {
    if (this.#stop) this.#stop.tabIndex = -1;
    this.#stop = button && set(button, { tabindex: 0 });
  }

  /** @param {Item} item */
  #add(item) {
    /** @type {Cell} */
    const cell = { button: html("button", { type: "button", tabindex: -1 }, ...item.face()), item };
    cell.button.onclick = () => cell.goneAt === undefined && cell.item.press();
    cell.button.onfocus = () => this.#stopAt(cell.button);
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
