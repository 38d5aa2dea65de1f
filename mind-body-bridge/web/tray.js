// A row of offers as buttons. Each keeps its place while it is offered, so none moves under a finger.

import { html, icon, set, title } from "./dom.js";
import { inUse } from "./rack.js";

/** @import {Offer} from "./protocol.js" */

const COLUMNS = 6;

export class Tray {
  /** @type {{button: HTMLButtonElement, offer?: Offer}[]} */
  #cells = [];

  /** @param {HTMLElement} node @param {string} usualIcon @param {(direction: string) => void} onPress */
  constructor(node, usualIcon, onPress) {
    this.node = node;
    this.usualIcon = usualIcon;
    this.onPress = onPress;
    this.show([]);
  }

  /** @param {Offer[]} offers @param {string[]} [pressed] The directions that are on, if these are switches. */
  show(offers, pressed) {
    for (const cell of this.#cells) cell.offer = offers.find((o) => o.direction === cell.offer?.direction);
    const fresh = offers.filter((offer) => !this.#cells.some((cell) => cell.offer === offer));
    for (const offer of fresh) {
      // A button that somebody is about to press must not turn into another.
      const free = this.#cells.filter((cell) => !cell.offer);
      const own = free.find(({ button }) => button.dataset.direction === offer.direction);
      const cell =
        own ?? free.find(({ button }) => !(button.dataset.direction && inUse(button))) ?? this.#grow();
      cell.offer = offer;
    }
    if (this.#cells.length === 0) this.#grow();
    this.#shrink();
    for (const { button, offer } of this.#cells) {
      set(button, { "aria-disabled": String(!offer) });
      if (offer) this.#label(button, offer);
      else if (!inUse(button)) empty(button);
      if (offer && pressed) set(button, { "aria-pressed": String(pressed.includes(offer.direction)) });
    }
  }

  /** @param {HTMLButtonElement} button @param {Offer} offer */
  #label(button, offer) {
    const face = [offer.icon || this.usualIcon, title(offer.label)];
    if (button.dataset.direction === offer.direction && button.textContent === face.join("")) return;
    button.dataset.direction = offer.direction;
    button.disabled = false;
    button.removeAttribute("aria-hidden");
    button.replaceChildren(
      icon(face[0]),
      html("span", { class: /\S{9}/.test(face[1]) ? "long" : "" }, face[1]),
    );
  }

  /** Adds a row, and gives its first cell. */
  #grow() {
    for (let i = 0; i < COLUMNS; i++) {
      /** @type {{button: HTMLButtonElement, offer?: Offer}} */
      const cell = { button: html("button", { type: "button" }) };
      cell.button.onclick = () => cell.offer && this.onPress(cell.offer.direction);
      this.#cells.push(cell);
      this.node.append(cell.button);
    }
    return this.#cells[this.#cells.length - COLUMNS];
  }

  #shrink() {
    // The rows below would move up.
    if (this.node.closest(".panel")?.matches(":hover")) return;
    const idle = () => this.#cells.slice(-COLUMNS).every(({ button, offer }) => !offer && !inUse(button));
    while (this.#cells.length > COLUMNS && idle()) {
      for (const { button } of this.#cells.splice(-COLUMNS)) button.remove();
    }
  }
}

/** @param {HTMLButtonElement} button */
function empty(button) {
  button.disabled = true;
  button.removeAttribute("data-direction");
  set(button, { "aria-hidden": "true" }).replaceChildren();
}
