// The map of the whole world: small beside the stage in Watch, or opened over the stage in any mode.

import { byId, set, title } from "./dom.js";
import { DAYLIGHT } from "./light.js";
import { fixturesOf, paintGround } from "./mapart.js";
import { Folk } from "./mapfolk.js";
import { layOutMap } from "./maplayout.js";
import { paintNames } from "./mapnames.js";
import { MapView, steer } from "./mapview.js";
import { most } from "./maths.js";
import { calm } from "./sprite.js";
import { Stamps } from "./stamps.js";

/** @import {Pen, Site} from "./mapart.js" */
/** @import {Cell} from "./maplayout.js" */
/** @import {Shot} from "./mapview.js" */
/** @import {Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

/** If the whole world would be smaller than this, in pixels a square, the small map shows a neighbourhood. */
const LEAST_PX = 44;
const BUTTON_ZOOM = 1.6;
/** While a view of more squares than this is moving, its ground is slid along, and only now and then painted. */
const MOST_SQUARES = 60;
const SLIDE_MS = 400;

export class WorldMap {
  isOpen = false;
  light = DAYLIGHT;
  /** @type {(id: string) => void} It is given a place or a person. */
  onPick = () => {};
  onToggle = () => {};

  #view = new MapView();
  #folk = new Folk();
  #stamps = new Stamps(() => {
    this.#made.ground = "";
  });
  #surface = byId("map-surface");
  /** The ground, the people and the names. Only the people are painted for every step that they take. */
  #pens = [...this.#surface.querySelectorAll("canvas")].map(
    (layer) => /** @type {Pen} */ (layer.getContext("2d")),
  );
  /** @type {Map<string, Cell>} */
  #cells = new Map();
  /** @type {Map<string, Site>} */
  #sites = new Map();
  #stale = true;
  /** What the layout and the ground were last made from. */
  #made = { layout: "", fittings: "", ground: "", names: "" };
  /** @type {{shot: Shot, time: number}} The ground's last painting. */
  #painted = { shot: this.#view.shot, time: 0 };
  /** Whether it is zooming in to a place, and will close when it gets there. */
  #isDiving = false;
  #drawnAt = 0;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    const view = this.#view;
    new ResizeObserver(() => this.#resize()).observe(this.#surface);
    const zoom = steer(this.#surface, view, (x, y) => this.#pickAt(x, y));
    this.#surface.onmousemove = ({ offsetX, offsetY }) => {
      this.#surface.title = title(scene.name(this.#under(offsetX, offsetY) ?? ""));
    };
    byId("map-in").onclick = () => zoom(BUTTON_ZOOM);
    byId("map-out").onclick = () => zoom(1 / BUTTON_ZOOM);
    byId("map-whole").onclick = () => Object.assign(view, { goal: view.whole, isHeld: true });
    byId("map-toggle").onclick = () => {
      this.open(!this.isOpen);
      if (this.isOpen) this.#surface.focus({ preventScroll: true });
    };
    byId("map").onkeydown = ({ key }) => {
      if (key === "Escape") this.open(false);
    };
  }

  /** @param {boolean} isOpen */
  open(isOpen) {
    if (isOpen === this.isOpen) return;
    if (!isOpen && byId("map").contains(document.activeElement))
      byId("map-toggle").focus({ preventScroll: true });
    this.isOpen = document.body.classList.toggle("mapped", isOpen);
    this.#isDiving = this.#view.isHeld = false;
    set(byId("map-toggle"), { "aria-pressed": String(isOpen) });
    this.onToggle();
  }

  /** Call this when the scene has changed. */
  refresh() {
    this.#stale = true;
  }

  /** Call this after a snapshot. */
  restart() {
    this.#folk.forget();
  }

  /** @param {Perform} perform @param {number} now */
  witness(perform, now) {
    this.#folk.witness(perform, now);
  }

  /** @param {string} id Zooms in to a place or a person, and hands over to the stage. */
  pick(id) {
    const cell = this.#cells.get(id) ?? this.#cells.get(this.scene.get(id)?.holder ?? "");
    this.onPick(id);
    this.#isDiving = this.#view.isHeld = this.isOpen;
    if (cell && this.isOpen) this.#view.goal = { ...cell, size: this.#view.closest };
  }

  /** @param {number} now @param {string} place The one on the stage. @param {string} followed */
  draw(now, place, followed) {
    const view = this.#view;
    const elapsed = performance.now() - this.#drawnAt;
    this.#drawnAt += elapsed;
    if (!view.width || !view.height) return;
    if (this.#stale) this.#survey(now);
    if (!view.isHeld) view.goal = this.#framing(place);
    view.glide(calm.matches ? Infinity : elapsed);
    if (this.#isDiving && view.shot.size > 0.9 * view.goal.size) this.open(false);

    const [, people, names] = this.#pens;
    const picture = JSON.stringify([view.shot, place, followed]);
    const hasMoved = picture !== this.#made.names || !this.#made.ground;
    this.#made.names = picture;
    this.#drawGround(hasMoved);
    if (hasMoved) paintNames(this.#wiped(names), view, this.#sites, place);
    if (this.#folk.advance(now, calm.matches) || hasMoved)
      this.#folk.draw(this.#wiped(people), view, followed);
  }

  /** @param {boolean} isMoving */
  #drawGround(isMoving) {
    const [view, [ground]] = [this.#view, this.#pens];
    const picture = JSON.stringify([view.shot, this.light]);
    if (picture === this.#made.ground) return;
    const { shot, time } = this.#painted;
    const isCostly = (view.width * view.height) / view.wide / view.shot.size ** 2 > MOST_SQUARES;
    if (isMoving && isCostly && this.#made.ground && this.#drawnAt - time < SLIDE_MS) {
      const { x, y } = view.project(shot);
      const shift = `${x - view.width / 2}px, ${y - view.height / 2}px`;
      ground.canvas.style.transform = `translate(${shift}) scale(${view.shot.size / shot.size})`;
      return;
    }
    ground.canvas.style.transform = "";
    paintGround(this.#wiped(ground), view, this.#sites, this.scene, this.light, this.#stamps);
    this.#made.ground = picture;
    this.#painted = { shot: view.shot, time: performance.now() };
  }

  /** @param {string} place Where it looks when it is left alone. */
  #framing(place) {
    const { whole } = this.#view;
    const cell = this.#cells.get(place);
    return this.isOpen || !cell || whole.size >= LEAST_PX ? whole : { ...cell, size: LEAST_PX * 1.3 };
  }

  /** @param {number} now */
  #survey(now) {
    this.#stale = false;
    const places = this.scene.places();
    // An update replaces an entity, so a place that is the same object has the same exits.
    const isSame =
      places.length === this.#sites.size && places.every((each) => this.#sites.get(each.id)?.place === each);
    if (!isSame) {
      const layout = JSON.stringify(places.map(({ id, exits }) => [id, exits]));
      if (layout !== this.#made.layout) {
        this.#cells = layOutMap(places);
        this.#view.bound([...this.#cells.values()]);
        this.#folk.forget();
      }
      const cells = this.#cells;
      this.#sites = new Map(
        places.map((place) => [place.id, { place, cell: cells.get(place.id) ?? { x: 0, y: 0 } }]),
      );
      Object.assign(this.#made, { layout, ground: "" });
    }
    const fittings = String(
      places.map((place) => [
        Object.values(place.doors ?? {}).map((id) => this.scene.get(id)?.facts),
        place.id,
        fixturesOf(place, this.scene).map(({ id }) => id),
      ]),
    );
    if (fittings !== this.#made.fittings) Object.assign(this.#made, { fittings, ground: "" });
    this.#folk.refresh(this.#sites, this.scene, this.#view, now);
  }

  /** @param {number} x @param {number} y */
  #pickAt(x, y) {
    const id = this.#under(x, y);
    if (id) this.pick(id);
  }

  /** @param {number} x @param {number} y The person or the place that is there, if any. */
  #under(x, y) {
    const at = this.#view.unproject(x, y, this.#view.goal);
    // From far off a square is smaller than a finger.
    const reach = Math.max(0.6, 20 / this.#view.shot.size);
    const nearest = most(this.#cells, ([, cell]) => {
      const distance = Math.hypot(cell.x - at.x, cell.y - at.y);
      return distance < reach ? -distance : -Infinity;
    });
    const isZooming = this.#view.goal.size === this.#view.closest;
    return (!isZooming && this.#folk.under(this.#view, x, y)) || nearest?.[0];
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#surface;
    Object.assign(this.#view, { width, height });
    for (const { canvas } of this.#pens)
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.#made.ground = "";
    this.#folk.forget();
    this.refresh();
  }

  /** @param {Pen} pen */
  #wiped(pen) {
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingQuality = "medium";
    return pen;
  }
}
