// The performance's own time, in milliseconds, which stands still while the story is paused.

export class Clock {
  paused = false;
  /** How many of its milliseconds pass in one of the wall clock's. */
  rate = 1;
  #read = 0;
  #readAt = 0;

  now() {
    const wall = performance.now();
    if (!this.paused) this.#read += (wall - this.#readAt) * this.rate;
    this.#readAt = wall;
    return this.#read;
  }

  /** @param {boolean} paused */
  pause(paused) {
    this.now();
    this.paused = paused;
  }

  /** @param {number} rate */
  setRate(rate) {
    this.now();
    this.rate = rate;
  }
}
