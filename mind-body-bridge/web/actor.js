// One person's whereabouts and performance. It draws nothing, so it runs for places off screen too.

import { between } from "./layout.js";
import { clamp, mix } from "./maths.js";
import { GAITS } from "./motions.js";
import { has } from "./scene.js";

/** @import {Journey} from "./journey.js" */
/** @import {Mark, Point} from "./layout.js" */
/** @import {Entity, Instruction, Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

/** @typedef {{instruction: Instruction, start: number, end: number}} Step */
/**
 * With no `to`, it leads to wherever the person belongs. The stage gives it a `bend`, round what is in the way.
 * @typedef {{from: Point, to?: Point, start: number, end: number, gait: string, fade?: "in" | "out", bend?: Mark}} Trip
 */

// An update comes just before the performance that shows it, so give that a moment to arrive.
const GRACE_MS = 300;
// A look outlasts its act, which is too short to read a face in.
const LINGER_MS = 2500;

/** @type {(a: Point, b: Point) => number} In paces. */
export const distance = (a, b) => Math.hypot(a.x - b.x + (a.side - b.side) * 8, a.y - b.y);

export class Actor {
  /** @type {Step[]} */
  steps = [];
  /** @type {Trip | undefined} */
  trip;
  /** @type {Perform | undefined} */
  performance;
  /** @type {Journey | undefined} */
  journey;
  /** @type {{feeling: string, until: number} | undefined} What it last made a point of showing. */
  expression;
  #dozing = false;
  gone = false;
  /** @type {number | undefined} */
  #astraySince;

  /** @param {Entity} entity @param {Scene} scene */
  constructor(entity, scene) {
    this.entity = entity;
    this.scene = scene;
    /** The place that it is drawn in, which lags behind the entity's while it walks out. */
    this.place = entity.holder;
    this.at = this.home() ?? { x: 0, y: 0, side: 0 };
  }

  /** The fact is for a viewer who did not see it fall asleep. */
  get asleep() {
    return this.#dozing || has(this.entity, "asleep");
  }

  home() {
    return this.scene.layout(this.place)?.points.get(this.entity.id);
  }

  /** @param {string} id Where that is, if it is in this place or is the way to another. */
  locate(id) {
    const layout = this.scene.layout(this.place);
    return (
      layout?.points.get(id) ??
      layout?.exits.find((exit) => exit.to === id)?.at ??
      layout?.points.get(this.scene.get(id)?.holder ?? "")
    );
  }

  /** @param {Perform} perform @param {number} now */
  perform(perform, now) {
    this.advance(now);
    const attempted = this.performance?.attempt;
    this.performance = perform;
    if (attempted) this.trip = undefined;
    // A passenger may talk on the way, but anything that takes it somewhere ends the ride.
    if (perform.place !== this.entity.holder || perform.instructions.some(({ name }) => GAITS.has(name)))
      this.#alight();
    if (perform.act === "express") {
      const until = now - perform.elapsedMs + perform.durationMs + LINGER_MS;
      this.expression = { feeling: perform.args[0], until };
    }
    // The story has got ahead of a walk to the door.
    if (perform.place !== this.place && !this.home() && this.scene.layout(perform.place))
      this.#settle(now, perform.place);
    if (perform.instructions.length === 0) return;

    let start = now - perform.elapsedMs;
    this.steps = perform.instructions.map((instruction) => {
      const step = { instruction, start, end: start + instruction.durationMs };
      start = step.end;
      return step;
    });
    this.#dozing = perform.instructions.some(({ name }) => name === "sleep");
    for (const step of this.steps) this.#setOut(step, perform);
  }

  /** @param {Step} step @param {Perform} perform */
  #setOut({ instruction: { name, target }, start, end }, { attempt, args, place }) {
    const trip = { from: this.at, start, end, gait: GAITS.has(name) ? name : "walk" };
    // A player's view names only the way to a place where she has not been.
    const goal = this.locate(target || (name === "exit" ? args[0] : ""));
    if (attempt && goal) {
      this.trip = { ...trip, to: { ...goal, side: goal.side + (name === "exit" ? 0 : 0.52) } };
    } else if (name === "exit" && !this.home()) {
      this.trip = { ...trip, to: goal ?? { ...this.at, side: this.at.side - 1.5 }, fade: "out" };
    } else if (name === "enter" || (name === "exit" && target === this.place)) {
      const from = this.locate(place) ?? { ...this.at, side: this.at.side - 1.5 };
      this.trip = { ...trip, from, fade: "in" };
    } else if (GAITS.has(name)) {
      // Somebody may go out of a player's sight on the way.
      this.trip = this.scene.get(this.entity.id) ? trip : { ...trip, to: goal, fade: "out" };
    }
  }

  /** @param {string} id */
  cancel(id) {
    if (this.journey?.id === id) this.#alight();
    if (this.performance?.id !== id) return;
    this.performance = undefined;
    this.steps = [];
    this.trip = undefined;
  }

  /** @param {number} now */
  step(now) {
    return this.steps.find(({ start, end }) => start <= now && now < end);
  }

  /** @param {number} now How much of its trip is done, from 0 to 1. */
  travelled(now) {
    const { trip } = this;
    return trip ? clamp((now - trip.start) / Math.max(1, trip.end - trip.start), 0, 1) : 1;
  }

  /** @param {number} now */
  advance(now) {
    if (this.journey) {
      ({ place: this.place, at: this.at } = this.journey.riderAt(this.entity.id, now));
      if (now < this.journey.end) return;
      this.#alight();
      this.#settle(now);
    }
    const { trip } = this;
    if (trip) {
      const share = this.travelled(now);
      const eased = mix(share, share * share * (3 - 2 * share), 0.5);
      const { from, to = this.home() ?? this.at } = trip;
      this.at = between(from, to, eased, trip.bend);
      this.#astraySince = undefined;
      if (share < 1) return;
      this.trip = undefined;
      if (trip.fade === "out") this.#settle(now);
    }
    const home = this.home();
    // An attempt waits at its goal until it hears how it went.
    const isHome = home && distance(home, this.at) < 0.01;
    if (isHome) this.at = home;
    if (this.trip || this.performance?.attempt || isHome) {
      this.#astraySince = undefined;
      return;
    }
    this.#astraySince ??= now;
    if (now - this.#astraySince >= GRACE_MS) this.#settle(now);
  }

  #alight() {
    if (!this.journey) return;
    ({ place: this.place, at: this.at } = this.journey.riderAt(this.entity.id, this.journey.end));
    this.journey = undefined;
    this.#astraySince = undefined;
  }

  /**
   * Takes it to where it belongs, when no performance does.
   * @param {number} now @param {string} place
   */
  #settle(now, place = this.entity.holder) {
    const left = this.place;
    this.gone = !this.scene.get(this.entity.id);
    this.place = place;
    const home = this.home();
    const arriving = left !== place;
    if (arriving) this.at = this.locate(left) ?? home ?? this.at;
    if (!home) return;
    const end = now + clamp(distance(this.at, home) * 70, 350, 1300);
    this.trip = { from: this.at, start: now, end, gait: "walk", fade: arriving ? "in" : undefined };
  }
}
