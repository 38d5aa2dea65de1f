// An act that takes people to another place without a walk to the door, such as a drive.

import { pieceOf } from "./furniture.js";
import { between } from "./layout.js";
import { clamp } from "./maths.js";

/** @import {Actor} from "./actor.js" */
/** @import {Point} from "./layout.js" */
/** @import {Entity, Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

// Shares of its time. They get in, leave, and then arrive.
const ABOARD = 0.2;
const GONE = 0.55;
const THERE = 0.9;
/** In body heights. It heads west, as most emoji of vehicles do. */
const REACH = 2.2;
const RIDER_GAP = 0.5;

export class Journey {
  /** @type {Map<string, Point>} Where each rider stood. */
  #stood;

  /**
   * The journey that a performance is, if it is one. The scene already has everybody at its end.
   * @param {Perform} perform @param {Map<string, Actor>} actors @param {Scene} scene @param {number} now
   */
  static of(perform, actors, scene, now) {
    const { character, args, place, instructions } = perform;
    const to = scene.get(character)?.holder ?? "";
    const walked = instructions.some(({ name }) => name === "exit" || name === "enter");
    if (to === place || !scene.layout(to) || walked || perform.attempt || instructions.length === 0) return;
    const riders = [...new Set([character, ...args])]
      .flatMap((id) => actors.get(id) ?? [])
      .filter((actor) => actor.place === place && actor.entity.holder === to);
    if (riders[0]?.entity.id !== character) return;
    const vehicle = scene.layout(to)?.things.find((thing) => scene.cameFrom.get(thing.id)?.place === place);
    return new Journey(perform, to, riders, vehicle, scene, now);
  }

  /**
   * @param {Perform} perform @param {string} to @param {Actor[]} riders
   * @param {Entity | undefined} vehicle A thing that went with them.
   * @param {Scene} scene @param {number} now
   */
  constructor(perform, to, riders, vehicle, scene, now) {
    this.id = perform.id;
    this.from = perform.place;
    this.to = to;
    this.riders = riders;
    this.vehicle = vehicle;
    /** How far east of the vehicle's middle they sit. */
    this.seat = (vehicle && pieceOf(vehicle)?.seat) ?? 0;
    this.start = now - perform.elapsedMs;
    this.end = this.start + perform.durationMs;
    this.#stood = new Map(riders.map(({ entity, at }) => [entity.id, at]));
    this.origin = scene.cameFrom.get(vehicle?.id ?? "")?.at ?? riders[0].at;
    this.goal = scene.layout(to)?.points.get((vehicle ?? riders[0].entity).id) ?? this.origin;
  }

  /** @param {number} now */
  #share(now) {
    return clamp((now - this.start) / Math.max(1, this.end - this.start), 0, 1);
  }

  /** @param {number} now @param {boolean} still Whether it only fades, for reduced motion. */
  where(now, still = false) {
    const share = this.#share(now);
    const leaving = share < GONE;
    const away = clamp(leaving ? (share - ABOARD) / (GONE - ABOARD) : (THERE - share) / (THERE - GONE), 0, 1);
    const stop = leaving ? this.origin : this.goal;
    const side = stop.side + (still ? 0 : (leaving ? -REACH : REACH) * away * away);
    return {
      place: leaving ? this.from : this.to,
      at: { ...stop, side },
      present: Math.min(1, 3 * (1 - away)),
    };
  }

  /** @param {string} rider @param {number} now @param {boolean} still */
  riderAt(rider, now, still = false) {
    const { place, at, present } = this.where(now, still);
    const row = this.riders.findIndex(({ entity }) => entity.id === rider) - (this.riders.length - 1) / 2;
    const boarded = still ? 1 : Math.min(1, this.#share(now) / ABOARD);
    const stood = this.#stood.get(rider) ?? at;
    const seat = { ...at, side: at.side + this.seat + row * RIDER_GAP };
    return { place, at: between(stood, seat, boarded), present, boarded };
  }
}
