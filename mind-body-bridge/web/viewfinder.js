// The camera's controls, and the part of the address that keeps the viewer's choice.

import { STORY } from "./camera.js";
import { byId, html, set, sync, title } from "./dom.js";

/** @import {Aim} from "./camera.js" */
/** @import {Cast} from "./cast.js" */

/** In a larger cast, the map's search finds the rest. */
const MOST_OFFERED = 40;

/** @type {(query: URLSearchParams) => Aim} */
export function readAim(query) {
  const kind = /** @type {const} */ (["follow", "stay"]).find((each) => query.get(each));
  return kind ? { kind, id: query.get(kind)?.toLowerCase() ?? "" } : STORY;
}

/** @type {(query: URLSearchParams, aim: Aim) => void} */
export function writeAim(query, { kind, id }) {
  query.delete("follow");
  query.delete("stay");
  if (id) query.set(kind, id);
}

export class Viewfinder {
  #place = "";
  #people = /** @type {HTMLSelectElement} */ (byId("camera-follow"));

  /** @param {Cast} cast @param {(aim: Aim) => void} onAim */
  constructor(cast, onAim) {
    this.cast = cast;
    byId("camera-story").onclick = () => onAim(STORY);
    byId("camera-stay").onclick = () => onAim({ kind: "stay", id: this.#place });
    this.#people.onchange = () =>
      onAim(this.#people.value ? { kind: "follow", id: this.#people.value } : STORY);
  }

  /** @param {Aim} aim @param {string} place */
  refresh({ kind, id }, place) {
    this.#place = place;
    const everybody = [...this.cast.actors.values()]
      .map(({ entity }) => entity)
      .filter(({ holder }) => holder);
    const followed = everybody.filter((person) => kind === "follow" && person.id === id);
    const near = everybody.filter(({ holder }) => everybody.length <= MOST_OFFERED || holder === place);
    const offered = [...new Set([...followed, ...near])].slice(0, MOST_OFFERED);
    offered.sort((a, b) => title(a.name).localeCompare(title(b.name)));
    sync(
      this.#people,
      [{ id: "", name: "Follow…" }, ...offered],
      (person) => `${person.id} ${person.name}`,
      (person) => html("option", { value: person.id }, title(person.name)),
    );
    const value = followed[0]?.id ?? "";
    if (this.#people.value !== value) this.#people.value = value;
    const isStaying = kind === "stay" && id === place;
    set(byId("camera-story"), { "aria-pressed": String(!value && !isStaying) });
    set(byId("camera-stay"), { "aria-pressed": String(isStaying) });
    this.#people.classList.toggle("chosen", value !== "");
  }
}
