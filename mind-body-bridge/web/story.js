// The stage in words: a log of what happens, and who is where.

import { capital, html, LIST, sync } from "./dom.js";
import { has, isPerson, stateOf } from "./scene.js";

/** @import {Entity, Time} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

const MOST_LINES = 500;
/** In a crowd, the rest are only counted. */
const MOST_DESCRIBED = 30;
const MOST_WAYS = 12;
const LOOKS = { happy: "happy", sad: "sad", angry: "angry", relaxed: "sleepy", surprised: "frightened" };

/** @param {HTMLElement} log */
export const isAtEnd = (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 40;

/** @param {HTMLElement} log If it is at its end, it stays there when its size changes. */
export function keepAtEnd(log) {
  let [wasAtEnd, height] = [true, 0];
  log.addEventListener("scroll", () => {
    if (log.clientHeight === height) wasAtEnd = isAtEnd(log);
  });
  new ResizeObserver(() => {
    height = log.clientHeight;
    if (wasAtEnd) log.scrollTop = log.scrollHeight;
  }).observe(log);
}

/** @type {(log: HTMLElement, text: string, kind?: string, scene?: string) => HTMLElement} */
export function write(log, text, kind = "", scene = "") {
  // Somebody who has scrolled back to read is left there.
  const isReading = log.querySelector(":focus-visible, .asked");
  const following = !isReading && isAtEnd(log);
  const line = log.appendChild(html("p", { class: kind, ...(scene && { "data-scene": scene }) }, text));
  if (log.childElementCount > MOST_LINES) log.firstElementChild?.remove();
  if (following) log.scrollTop = log.scrollHeight;
  return line;
}

/** @type {(list: HTMLElement, scene: Scene, id: string) => void} */
export function describe(list, scene, id) {
  const place = scene.get(id);
  const lines = [];
  if (place) {
    const people = scene.visibleIn(place).filter(isPerson);
    const things = scene.visibleIn(place).flatMap(({ kind, name }) => (kind === "thing" ? name : []));
    const rest = people.length - MOST_DESCRIBED;
    lines.push(`${capital(place.name)}. ${place.look}`);
    lines.push(...people.slice(0, MOST_DESCRIBED).map((person) => about(person, scene)));
    if (rest > 0)
      lines.push(`${rest} more ${rest === 1 ? "is" : "are"} here. The map’s search finds anybody.`);
    if (things.length > 0) lines.push(`Things: ${LIST.format(some(things, MOST_DESCRIBED))}.`);
    lines.push(waysOut(place, scene));
  }
  sync(list, lines.filter(Boolean), String, (line) => html("li", {}, line));
}

/** @type {(names: string[], most: number) => string[]} */
export const some = (names, most) =>
  names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;

/** @type {(place: Entity, scene: Scene) => string} A sentence, or nothing if there are none. */
export function waysOut({ exits, doors }, scene) {
  const ways = Object.keys(exits)
    .sort()
    .map((way) => {
      const door = scene.get(doors?.[way] ?? "");
      const state = door && stateOf(door);
      const to = exits[way] && exits[way] !== way ? ` to ${scene.name(exits[way])}` : "";
      return `${way}${to}${state ? ` (${state})` : ""}`;
    });
  return ways.length > 0 ? `Ways out: ${LIST.format(some(ways, MOST_WAYS))}.` : "";
}

/** @param {Time} time */
export function timeOfDay({ day, minute, part }) {
  if (minute < 0) return capital(part);
  // The count rises at dawn, and "Day 1, 2:00" would seem to come before "Day 1, 6:00".
  return `${part === "night" ? "Night" : "Day"} ${day}, ${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, "0")}`;
}

/** @type {(person: Entity, scene: Scene) => string} */
function about(person, scene) {
  const where = person.spot ? `at ${scene.name(person.spot)}` : "here";
  const state = ["asleep", "hiding"].find((fact) => has(person, fact));
  const clauses = [`is ${state ? `${state} ` : ""}${where}`];
  const looks = Object.entries(LOOKS).filter(([name]) => (person.bearing?.face[name] ?? 0) >= 0.4);
  if (looks.length > 0) clauses.push(`looks ${LIST.format(looks.map(([, word]) => word))}`);
  const carried = scene.visibleIn(person).map((thing) => thing.name);
  if (carried.length > 0) clauses.push(`has ${LIST.format(carried)}`);
  return `${capital(person.name)} ${LIST.format(clauses)}.`;
}
