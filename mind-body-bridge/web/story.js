// The stage in words: a log of what happens, and who is where.

import { capital, html, LIST, sync } from "./dom.js";
import { has, isPerson } from "./scene.js";

/** @import {Entity} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

const MOST_LINES = 500;
const LOOKS = { happy: "happy", sad: "sad", angry: "angry", relaxed: "sleepy", surprised: "frightened" };

/** @param {HTMLElement} log */
export const isAtEnd = (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 40;

/** @type {(log: HTMLElement, text: string, kind?: string) => HTMLElement} */
export function write(log, text, kind = "") {
  // Somebody who has scrolled back to read is left there.
  const isReading = log.querySelector(":focus-visible, .asked");
  const following = !isReading && isAtEnd(log);
  const line = log.appendChild(html("p", { class: kind }, text));
  if (log.childElementCount > MOST_LINES) log.firstElementChild?.remove();
  if (following) log.scrollTop = log.scrollHeight;
  return line;
}

/** @type {(list: HTMLElement, scene: Scene, id: string) => void} */
export function describe(list, scene, id) {
  const layout = scene.layout(id);
  const lines = [];
  if (layout) {
    const { place, things, exits } = layout;
    const people = scene.visibleIn(place).filter(isPerson);
    lines.push(`${capital(place.name)}. ${place.look}`, ...people.map((person) => about(person, scene)));
    if (things.length > 0) lines.push(`Things: ${LIST.format(things.map((thing) => thing.name))}.`);
    const ways = exits.map(({ way, to }) => (to === way ? way : `${way} to ${scene.name(to)}`));
    if (ways.length > 0) lines.push(`Ways out: ${LIST.format(ways)}.`);
  }
  sync(list, lines, String, (line) => html("li", {}, line));
}

/** @type {(person: Entity, scene: Scene) => string} */
function about(person, scene) {
  const where = person.spot ? `at ${scene.name(person.spot)}` : "here";
  const clauses = [`is ${has(person, "hiding") ? "hiding " : ""}${where}`];
  const looks = Object.entries(LOOKS).filter(([name]) => (person.bearing?.face[name] ?? 0) >= 0.4);
  if (looks.length > 0) clauses.push(`looks ${LIST.format(looks.map(([, word]) => word))}`);
  const carried = scene.visibleIn(person).map((thing) => thing.name);
  if (carried.length > 0) clauses.push(`has ${LIST.format(carried)}`);
  return `${capital(person.name)} ${LIST.format(clauses)}.`;
}
