// Reads every mind's relationships and memories, one mind at a time, while somebody is looking.

/** @import {Link} from "./link.js" */
/** @import {Portrait} from "./mind.js" */
/** @import {Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

/** @typedef {Pick<Portrait, "character" | "tick" | "episodes" | "relationships">} Mind */

/** The least rest after a mind's first reading, and after any other. A slow answer earns a longer one. */
const [FIRST_REST_MS, REST_MS] = [20, 100];
/** How soon a mind is read again if it has had a part in something, and if it has not. */
const [STIRRED_MS, CALM_MS] = [700, 7000];
/** From this interest up, an act may change what its witnesses think. */
const STIRRING = 30;
/** A refusal that would be the same for every mind. */
const FORBIDDEN = /needs the scope|player's view/;

export class Census {
  /** @type {Map<string, Mind>} */
  minds = new Map();
  /** @type {Map<string, string>} Why a mind could not be read. */
  refusals = new Map();
  /** Why no mind may be read, or empty. */
  forbidden = "";
  /** Whose mind to keep the freshest, or empty. */
  focus = "";
  /** @type {(mind?: Mind, before?: Mind) => void} Called after each answer. A refusal has no mind. */
  onRead = () => {};

  #isOpen = false;
  #isRunning = false;
  /** @type {string[]} */
  #characters = [];
  /** @type {Map<string, {at: number, acts: number, isSettled: boolean, isStirred: boolean}>} Each mind's last reading. */
  #readings = new Map();
  /** How many acts there have been. While this stands still, so do the minds. */
  #acts = 0;

  /** @param {Link} link @param {Scene} scene */
  constructor(link, scene) {
    this.link = link;
    this.scene = scene;
  }

  /** Whether every mind has been asked for. */
  get isWhole() {
    return this.#characters.every((id) => this.minds.has(id) || this.refusals.has(id));
  }

  /** @param {string[]} characters */
  cover(characters) {
    this.#characters = characters;
  }

  /** @param {boolean} isOpen */
  open(isOpen) {
    this.#isOpen = isOpen;
    this.#run();
  }

  forget() {
    this.minds.clear();
    this.refusals.clear();
    this.#readings = new Map();
    this.forbidden = "";
  }

  /** @param {Perform} perform */
  witness({ character, to, place, interest }) {
    this.#acts++;
    if (!this.#isOpen) return;
    const room = interest >= STIRRING ? this.scene.get(place) : undefined;
    const witnesses = room ? this.scene.visibleIn(room).map(({ id }) => id) : [];
    for (const id of [...(to ? [character, to] : []), ...witnesses]) {
      const reading = this.#readings.get(id);
      if (reading) reading.isStirred = true;
    }
  }

  async #run() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#isOpen) {
      const started = performance.now();
      const id = document.hidden || this.forbidden ? undefined : this.#next(started);
      const rest = id && !this.#readings.has(id) ? FIRST_REST_MS : REST_MS;
      if (id) await this.#read(id);
      const taken = Math.min(performance.now() - started, CALM_MS);
      await new Promise((resolve) =>
        setTimeout(resolve, rest === REST_MS ? Math.max(rest, 2 * taken) : rest),
      );
    }
    this.#isRunning = false;
  }

  /** @param {number} now Gives the mind that is most overdue, if any is. */
  #next(now) {
    // A token that may only play sees nobody, and must still be told why.
    const characters = this.#characters.length > 0 ? this.#characters : ["anybody"];
    if (characters.includes(this.focus) && !this.#readings.has(this.focus)) return this.focus;
    let [most, next] = [1, ""];
    for (const id of characters) {
      const reading = this.#readings.get(id);
      if (!reading) return id;
      if (reading.isSettled && reading.acts === this.#acts && !this.refusals.has(id)) continue;
      const isUrgent = (reading.isStirred || id === this.focus) && !this.refusals.has(id);
      const overdue = ((now - reading.at) / (isUrgent ? STIRRED_MS : CALM_MS)) * (id === this.focus ? 2 : 1);
      if (overdue > most) [most, next] = [overdue, id];
    }
    return next;
  }

  /** @param {string} character */
  async #read(character) {
    const readings = this.#readings;
    // A mind may take in an act a moment after the stage does, so it is read once more when all is still.
    const isSettled = readings.get(character)?.acts === this.#acts;
    readings.set(character, { at: performance.now(), acts: this.#acts, isSettled, isStirred: false });
    const answer = await this.link.request({ inspect: { character } });
    if (!answer || readings !== this.#readings) return;
    if (!answer.json) {
      if (FORBIDDEN.test(answer.refusal)) this.forbidden = answer.refusal;
      this.refusals.set(character, answer.refusal);
      return this.onRead();
    }
    const { tick, episodes, relationships } = JSON.parse(answer.json);
    const [mind, before] = [{ character, tick, episodes, relationships }, this.minds.get(character)];
    this.refusals.delete(character);
    this.minds.set(character, mind);
    this.onRead(mind, before);
  }
}
