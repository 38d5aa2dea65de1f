// The picture: one place, with its scenery, its people and what they say.

import { backdrop } from "./backdrop.js";
import { measure } from "./body.js";
import { Bubbles, readingMs } from "./bubbles.js";
import { byId, html, set, sync } from "./dom.js";
import { FloorPlan } from "./floorplan.js";
import { pieceFor } from "./furniture.js";
import { DAYLIGHT, lightOf } from "./light.js";
import { mix } from "./maths.js";
import { glows } from "./night.js";
import { fetchPicture } from "./picture.js";
import { propOf, propsOf } from "./props.js";
import { has } from "./scene.js";
import { artOf, showScenery } from "./scenery.js";
import { isOutdoors } from "./settings.js";
import { calm, costume, Sprite } from "./sprite.js";
import { Voice } from "./voice.js";
import { placeWords } from "./words.js";

/** @import {Actor, Step} from "./actor.js" */
/** @import {Cast} from "./cast.js" */
/** @import {Item} from "./floorplan.js" */
/** @import {Layout} from "./layout.js" */
/** @import {Perform, Time} from "./protocol.js" */
/** @import {Shown} from "./scenery.js" */
/** @import {View} from "./view.js" */

export class Stage {
  place = "";
  /** Whom the viewer directs or plays. */
  mine = "";
  /** @type {(id: string, kind: "person" | "thing" | "spot" | "exit") => void} */
  onPick = () => {};

  #node = byId("stage");
  #scenery = byId("scenery");
  #props = html("div");
  #people = byId("people");
  #vehicles = byId("vehicles");
  #caption = { node: byId("caption"), until: 0, about: /** @type {string[]} */ ([]) };
  #bubbles = new Bubbles(byId("bubbles"));
  #voice = new Voice(byId("voices"));
  /** @type {Map<string, Sprite>} */
  #sprites = new Map();
  /** @type {WeakSet<Step>} */
  #begun = new WeakSet();
  /** @type {string[]} */
  #offered = [];
  /** @type {FloorPlan | undefined} */
  #plan;
  /** @type {Shown[]} */
  #shown = [];
  /** @type {Time | undefined} */
  #time;
  #light = DAYLIGHT;
  #stale = true;
  /** What the floor plan and the backdrop were last made from. */
  #made = { plan: "", backdrop: "", picture: "" };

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

  /** @param {Time} time */
  setTime(time) {
    this.#time = time;
    this.refresh();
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
    this.#caption.until = 0;
  }

