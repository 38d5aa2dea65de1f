// Decides which way somebody looks.

import { distance } from "./actor.js";
import { has } from "./scene.js";

/** @import {Actor} from "./actor.js" */
/** @import {Point} from "./layout.js" */

/** People keep facing each other through the pause before a reply. */
const LINGER_MS = 3000;

/** @type {(actor: Actor, now: number) => string} The id of whoever it is addressing, or empty. */
function addressee({ performance, steps }, now) {
  return performance && now < (steps.at(-1)?.end ?? 0) + LINGER_MS ? performance.to : "";
}

/** @param {Actor} actor */
const began = (actor) => actor.steps[0]?.start ?? 0;

/**
 * It looks where it is going, or else at the other person in its latest exchange, at its target, or at
 * whoever is nearest. Only the last of these is a mere glance.
 * @param {Actor} actor @param {Actor[]} company @param {number} now
 * @returns {{at: Point | undefined, isGlance?: boolean}}
 */
export function gaze(actor, company, now) {
  if (actor.trip) return { at: actor.trip.to ?? actor.home() };
  const others = company.filter((other) => other !== actor && !has(other.entity, "hiding"));
  const [caller] = others
    .filter((other) => addressee(other, now) === actor.entity.id)
    .sort((a, b) => began(b) - began(a));
  const aimed = actor.steps.find((step) => step.instruction.target && now < step.end + LINGER_MS);
  const target = addressee(actor, now) || aimed?.instruction.target;
  if (caller && (!target || began(caller) > began(actor))) return { at: caller.at };
  const at = target && (others.find(({ entity }) => entity.id === target)?.at ?? actor.locate(target));
  if (at) return { at };
  let nearest = others[0];
  for (const other of others) {
    if (distance(other.at, actor.at) < distance(nearest.at, actor.at)) nearest = other;
  }
  return { at: nearest?.at, isGlance: true };
}
