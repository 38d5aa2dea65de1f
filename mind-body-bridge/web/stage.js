// The picture: one place, with its scenery, its people and what they say.

import { backdrop } from "./backdrop.js";
import { Bubbles, readingMs } from "./bubbles.js";
import { byId, html, sync } from "./dom.js";
import { emblem } from "./emblems.js";
import { arrangeLabels, scenery } from "./scenery.js";
import { calm, costume, Sprite } from "./sprite.js";
import { View } from "./view.js";
import { Voice } from "./voice.js";

/** @import {Actor, Step} from "./actor.js" */
/** @import {Cast} from "./cast.js" */
/** @import {Perform} from "./protocol.js" */

export class Stage {
  place = "";
  /** Whom the viewer directs or plays. */
  mine = "";
  /** @type {(id: string, kind: "person" | "thing" | "spot" | "exit") => void} */
  onPick = () => {};

  #node = byId("stage");
  #scenery = byId("scenery");
  #people = byId("people");
  #vehicles = byId("vehicles");
  #caption = byId("caption");
  #captionUntil = 0;
  #bubbles = new Bubbles(byId("bubbles"));
  #voice = new Voice(byId("voices"));
  /** @type {Map<string, Sprite>} */
  #sprites = new Map();
  /** @type {WeakSet<Step>} */
  #begun = new WeakSet();
  /** @type {string[]} */
  #offered = [];
  /** @type {View | undefined} */
  #view;
  #stale = true;
  #painted = "";

  /** @param {Cast} cast */
  constructor(cast) {
    this.cast = cast;
    new ResizeObserver(() => this.refresh()).observe(this.#node);
    this.#node.onclick = ({ target }) => {
      const picked = target instanceof Element ? target.closest(".prop, .person") : null;
      const kinds = /** @type {const} */ (["person", "thing", "spot", "exit"]);
      const kind = kinds.find((each) => picked?.classList.contains(each));
      if (kind) this.onPick(picked?.getAttribute("data-id") ?? "", kind);
    };
  }

  /** Call this when the scene has changed. */
  refresh() {
    this.#stale = true;
  }

  /** @param {string} place */
  show(place) {
    this.place = place;
    this.#node.dataset.place = place;
    this.hush();
    this.refresh();
  }

  hush() {
    this.#bubbles.clear();
    this.#captionUntil = 0;
  }

  /** @param {string[]} ids The destinations to light up. */
  offer(ids) {
    this.#offered = ids;
    for (const prop of this.#scenery.querySelectorAll(".prop")) {
      prop.classList.toggle("offered", ids.includes(prop.getAttribute("data-id") ?? ""));
    }
  }

  /** @param {Perform} perform @param {number} now */
  narrate({ text, instructions }, now) {
    let caption = text || (instructions.find(({ name }) => name === "text")?.text ?? "");
    // The bubble has the words, so the caption keeps only a sentence that stands without them.
    const words = instructions.find(({ name }) => name === "speak")?.text;
    if (words && caption.includes('"')) caption = /^[^"]*\.(?= ")/.exec(caption)?.[0] ?? "";
    if (!caption) return;
    this.#caption.textContent = caption;
    this.#captionUntil = now + readingMs(caption);
  }

  /** @param {number} now */
  draw(now) {
    if (this.#stale) this.#paint();
    const view = this.#view;
    const company = view ? this.cast.in(this.place) : [];
    for (const [id, sprite] of this.#sprites) {
      if (company.some(({ entity }) => entity.id === id && costume(entity) === sprite.costume)) continue;
      sprite.node.remove();
      sprite.tag.remove();
      this.#sprites.delete(id);
    }
    if (!view) return;
    for (const actor of company) {
      const sprite = this.#spriteOf(actor);
      sprite.node.classList.toggle("mine", actor.entity.id === this.mine);
      sprite.draw(actor, company, view, now);
      this.#speak(actor, now);
    }
    this.#drawVehicles(view, now);
    this.#caption.hidden = now > this.#captionUntil;
    const caption = { left: 0, right: view.width, top: 0, bottom: this.#caption.hidden ? 0 : 48 };
    this.#bubbles.draw(this.#sprites, view, [caption], now);
  }

  /** @param {View} view @param {number} now */
  #drawVehicles(view, now) {
    const moving = [...this.cast.journeys()].flatMap((journey) =>
      journey.vehicle ? { thing: journey.vehicle, ...journey.where(now, calm.matches) } : [],
    );
    // The scenery has each one parked at its journey's end already.
    for (const prop of this.#scenery.querySelectorAll(".thing")) {
      const away = moving.some(({ thing }) => thing.id === prop.getAttribute("data-id"));
      prop.toggleAttribute("hidden", away);
    }
    const here = moving.filter(({ place }) => place === this.place);
    sync(
      this.#vehicles,
      here,
      ({ thing }) => thing.id,
      ({ thing }) => html("div", { class: "prop vehicle" }, html("span", { class: "art" }, emblem(thing))),
    );
    for (const node of this.#vehicles.querySelectorAll("div")) {
      const vehicle = here.find(({ thing }) => thing.id === node.dataset.key);
      if (!vehicle) continue;
      const { x, y, size } = view.project(vehicle.at);
      node.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
      node.style.fontSize = `${size.toFixed(1)}px`;
      node.style.zIndex = String(Math.round(y) + 1);
      node.style.opacity = String(vehicle.present);
    }
  }

  /** @param {Actor} actor */
  #spriteOf({ entity }) {
    const sprite = this.#sprites.get(entity.id) ?? new Sprite(entity);
    if (!sprite.node.isConnected) this.#people.append(sprite.node, sprite.tag);
    this.#sprites.set(entity.id, sprite);
    return sprite;
  }

  /** @param {Actor} actor @param {number} now */
  #speak(actor, now) {
    for (const step of actor.steps) {
      const { name, text } = step.instruction;
      if (name !== "speak" || !text || now < step.start || this.#begun.has(step)) continue;
      this.#begun.add(step);
      const until = Math.max(step.end, step.start + readingMs(text));
      if (now > until) continue;
      this.#bubbles.say(actor.entity, text, until);
      this.#voice.speak(step.instruction);
    }
  }

  #paint() {
    this.#stale = false;
    const { scene } = this.cast;
    const layout = scene.layout(this.place);
    const { clientWidth: width, clientHeight: height } = this.#node;
    this.#view = layout && new View(layout, width, height);
    // Most updates are about people, and leave the scenery as it is.
    const contents = layout?.things.map((thing) => [thing, scene.visibleIn(thing)]);
    const picture = JSON.stringify([width, height, layout?.place, layout?.spots, contents]);
    if (picture === this.#painted) return;
    this.#painted = picture;
    this.#scenery.replaceChildren();
    if (!layout || !this.#view) return;
    this.#node.classList.toggle("cramped", this.#view.unit < 60);
    const props = scenery(scene, layout, this.#view);
    this.#scenery.append(backdrop(layout, this.#view), ...props);
    arrangeLabels(props, this.#node.getBoundingClientRect());
    this.offer(this.#offered);
  }
}