  /** @param {string[]} ids The destinations to light up. */
  offer(ids) {
    this.#offered = ids;
    for (const { node, prop } of this.#shown) node.classList.toggle("offered", ids.includes(prop.id));
  }

  /** @param {Perform} perform @param {number} now */
  narrate({ text, instructions, about = [] }, now) {
    let caption = text || (instructions.find(({ name }) => name === "text")?.text ?? "");
    // The bubble has the words, so the caption keeps only a sentence that stands without them.
    const words = instructions.find(({ name }) => name === "speak")?.text;
    if (words && caption.includes('"')) caption = /^[^"]*\.(?= ")/.exec(caption)?.[0] ?? "";
    if (!caption) return;
    this.#caption.node.textContent = caption;
    Object.assign(this.#caption, { until: now + readingMs(caption), about });
  }

  /** @param {number} now */
  draw(now) {
    if (this.#stale) this.#paint();
    const plan = this.#plan;
    const company = plan ? this.cast.in(this.place) : [];
    const costumes = new Map(company.map(({ entity }) => [entity.id, costume(entity)]));
    for (const [id, sprite] of this.#sprites) {
      if (costumes.get(id) === sprite.costume) continue;
      sprite.node.remove();
      sprite.tag.remove();
      this.#sprites.delete(id);
      // A picture that has just loaded may need more room than the figure did.
      this.refresh();
    }
    if (!plan) return;
    const beds = this.#beds(company);
    for (const actor of company) {
      const { trip } = actor;
      const goal = trip && (trip.to ?? actor.home());
      if (goal) trip.bend ??= plan.detour(trip.from, goal);
      const sprite = this.#spriteOf(actor);
      sprite.node.classList.toggle("mine", actor.entity.id === this.mine);
      sprite.draw(actor, company, plan.view, now, beds.get(actor));
      this.#speak(actor, now);
    }
    this.#drawVehicles(plan.view, now);
    this.#caption.node.hidden = now > this.#caption.until;
    const parts = {
      sprites: this.#sprites,
      props: this.#shown,
      bubbles: this.#bubbles,
      caption: this.#caption,
    };
    placeWords(this.#node, { ...parts, scene: this.cast.scene, mine: this.mine }, plan.view, now);
  }

  /** @param {Actor[]} company Those who sleep at a building are in a row inside it. */
  #beds(company) {
    const sleepers = company.filter((actor) => actor.asleep && !actor.trip && !actor.journey);
    const buildings = this.#shown.filter(({ prop }) => prop.piece?.flags.includes("roofed"));
    return new Map(
      buildings.flatMap(({ prop, box, y, size }) =>
        sleepers
          .filter(({ entity }) => prop.id && entity.spot === prop.id)
          .map((actor, i, all) => [
            actor,
            { x: mix(box.left, box.right, (i + 0.5) / all.length), y: y + 1, size },
          ]),
      ),
    );
  }

  /** @param {View} view @param {number} now */
  #drawVehicles(view, now) {
    const moving = [...this.cast.journeys()].flatMap((journey) =>
      journey.vehicle ? { thing: journey.vehicle, ...journey.where(now, calm.matches) } : [],
    );
    // The scenery has each one parked at its journey's end already.
    for (const { node, prop } of this.#shown) {
      const away = moving.some(({ thing }) => thing.id === prop.id);
      if (node.hidden !== away) node.hidden = away;
    }
    const here = moving
      .filter(({ place }) => place === this.place)
      .flatMap(({ thing, at, present }) => {
        const prop = propOf(thing, this.cast.scene);
        const vehicle = { key: thing.id, prop, at, present, layer: 1 };
        // Indoors it is parked in a doorway, which stays put.
        const bay = view.inset > 0 && pieceFor(`indoor_${prop.piece?.name}`);
        if (!bay) return [vehicle];
        const doorway = { ...prop, piece: bay, facts: ["away"] };
        return [
          vehicle,
          { key: `${thing.id} bay`, prop: doorway, at: { ...at, side: 0 }, present: 1, layer: -9 },
        ];
      });
    sync(
      this.#vehicles,
      here,
      ({ key }) => key,
      ({ prop }) =>
        html(
          "div",
          { class: prop.facts.includes("away") ? "dressing" : "prop vehicle" },
          artOf(prop, this.#light),
        ),
    );
    for (const node of this.#vehicles.querySelectorAll("div")) {
      const vehicle = here.find(({ key }) => key === node.dataset.key);
      if (!vehicle) continue;
      const { x, y, size } = view.project(vehicle.at);
      node.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
      node.style.fontSize = `${size.toFixed(1)}px`;
      node.style.zIndex = String(Math.round(y) + vehicle.layer);
      node.style.opacity = String(vehicle.present);
    }
  }

  /** @param {Actor} actor */
  #spriteOf({ entity }) {
    const sprite = this.#sprites.get(entity.id) ?? new Sprite(entity);
    // In a crowd, or if it is very long, a name is read by pointing at its owner.
    if (!sprite.node.isConnected) this.#people.append(set(sprite.node, { title: entity.name }), sprite.tag);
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
      this.#bubbles.say(actor.entity, text, until, actor.performance?.about ?? []);
      this.#voice.speak(step.instruction);
    }
  }

  /** @param {string} address Whether a place's picture has loaded. Until it has, the place is drawn. */
  #isLoaded(address) {
    if (!address) return false;
    const picture = fetchPicture(address);
    if (this.#made.picture !== address) picture.loaded.then(() => this.refresh());
    this.#made.picture = address;
    return !!picture.ratio;
  }

  #paint() {
    this.#stale = false;
    const { scene } = this.cast;
    const layout = scene.layout(this.place);
    const { clientWidth: width, clientHeight: height } = this.#node;
    if (!layout || width < 60 || height < 60) {
      this.#plan = undefined;
      this.#made.backdrop = "";
      this.#scenery.replaceChildren();
      return;
    }
    const { place, floor } = layout;
    const isPainted = this.#isLoaded(place.picture);
    const hasWalls = !isOutdoors(place) && !isPainted;
    this.#light = lightOf(this.#time, has(place, "dark"), isOutdoors(place));
    const props = propsOf(scene, layout, isPainted, this.#light.isDark);
    const ways = props.flatMap(({ kind, key, piece }) => (kind === "exit" ? [key, piece?.name] : []));
    const frame = JSON.stringify([place.id, floor, width, height, hasWalls, isPainted, ways]);
    if (!this.#plan || frame !== this.#made.plan) this.#plan = new FloorPlan(floor, width, height, hasWalls);
    this.#plan.arrange([...props, ...standing(layout)]);
    const { view } = this.#plan;
    this.#shown = showScenery(this.#props, props, this.#plan, this.#light);
    this.offer(this.#offered);

    const marks = this.#shown.filter(
      ({ prop }) => prop.kind !== "thing" || prop.zone === "hung" || glows(prop),
    );
    const picture = JSON.stringify([frame, view.unit, place, this.#light, marks.map(({ box }) => box)]);
    if (picture !== this.#made.backdrop) {
      this.#scenery.querySelector(".backdrop")?.remove();
      this.#scenery.prepend(backdrop(place, view, this.#light, marks, isPainted));
      if (!this.#props.isConnected) this.#scenery.append(this.#props);
    }
    Object.assign(this.#made, { plan: frame, backdrop: picture });
  }
}

/** @type {(layout: Layout) => Item[]} The room that its people need. */
const standing = ({ people, points }) =>
  people.map((person) => ({
    ...measure(person),
    key: person.id,
    kind: "person",
    zone: "floor",
    point: points.get(person.id),
    beside: person.spot,
    letters: person.name.length,
  }));
