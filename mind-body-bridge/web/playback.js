// Steps through the spread of a piece of news, by itself or under a slider.

import { byId, set } from "./dom.js";
import { clamp } from "./maths.js";

/** The whole spread takes about this long, within the limits for one step. */
const [WHOLE_MS, LEAST_STEP_MS, MOST_STEP_MS] = [9000, 250, 1100];

export class Playback {
  onStep = () => {};

  #slider = /** @type {HTMLInputElement} */ (byId("spread-step"));
  /** How many hearings are on show. At the end it is infinite, so that new ones show as they come. */
  #step = Infinity;
  #steps = 0;
  #timer = 0;

  constructor() {
    byId("spread-again").onclick = () => {
      this.start();
      this.onStep();
    };
    this.#slider.oninput = () => {
      this.stop();
      if (this.#slider.valueAsNumber < this.#steps) this.#step = this.#slider.valueAsNumber;
      this.onStep();
    };
  }

  start() {
    this.stop();
    this.#step = 1;
    this.#timer = setTimeout(() => this.#advance(), MOST_STEP_MS);
  }

  /** Goes to the present. */
  stop() {
    clearTimeout(this.#timer);
    this.#step = Infinity;
  }

  /** @param {number} steps How many there are. @param {(step: number) => string} words Gives the step on show. */
  show(steps, words) {
    this.#steps = steps;
    const step = Math.min(this.#step, steps);
    set(this.#slider, { max: steps, "aria-valuetext": words(step) }).valueAsNumber = step;
    return step;
  }

  #advance() {
    const stepMs = clamp(WHOLE_MS / this.#steps, LEAST_STEP_MS, MOST_STEP_MS);
    this.#step += Math.max(1, Math.round((this.#steps * stepMs) / WHOLE_MS));
    if (this.#step >= this.#steps) this.stop();
    else this.#timer = setTimeout(() => this.#advance(), stepMs);
    this.onStep();
  }
}
