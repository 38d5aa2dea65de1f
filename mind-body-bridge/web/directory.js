// The map in words: the row of places in the header, and the search for a place or a person.

import { byId, html, LIST, say, set, sync, title } from "./dom.js";
import { isPerson } from "./scene.js";
import { some, waysOut } from "./story.js";

/** @import {Cast} from "./cast.js" */
/** @import {Entity} from "./protocol.js" */

/** In a larger world, the row has only the place on the stage and its neighbours. */
const MOST_IN_ROW = 12;
const MOST_FOUND = 30;

export class Directory {
  #place = "";
  #search = /** @type {HTMLInputElement} */ (byId("map-search"));

  /** @param {Cast} cast @param {(id: string) => void} onPick It is given a place or a person. */
  constructor(cast, onPick) {
    this.cast = cast;
    this.scene = cast.scene;
    this.onPick = onPick;
    const row = byId("places");
    row.onwheel = (event) => {
      if (row.scrollWidth > row.clientWidth && !event.deltaX) row.scrollLeft += event.deltaY;
    };
    this.#search.oninput = () => this.list();
    this.#search.onkeydown = ({ key }) => {
      if (key === "Enter") byId("map-found").querySelector("button")?.click();
    };
  }

  /** @param {string} id The place on the stage. */
  refresh(id) {
    const row = byId("places");
    const all = this.scene.places();
    const near = [...new Set([id, ...Object.values(this.scene.get(id)?.exits ?? {})])];
    const places = all.length <= MOST_IN_ROW ? all : near.flatMap((each) => this.scene.get(each) ?? []);
    sync(
      row,
      places.slice(0, MOST_IN_ROW),
      (place) => `${place.id} ${place.name}`,
      (place) => this.#button(place, html("span", {}, title(place.name)), html("span", { class: "count" })),
    );
    for (const button of row.querySelectorAll("button")) {
      const place = this.scene.get(button.dataset.id ?? "");
      const count = place ? this.#people(place).length : 0;
      // A player cannot tell who is in a place that she only remembers.
      const people = this.cast.viewer && !count ? "" : `, ${count} ${count === 1 ? "person" : "people"}`;
      const name = title(place?.name ?? "");
      set(button, { "aria-pressed": String(place?.id === id), "aria-label": name + people, title: name });
      button.lastElementChild?.replaceChildren(count ? String(count) : "");
    }
    if (id === this.#place) return;
    this.#place = id;
    // Only the row of places may scroll, and not the page.
    const tab = row.querySelector("[aria-pressed=true]");
    if (tab instanceof HTMLElement) row.scrollLeft = tab.offsetLeft - row.offsetLeft - row.clientWidth / 3;
  }

  /** Lists what the search finds. With nothing typed, that is every place. */
  list() {
    const words = this.#search.value.trim().toLowerCase();
    const people = words ? [...this.cast.actors.values()].map(({ entity }) => entity) : [];
    const found = [...this.scene.places(), ...people.filter(({ holder }) => holder)].filter(({ name }) =>
      name.toLowerCase().includes(words),
    );
    const list = byId("map-found");
    sync(
      list,
      found.slice(0, MOST_FOUND),
      ({ id, name }) => `${id} ${name}`,
      (entity) => html("li", {}, this.#button(entity, html("b", {}, title(entity.name)), " ", html("span"))),
    );
    for (const button of list.querySelectorAll("button")) {
      const entity = this.scene.get(button.dataset.id ?? "");
      if (entity && button.lastElementChild) say(button.lastElementChild, this.#about(entity));
    }
    const more = `The first ${MOST_FOUND} of ${found.length.toLocaleString("en-GB")}. Type to find the others.`;
    say(byId("map-more"), found.length > MOST_FOUND ? more : found.length ? "" : "Nothing has that name.");
  }

  /** @param {Entity} entity */
  #about(entity) {
    if (isPerson(entity)) return `is at ${this.scene.name(entity.holder)}.`;
    const names = this.#people(entity).map(({ name }) => name);
    const here = names.length
      ? `${LIST.format(some(names, 6))} ${names.length > 1 ? "are" : "is"} here. `
      : "";
    return here + waysOut(entity, this.scene);
  }

  /** @param {Entity} place */
  #people(place) {
    return this.scene.visibleIn(place).filter(isPerson);
  }

  /** @param {Entity} entity @param {(Node | string)[]} children */
  #button({ id }, ...children) {
    const button = html("button", { type: "button", "data-id": id }, ...children);
    button.onclick = () => this.onPick(id);
    return button;
  }
}
