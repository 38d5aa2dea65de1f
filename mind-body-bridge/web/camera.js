// Decides which place to show. It draws nothing and keeps time in ticks, so one story gives one film.
//
// Interest warms the people concerned, and a place is as warm as its warmest few. So the story goes
// along with whoever carries it, and an empty place is cold at once.

import { most } from "./maths.js";

/** @import {Perform} from "./protocol.js" */

/** @typedef {{kind: "story" | "follow" | "stay", id: string}} Aim The id is a person's or a place's. */
/** @typedef {Map<string, {place: string, asleep: boolean}>} People */

/** @type {Aim} */
export const STORY = { kind: "story", id: "" };

const HALF_LIFE_TICKS = 8;
/** The shortest shot of a scene that is alive. */
const HOLD_TICKS = 12;
/** A scene is over when nothing of interest has happened in it for this long. */
const LULL_TICKS = 7;
/** How many times warmer a rival must be to break into a scene. It falls to 1 as the shot grows long. */
const LOYALTY = 2.5;
const PATIENCE_TICKS = 40;
/** Only so many people count, or a crowd's chatter would drown two people's quarrel. */
const LEADS = 3;
/** Less than this is no story at all. */
const COLD = 0.5;

export class Camera {
  aim = STORY;
  place = "";
  tick = 0;
  /** When the shot began. The opening shot is only a guess, so it has no hold. */
  #since = -Infinity;
  /** @type {Map<string, {heat: number, tick: number}>} Each person's heat when it was last warmed. */
  #warm = new Map();
  /** @type {string[]} Who was in the shot at the last look. */
  #framed = [];

  /** Call this when the story has jumped. */
  forget() {
    this.#warm.clear();
    this.#framed = [];
    this.#since = -Infinity;
    this.tick = 0;
  }

  /** @param {Perform} perform */
  notice({ character, to, interest, tick: when }) {
    const tick = Number(when) || this.tick;
    this.tick = Math.max(this.tick, tick);
    if (!interest) return;
    // Squared, so that one piece of news outweighs several remarks.
    const heat = interest ** 2 / 100;
    for (const [id, share] of /** @type {const} */ ([
      [character, 1],
      [to, 0.5],
    ])) {
      const last = Math.max(tick, this.#warm.get(id)?.tick ?? 0);
      if (id)
        this.#warm.set(id, { heat: this.#heat(id, last) + share * cooled(heat, last - tick), tick: last });
    }
  }

  /**
   * The place to show now.
   * @param {People} people @param {string} start Wins a tie. @param {(id: string) => boolean} isPlace
   */
  look(people, start, isPlace) {
    const { kind, id } = this.aim;
    const fixed = kind === "stay" ? id : (people.get(id)?.place ?? "");
    if (!isPlace(this.place)) this.place = "";
    const wanted = isPlace(fixed) ? fixed : this.#story(people, start, isPlace);
    if (wanted !== this.place && this.place) this.#since = this.tick;
    this.place = wanted;
    this.#framed = [...this.#warm.keys()].filter((each) => people.get(each)?.place === wanted);
    return wanted;
  }

  /** @param {string} id @param {number} tick */
  #heat(id, tick = this.tick) {
    const warm = this.#warm.get(id);
    return warm ? cooled(warm.heat, tick - warm.tick) : 0;
  }

  /** @param {People} people @param {string} start @param {(id: string) => boolean} isPlace */
  #story(people, start, isPlace) {
    const scenes = this.#scenes(people, isPlace);
    const here = scenes.get(this.place);
    const lead = most(this.#framed, (id) => this.#heat(id)) ?? "";
    const gone = scenes.get(people.get(lead)?.place ?? "");
    if (gone && gone !== here && this.#heat(lead) > Math.max(COLD, here?.heat ?? 0)) return gone.place;

    const best = most(scenes.values(), ({ place, heat, awake }) =>
      heat > COLD ? heat : -1 / (awake + (place === start ? 1.5 : 1)),
    );
    if (!best) return this.place || start;
    if (!here) return best.place;
    const held = this.tick - this.#since;
    if (best.heat <= COLD)
      return here.awake === 0 && best.awake > 0 && held >= HOLD_TICKS ? best.place : here.place;
    const isOver = this.tick - here.last >= LULL_TICKS;
    if (held < (isOver ? HOLD_TICKS / 2 : HOLD_TICKS)) return here.place;
    const loyalty = isOver ? 1 : Math.max(1, LOYALTY - ((LOYALTY - 1) * held) / PATIENCE_TICKS);
    return best.heat > here.heat * loyalty ? best.place : here.place;
  }

  /** @param {People} people @param {(id: string) => boolean} isPlace Gives each place that has anybody in it. */
  #scenes(people, isPlace) {
    for (const id of this.#warm.keys()) if (this.#heat(id) < COLD / 10) this.#warm.delete(id);
    const company = [...Map.groupBy(people, ([, { place }]) => place)].filter(([place]) => isPlace(place));
    return new Map(
      company.map(([place, here]) => {
        const heats = here.map(([id]) => this.#heat(id)).sort((a, b) => b - a);
        const heat = heats.slice(0, LEADS).reduce((sum, each) => sum + each);
        const last = Math.max(...here.map(([id]) => this.#warm.get(id)?.tick ?? -Infinity));
        return [place, { place, heat, last, awake: here.filter(([, { asleep }]) => !asleep).length }];
      }),
    );
  }
}

/** @type {(heat: number, ticks: number) => number} */
const cooled = (heat, ticks) => heat * 0.5 ** (ticks / HALF_LIFE_TICKS);
