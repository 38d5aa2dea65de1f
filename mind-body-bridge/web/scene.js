// What the bridge has said is in the world, and what of it an onlooker can see.

import { layOut } from "./layout.js";

/** @import {Layout, Point} from "./layout.js" */
/** @import {Entity} from "./protocol.js" */

/** @param {Entity} entity */
export const isPerson = (entity) => entity.kind === "character" || entity.kind === "player";

/** @type {(entity: Entity, predicate: string) => boolean} */
export const has = (entity, predicate) =>
  entity.facts.some((fact) => fact.startsWith(predicate) && (fact[predicate.length] ?? "(") === "(");

/** @param {Entity} door */
export const stateOf = (door) => (has(door, "open") ? "open" : has(door, "locked") ? "locked" : "shut");

/** @type {(a: Entity, b: Entity) => number} */
const inOrder = (a, b) => (a.id < b.id ? -1 : 1);

export class Scene {
  /** @type {Map<string, Entity>} */
  #entities = new Map();
  /** @type {Map<string, Entity[]>} */
  #held = new Map();
  /** @type {Map<string, Layout>} */
  #layouts = new Map();
  /** @type {Set<string>} The places whose layouts are up to date. */
  #laidOut = new Set();
  /** @type {Map<string, {place: string, at: Point}>} Where things stood, if they left when people last did. */
  cameFrom = new Map();

  /** @param {Entity[]} entities */
  replace(entities) {
    this.#entities.clear();
    this.#held.clear();
    this.#laidOut.clear();
    this.update(entities, []);
  }

  /** @param {Entity[]} entities @param {string[]} removed */
  update(entities, removed) {
    this.#noteMoves(entities);
    const ids = new Set([...removed, ...entities.map(({ id }) => id)]);
    const holders = new Set(
      [...[...ids].flatMap((id) => this.get(id) ?? []), ...entities].map(({ holder }) => holder),
    );
    for (const id of removed) this.#entities.delete(id);
    for (const entity of entities) this.#entities.set(entity.id, entity);
    // Only what has changed is looked at, since a large world changes many times a second.
    for (const holder of holders)
      this.#held.set(
        holder,
        (this.#held.get(holder) ?? []).filter(({ id }) => !ids.has(id)),
      );
    for (const entity of [...ids].flatMap((id) => this.get(id) ?? []))
      this.#held.get(entity.holder)?.push(entity);
    for (const holder of holders) this.#held.get(holder)?.sort(inOrder);
    for (const id of [...ids, ...holders]) this.#laidOut.delete(id);
  }

  /** @param {Entity[]} entities As they are about to be. */
  #noteMoves(entities) {
    const moved = entities.filter(({ id, holder }) => this.get(id)?.holder !== holder);
    if (moved.some(isPerson)) this.cameFrom.clear();
    for (const { id } of moved.filter(({ kind }) => kind === "thing")) {
      const place = this.get(id)?.holder ?? "";
      const at = this.layout(place)?.points.get(id);
      if (at) this.cameFrom.set(id, { place, at });
    }
  }

  /** @param {string} id */
  get(id) {
    return this.#entities.get(id);
  }

  /** @param {string} id */
  name(id) {
    return this.get(id)?.name ?? id;
  }

  /** In order of id, so that every page lays them out alike. */
  all() {
    return [...this.#entities.values()].sort(inOrder);
  }

  places() {
    return (this.#held.get("") ?? []).filter((entity) => entity.kind === "place");
  }

  /** @param {Entity} holder */
  visibleIn(holder) {
    const openable = holder.classes.includes("openable") || holder.classes.includes("door");
    if (openable && !has(holder, "open")) return [];
    return (this.#held.get(holder.id) ?? []).filter((entity) => !has(entity, "hidden"));
  }

  /** @param {string} id */
  layout(id) {
    const place = this.get(id);
    if (place?.kind !== "place") return undefined;
    if (!this.#laidOut.has(id))
      this.#layouts.set(id, layOut(place, this.visibleIn(place), this.#layouts.get(id)));
    this.#laidOut.add(id);
    return this.#layouts.get(id);
  }
}
