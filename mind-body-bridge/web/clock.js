// The performance's own time, in milliseconds, which stands still while the story is paused.

export class Clock {
  #lost = 0;
  /** @type {number | undefined} */
  #pausedAt;

  get paused() {
    return this.#pausedAt !== undefined;
  }

  now() {
    return (this.#pausedAt ?? performance.now()) - this.#lost;
  }

  /** @param {boolean} paused */
  pause(paused) {
    if (paused) {
      this.#pausedAt ??= performance.now();
    } else if (this.#pausedAt !== undefined) {
      this.#lost += performance.now() - this.#pausedAt;
      this.#pausedAt = undefined;
    }
  }
}
