// Decides which place to show. It draws nothing, and keeps time in ticks, so speed does not change the film.
//
// An event gives the people in it a claim on the camera, which soon fades. The claim goes where they go,
// so an empty place has none. The camera cuts as an event begins or not at all, since a late cut would
// show only its aftermath.

import { most } from "./maths.js";

/** @import {Perform} from "./protocol.js" */

/** @typedef {{kind: "story" | "follow" | "stay", id: string}} Aim The id is a person's or a place's. */
/** @typedef {Map<string, {place: string, asleep: boolean}>} People */
/** @typedef {{worth: number, tick: number}} Claim */

/** @type {Aim} */
export const STORY = { kind: "story", id: "" };

const NEWS = 60;
/** An event of this much interest carries on its people's scene, and is worth as much as the scene is. */
const DRAMA = 40;
/** The longest pause within a scene. */
const PAUSE_TICKS = 10;
/** A claim stands for as long as an act takes to watch, and then fades. */
const ACT_TICKS = 5;
const FADE_TICKS = 4;
/** A scene that goes on and on slowly loses its worth. */
const SCENE_TICKS = 300;
/** It is too late to cut to an event that is older than this. */
const FRESH_TICKS = 2;
/** How many times stronger a claim must be to break into a shot. */
const LOYALTY = 1.25;
/** The shortest shot that may be left for drama, and for anything less. */
const SHOT_TICKS = { drama: 2, chatter: 30 };
/** Each cut to drama lengthens the next shots, or a town's steady news would never let the camera rest. */
const FATIGUE = { ticks: 4, halfLife: 30 };

export class Camera {
  aim = STORY;
  place = "";
  tick = 0;
  /** When the shot began. The opening shot is only a guess, so any claim ends it. */
  #since = -Infinity;
  /** For how many ticks after the last cut to drama there may be no other. */
  #fatigue = { ticks: 0, since: 0 };
  /** @type {Map<string, Claim>} */
  #claims = new Map();
  /** @type {Map<string, {id: string, tick: number}>} Who last made news in each place. */
  #newsmakers = new Map();

  /** Call this when the story has jumped. */
  forget() {
    this.#claims.clear();
    this.#newsmakers.clear();
    this.#since = -Infinity;
    this.#fatigue = { ticks: 0, since: 0 };
    this.tick = 0;
  }

  /** @param {Perform} perform */
  notice({ character, to, place, interest, tick: when }) {
    const tick = Number(when) || this.tick;
    this.tick = Math.max(this.tick, tick);
    if (!interest) return;
    // What nobody does, such as the end of a game, is the place's own.
    const people = [character || place, to].filter(Boolean);
    const scenes = people.map((id) => {
      const { worth = 0, tick: last = -Infinity } = this.#claims.get(id) ?? {};
      const pause = Math.abs(tick - last);
      return interest >= DRAMA && pause <= PAUSE_TICKS ? halved(worth, pause / SCENE_TICKS) : 0;
    });
    const claim = { worth: Math.max(interest, ...scenes), tick };
    for (const id of people) {
      const old = this.#claims.get(id);
      if (!old || (tick >= old.tick && (interest >= DRAMA || interest >= this.#strength(old))))
        this.#claims.set(id, claim);
    }
    if (interest >= NEWS) this.#newsmakers.set(place, { id: character, tick });
  }

  /**
   * The place to show now.
   * @param {People} people @param {string} start Wins a tie. @param {(id: string) => boolean} isPlace
   */
  look(people, start, isPlace) {
    const { kind, id } = this.aim;
    const fixed = kind === "stay" ? id : (people.get(id)?.place ?? "");
    const present = [...people].filter(([, { place }]) => isPlace(place));
    if (!isPlace(this.place)) this.place = "";
    this.place = isPlace(fixed) ? fixed : this.#story(new Map(present), start);
    return this.place;
  }

  /** @param {People} people @param {string} start */
  #story(people, start) {
    const newsmaker = this.#newsmakers.get(this.place);
    const gone = newsmaker && this.tick - newsmaker.tick <= PAUSE_TICKS && people.get(newsmaker.id)?.place;
    if (gone && gone !== this.place && newsmaker.tick >= this.#since)
      return this.#cut({ place: gone, bid: NEWS });

    const scenes = [...Map.groupBy(people, ([, { place }]) => place)].map(([place, here]) => {
      const claims = [place, ...here.map(([id]) => id)].flatMap((id) => this.#claims.get(id) ?? []);
      const fresh = claims.filter(({ tick }) => this.tick - tick <= FRESH_TICKS);
      const [hold, bid] = [claims, fresh].map((some) => Math.max(0, ...some.map(this.#strength)));
      return { place, hold, bid, awake: here.filter(([, { asleep }]) => !asleep).length };
    });
    const here = scenes.find(({ place }) => place === this.place);
    const held = this.tick - this.#since;
    const liveliest = most(scenes, ({ place, hold, awake }) =>
      hold > 1 ? hold : -1 / (awake + (place === start ? 1.5 : 1)),
    );
    if (!liveliest) return this.place || start;
    if (held === Infinity && liveliest.hold <= 1) return here?.awake ? here.place : liveliest.place;
    // What happens in one tick arrives piece by piece, so the choice is open until the next.
    if (!here || held === Infinity || held === 0)
      return this.#cut(here && here.hold >= liveliest.hold ? here : liveliest);

    const rival = most(scenes, ({ place, bid }) => (place === this.place ? 0 : bid)) ?? here;
    if (held < SHOT_TICKS[rival.bid >= DRAMA ? "drama" : "chatter"]) return here.place;
    if (this.tick - this.#fatigue.since < this.#fatigue.ticks) return here.place;
    if (rival.bid > here.hold * LOYALTY) return this.#cut(rival);
    return here.awake === 0 && liveliest.awake > 0 ? this.#cut(liveliest) : here.place;
  }

  /** @param {{place: string, bid: number}} scene */
  #cut({ place, bid }) {
    const { ticks, since } = this.#fatigue;
    if (bid >= DRAMA && this.tick > since) {
      const left = halved(ticks, (this.tick - since) / FATIGUE.halfLife);
      this.#fatigue = { ticks: left + FATIGUE.ticks, since: this.tick };
    }
    this.#since = this.tick;
    return place;
  }

  /** @type {(claim: Claim) => number} */
  #strength = ({ worth, tick }) => halved(worth, Math.max(0, this.tick - tick - ACT_TICKS) / FADE_TICKS);
}

/** @type {(value: number, times: number) => number} */
const halved = (value, times) => value * 0.5 ** times;
