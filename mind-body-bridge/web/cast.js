// Keeps an actor for each person in the scene.

import { Actor } from "./actor.js";
import { Journey } from "./journey.js";
import { isPerson } from "./scene.js";

/** @import {Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

// Small enough that somebody who stands beside a spot is near it, for any of Troupe's bodies.
const PACES_PER_SIDE = 2;

export class Cast {
  /** @type {Map<string, Actor>} */
  actors = new Map();
  /** The player whose view this is, or empty. */
  viewer = "";

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
  }

  /** Call this when the scene has changed. */
  refresh() {
    for (const entity of this.scene.all().filter(isPerson)) {
      const actor = this.actors.get(entity.id);
      // The place that the viewer leaves is empty at once, so she is not drawn walking out of it.
      const hasLeft = entity.id === this.viewer && entity.holder !== actor?.place;
      if (actor?.place && !hasLeft) actor.entity = entity;
      else this.actors.set(entity.id, new Actor(entity, this.scene));
    }
  }

  /** @param {Perform} perform @param {number} now */
  perform(perform, now) {
    this.actors.get(perform.character)?.perform(perform, now);
    const journey = Journey.of(perform, this.actors, this.scene, now);
    for (const rider of journey?.riders ?? []) Object.assign(rider, { journey, trip: undefined });
  }

  /** Those that are under way. */
  journeys() {
    return new Set([...this.actors.values()].flatMap(({ journey }) => journey ?? []));
  }

  /** @param {number} now */
  advance(now) {
    for (const [id, actor] of this.actors) {
      actor.advance(now);
      if (actor.gone) this.actors.delete(id);
    }
  }

  /** @param {string} place Those who can be seen there, or are on their way out. */
  in(place) {
    return [...this.actors.values()].filter(
      (actor) => actor.place === place && !actor.entity.facts.includes("hidden"),
    );
  }

  poses() {
    return [...this.actors.values()]
      .filter((actor) => actor.home())
      .map(({ entity, at }) => ({
        id: entity.id,
        x: Math.round((at.x + at.side * PACES_PER_SIDE) * 100) / 100,
        y: Math.round(at.y * 100) / 100,
      }));
  }
}
