// Shows one actor on the stage, frame by frame.

import { colourOf, isBlob, makeShape, measure } from "./body.js";
import { html, say, set, svg, sync } from "./dom.js";
import { emblem } from "./emblems.js";
import { gaze } from "./facing.js";
import { CROWD } from "./floorplan.js";
import { clamp, hash, mix } from "./maths.js";
import { EXPRESSIONS, MOTIONS, travel } from "./motions.js";
import { sheetOf } from "./picture.js";
import { ease, liven, param, sizeOf, stillPose } from "./pose.js";
import { has } from "./scene.js";

/** @import {Actor} from "./actor.js" */
/** @import {Activity} from "./body.js" */
/** @import {Pose} from "./pose.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {View} from "./view.js" */

/** @typedef {{x: number, y: number, size: number}} Bed Where it sleeps, inside a building. */

export const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** In a crowd, the idle are posed only this often, and do not breathe or blink. */
const IDLE_POSE_MS = 600;
/** How long it takes to go in to bed, or to come out. */
const RETIRE_MS = 900;

/** @type {Partial<Pose>} */
const ASLEEP = {
  asleep: 1,
  crouch: 1,
  eyes: 0,
  tilt: 24,
  nod: 5,
  happy: 0,
  sad: 0,
  angry: 0,
  surprised: 0,
  relaxed: 1,
  mouth: 0.2,
};

/** @param {Entity} entity A sprite is made afresh when this changes. */
export const costume = (entity) =>
  JSON.stringify([isBlob(entity), entity.colour, entity.name, entity.bearing?.appearance, sheetOf(entity)]);

/** @type {(actor: Actor, now: number) => Activity["doing"]} */
function doingOf(actor, now) {
  if (actor.trip || (actor.journey && !actor.journey.vehicle)) return "walk";
  if (actor.step(now)?.instruction.name === "speak") return "speak";
  return actor.asleep ? "sleep" : "stand";
}

/** @type {(actor: Actor, now: number) => Partial<Pose> | undefined} */
const expressionOf = ({ expression }, now) =>
  expression && now < expression.until ? EXPRESSIONS.get(expression.feeling) : undefined;

/** @type {(actor: Actor, now: number) => string} */
function signOf(actor, now) {
  if (actor.asleep) return "💤";
  if (has(actor.entity, "counting")) return "🔢";
  if (has(actor.entity, "hiding")) return "🤫";
  return actor.performance?.act === "think" && actor.step(now) ? "💭" : "";
}

export class Sprite {
  /** The top of its head and the ground under it, in pixels. */
  anchor = { x: 0, top: 0, foot: 0 };
  #facing = 0;
  /** @type {number | undefined} */
  #posedAt;
  #nextPose = 0;
  /** @type {Entity | undefined} */
  #measured;
  #height = 1;
  /** @type {{bed?: Bed, share: number, at?: number}} How far it has gone in to bed. */
  #retired = { share: 0 };

  /** @param {Entity} entity */
  constructor(entity) {
    this.costume = costume(entity);
    this.shape = makeShape(entity);
    this.pose = stillPose(entity);
    this.shadow = svg("ellipse", { class: "shadow", cy: -1 });
    const ring = svg("ellipse", { class: "ring", cy: -1, rx: 44, ry: 12 });
    this.picture = svg("svg", { viewBox: "-50 -100 100 100" }, ring, this.shadow, this.shape.node);
    this.sign = html("span", { class: "sign" });
    this.carried = html("span", { class: "carried" });
    // Apart from the body, so that no scenery stands in front of it.
    this.tag = html("span", { class: "tag" }, entity.name);
    this.tag.style.borderColor = colourOf(entity);
    const attributes = {
      class: "person",
      "data-id": entity.id,
      "data-shape": isBlob(entity) ? "blob" : "figure",
    };
    this.node = html("div", attributes, this.picture, this.carried, this.sign);
  }

  /** @param {Actor} actor @param {Actor[]} company @param {View} view @param {number} now @param {Bed} [bed] */
  draw(actor, company, view, now, bed) {
    const { entity, trip } = actor;
    const share = actor.travelled(now);
    // With reduced motion, a trip is a cut to its end.
    const ride = actor.journey?.riderAt(entity.id, now, calm.matches);
    const at = ride?.at ?? (calm.matches && trip ? (trip.to ?? actor.home() ?? actor.at) : actor.at);
    const { x, y, size: room, inside } = this.#retire(view.project(at), bed, now);
    const size = room * sizeOf(entity);
    this.#strike(actor, company, view, now);
    if (this.#measured !== entity) {
      this.#measured = entity;
      this.#height = measure(entity).height;
      this.sign.style.bottom = `${(2.4 * this.#height) / sizeOf(entity)}em`;
    }

    const { style } = this.node;
    style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
    style.fontSize = `${size.toFixed(1)}px`;
    this.tag.style.transform = style.transform;
    style.zIndex = String(Math.round(y));
    const present = trip?.fade === "in" ? share * 3 : trip?.fade === "out" ? (1 - share) * 3 : 1;
    style.opacity = this.tag.style.opacity = String(
      Math.min(has(entity, "hiding") ? 0.75 : 1, ride?.present ?? present),
    );
    this.tag.hidden = !!actor.journey?.vehicle;
    style.setProperty("--seen", String(Math.min(1, 3 * (1 - inside))));
    const moving = String(!!(trip ?? ride) || (inside > 0 && inside < 1));
    set(this.node, { "data-x": at.x, "data-y": at.y, "data-side": at.side, "data-moving": moving });
    this.anchor = { x, top: y - room * this.#height, foot: y };

    say(this.sign, signOf(actor, now));
    sync(this.carried, actor.scene.visibleIn(entity).slice(0, 3), (thing) => thing.id, emblem);
  }

  /**
   * Where it is, on the way between where it stands and its bed.
   * @param {Bed} stand @param {Bed | undefined} bed @param {number} now
   */
  #retire(stand, bed, now) {
    const last = this.#retired;
    const step = calm.matches || last.at === undefined ? 1 : (now - last.at) / RETIRE_MS;
    const inside = clamp(last.share + (bed ? step : -step), 0, 1);
    this.#retired = { bed: bed ?? last.bed, share: inside, at: now };
    const { x, y, size } = this.#retired.bed ?? stand;
    return {
      x: mix(stand.x, x, inside),
      y: mix(stand.y, y, inside),
      size: mix(stand.size, size, inside),
      inside,
    };
  }

