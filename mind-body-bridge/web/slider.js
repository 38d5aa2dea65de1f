// A mood slider, which shows how a character feels except while somebody is moving it.

import { capital, html, icon } from "./dom.js";

const THROTTLE_MS = 200;
// Long enough for offers that were already on their way to have come and gone.
const SETTLE_MS = 1200;

export class Slider {
  #held = false;
  #sent = "";
  /** @type {number | undefined} */
  #felt;
  /** @type {number | undefined} */
  #throttle;
  /** @type {number | undefined} */
  #settling;

  /**
   * @param {{mood: string, opposite: string, low: string, high: string}} ends
   * @param {(direction: string) => void} direct
   */
  constructor({ mood, opposite, low, high }, direct) {
    this.mood = mood;
    this.direct = direct;
    const name = `${capital(opposite)} to ${mood}`;
    this.input = html("input", { type: "range", min: -100, max: 100, step: 5, value: 0, "aria-label": name });
    /** @type {(emoji: string, word: string) => HTMLElement} */
    const end = (emoji, word) => html("span", { class: "end", "aria-hidden": "true" }, icon(emoji), word);
    this.node = html("div", { class: `slider ${mood}` }, end(low, opposite), this.input, end(high, mood));

    this.input.oninput = () => {
      this.#settle();
      if (this.#throttle === undefined) this.#send();
    };
    this.input.onpointerdown = () => {
      this.#held = true;
    };
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => {
        if (this.#held) this.#settle();
        this.#held = false;
      });
    }
  }

  /** @param {number | undefined} value */
  follow(value) {
    this.#felt = value;
    if (value !== undefined && !this.#held && this.#settling === undefined) this.input.value = String(value);
  }

  #send() {
    this.#sent = this.input.value;
    this.direct(`mood ${this.mood} ${this.#sent}`);
    this.#throttle = setTimeout(() => {
      this.#throttle = undefined;
      if (this.input.value !== this.#sent) this.#send();
    }, THROTTLE_MS);
  }

  #settle() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = undefined;
      this.follow(this.#felt);
    }, SETTLE_MS);
  }
}
