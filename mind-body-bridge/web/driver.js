// A driver's duties: it says when each performance is finished, and where everybody is.

import { Clock } from "./clock.js";

/** @import {Cast} from "./cast.js" */
/** @import {Link} from "./link.js" */
/** @import {Perform} from "./protocol.js" */

const SENSE_MS = 250;
// This many fit in one message.
const MOST_POSES = 400;

export class Driver {
  /**
   * By timers and not by frames, because a hidden tab gets no frames.
   * @type {Map<string, {due: number, timer?: number}>}
   */
  #owed = new Map();
  sensing = false;
  /** The bridge's deadlines do not change with the speed, so neither does this. */
  clock = new Clock();

  /** @param {Link} link */
  constructor(link) {
    this.link = link;
  }

  /** @param {Perform} perform */
  perform(perform) {
    if (!perform.drive || this.#owed.has(perform.id)) return;
    this.#owed.set(perform.id, { due: this.clock.now() + perform.durationMs - perform.elapsedMs });
    this.#retime();
  }

  /** @param {string} id */
  cancel(id) {
    clearTimeout(this.#owed.get(id)?.timer);
    this.#owed.delete(id);
  }

  forget() {
    for (const id of this.#owed.keys()) this.cancel(id);
    this.sensing = false;
  }

  /** @param {boolean} paused */
  pause(paused) {
    this.clock.pause(paused);
    this.#retime();
  }

  #retime() {
    for (const [id, debt] of this.#owed) {
      clearTimeout(debt.timer);
      if (this.clock.paused) continue;
      debt.timer = setTimeout(
        () => {
          this.#owed.delete(id);
          this.link.send({ finished: { id } });
        },
        Math.ceil(debt.due - this.clock.now()),
      );
    }
  }

  /** @param {Cast} cast @param {Clock} clock The one that the cast moves by. */
  watch(cast, clock) {
    setInterval(() => {
      if (!this.sensing || this.clock.paused) return;
      cast.advance(clock.now());
      const poses = cast.poses().slice(0, MOST_POSES);
      if (poses.length > 0) this.link.send({ sense: { poses } });
    }, SENSE_MS);
  }
}