  /**
   * Eases the shape towards the pose that it should have.
   * @param {Actor} actor @param {Actor[]} company @param {View} view @param {number} now
   */
  #strike(actor, company, view, now) {
    const { entity } = actor;
    const isIdle = company.length > CROWD && !(actor.trip || actor.journey || actor.step(now));
    if (isIdle && now < this.#nextPose) return;
    // Staggered, so that a crowd is not all posed in one frame.
    this.#nextPose = isIdle ? now + IDLE_POSE_MS * (0.5 + hash(entity.id)) : 0;

    this.#face(actor, company, view, now);
    const sudden = calm.matches || isIdle || this.#posedAt === undefined;
    const elapsed = now - (this.#posedAt ?? now);
    const wanted = this.#poseOf(actor, now);
    if (!calm.matches && !isIdle) this.#animate(wanted, actor, now);
    ease(this.pose, wanted, sudden ? 1 : 1 - Math.exp(-elapsed / 45));
    this.#posedAt = now;

    const { lift, shift, lean, twirl, girth } = this.pose;
    // A figure has bones, so it gives less.
    const stretch = this.pose.stretch ** (isBlob(entity) ? 1 : 0.45);
    const width = twirl / stretch ** 0.7;
    const transform = `translate(${shift} ${-lift}) rotate(${lean}) scale(${width} ${stretch})`;
    set(this.shape.node, { transform });
    this.shape.draw(this.pose, { doing: doingOf(actor, now), ms: calm.matches ? 0 : now });
    const shade = (isBlob(entity) ? 38 : 25) * girth * clamp(1 - lift / 110, 0.4, 1);
    set(this.shadow, { cx: shift, rx: shade, ry: shade * 0.26 });
  }

  /** @param {Actor} actor @param {Actor[]} company @param {View} view @param {number} now */
  #face(actor, company, view, now) {
    if (actor.journey || (actor.asleep && !actor.trip)) {
      this.#facing = actor.journey ? -1 : 0;
      return;
    }
    const { at, isGlance } = gaze(actor, company, now);
    const toward = at ? clamp((view.project(at).x - view.project(actor.at).x) / 12, -1, 1) : 0;
    if (isGlance) this.#facing = 0.6 * toward;
    // A walker would otherwise swing round as it arrives.
    else if (Math.abs(toward) > (actor.trip ? 0.5 : 0)) this.#facing = Math.sign(toward);
  }

  /** @type {(actor: Actor, now: number) => Pose} */
  #poseOf(actor, now) {
    const { entity, journey } = actor;
    const pose = { ...stillPose(entity), turn: this.#facing };
    if (has(entity, "hiding")) Object.assign(pose, { crouch: 1, stretch: 0.85 });
    if (has(entity, "counting")) Object.assign(pose, { cover: 1, eyes: 0 });
    Object.assign(pose, expressionOf(actor, now));
    const doing = doingOf(actor, now);
    if (doing === "sleep") Object.assign(pose, ASLEEP);
    if (doing === "speak") pose.mouth = 0.5;
    const isAboard = journey?.vehicle && journey.riderAt(entity.id, now, calm.matches).boarded === 1;
    if (isAboard) Object.assign(pose, { crouch: 1, lift: 22 });
    return pose;
  }

  /** @type {(pose: Pose, actor: Actor, now: number) => void} Adds what reduced motion leaves out. */
  #animate(pose, actor, now) {
    const { entity, trip, journey } = actor;
    const step = actor.step(now);
    liven(pose, entity, now);
    const bounce = (step?.instruction.params.bounce ?? 100 * param(entity, "bounce", 20)) / 100;
    if (trip && now >= trip.start) {
      const seconds = (trip.end - trip.start) / 1000;
      const share = actor.travelled(now);
      travel(pose, trip.gait, { share, seconds, heading: this.#facing, bounce, limbless: isBlob(entity) });
    }
    if (journey && !(journey.vehicle && journey.riderAt(entity.id, now).boarded === 1)) {
      const seconds = (journey.end - journey.start) / 1000;
      const share = (now - journey.start) / 1000 / seconds;
      travel(pose, "walk", { share, seconds, heading: this.#facing, bounce, limbless: isBlob(entity) });
    }
    if (step && !(expressionOf(actor, now) && step.instruction.name === "emote")) {
      const t = (now - step.start) / (step.end - step.start);
      const held = Math.min(1, t * 5, (1 - t) * 5);
      const beat = Math.sin((now - step.start) / 55);
      MOTIONS.get(step.instruction.name)?.(pose, {
        t,
        held,
        beat,
        toward: this.#facing < 0 ? -1 : 1,
        bounce,
      });
    }
  }
}
