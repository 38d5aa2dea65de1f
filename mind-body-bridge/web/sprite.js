// Shows one actor on the stage, frame by frame.

import { distance } from "./actor.js";
import { colourOf, isBlob, makeShape } from "./body.js";
import { html, set, svg, sync } from "./dom.js";
import { emblem } from "./emblems.js";
import { clamp } from "./maths.js";
import { EXPRESSIONS, MOTIONS, travel } from "./motions.js";
import { ease, liven, param, stillPose } from "./pose.js";
import { has } from "./scene.js";

/** @import {Actor} from "./actor.js" */
/** @import {Point} from "./layout.js" */
/** @import {Pose} from "./pose.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {View} from "./view.js" */

export const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {Entity} entity A sprite is made afresh when this changes. */
export const costume = (entity) => `${isBlob(entity)} ${colourOf(entity)} ${entity.name}`;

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
  #drawnAt;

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

  /** @param {Actor} actor @param {Actor[]} company @param {View} view @param {number} now */
  draw(actor, company, view, now) {
    const { entity, trip } = actor;
    const share = actor.travelled(now);
    // With reduced motion, a trip is a cut to its end.
    const ride = actor.journey?.riderAt(entity.id, now, calm.matches);
    const at = ride?.at ?? (calm.matches && trip ? (trip.to ?? actor.home() ?? actor.at) : actor.at);
    const { x, y, size: room } = view.project(at);
    const size = room * Math.max(0.4, param(entity, "size", 100));

    this.#face(actor, company, view, now);
    const sudden = calm.matches || this.#drawnAt === undefined;
    const elapsed = now - (this.#drawnAt ?? now);
    ease(this.pose, this.#poseOf(actor, now), sudden ? 1 : 1 - Math.exp(-elapsed / 45));
    this.#drawnAt = now;

    const { lift, shift, lean, twirl, girth } = this.pose;
    // A figure has bones, so it gives less.
    const stretch = this.pose.stretch ** (isBlob(entity) ? 1 : 0.45);
    const width = twirl / stretch ** 0.7;
    const transform = `translate(${shift} ${-lift}) rotate(${lean}) scale(${width} ${stretch})`;
    set(this.shape.node, { transform });
    this.shape.draw(this.pose);
    const shade = (isBlob(entity) ? 38 : 25) * girth * clamp(1 - lift / 110, 0.4, 1);
    set(this.shadow, { cx: shift, rx: shade, ry: shade * 0.26 });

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
    const moving = String(!!(trip ?? ride));
    set(this.node, { "data-x": at.x, "data-y": at.y, "data-side": at.side, "data-moving": moving });
    this.anchor = { x, top: y - (size * this.shape.height) / 100, foot: y };

    const sign = signOf(actor, now);
    if (this.sign.textContent !== sign) this.sign.textContent = sign;
    sync(this.carried, actor.scene.visibleIn(entity).slice(0, 3), (thing) => thing.id, emblem);
  }

  /**
   * It looks where it is going, or at its target, or else at whoever is nearest.
   * @param {Actor} actor @param {Actor[]} company @param {View} view @param {number} now
   */
  #face(actor, company, view, now) {
    /** @param {Point} point */
    const toward = (point) => clamp((view.project(point).x - view.project(actor.at).x) / 12, -1, 1);
    if (actor.journey) {
      this.#facing = -1;
      return;
    }
    const target = actor.steps.find((step) => step.instruction.target && now < step.end + 3000);
    const goal = actor.trip
      ? (actor.trip.to ?? actor.home())
      : target && actor.locate(target.instruction.target);
    if (goal) {
      if (Math.abs(toward(goal)) > 0.5) this.#facing = Math.sign(toward(goal));
      return;
    }
    const [nearest] = company
      .filter((other) => other !== actor && !has(other.entity, "hiding"))
      .sort((a, b) => distance(a.at, actor.at) - distance(b.at, actor.at));
    this.#facing = nearest ? 0.6 * toward(nearest.at) : 0;
  }

  /** @type {(actor: Actor, now: number) => Pose} */
  #poseOf(actor, now) {
    const { entity, trip } = actor;
    const pose = { ...stillPose(entity), turn: this.#facing };
    const step = actor.step(now);
    if (has(entity, "hiding")) Object.assign(pose, { crouch: 1, stretch: 0.85 });
    if (has(entity, "counting")) Object.assign(pose, { cover: 1, eyes: 0 });
    if (actor.asleep) Object.assign(pose, { crouch: 1, eyes: 0, tilt: 20, nod: 5, stretch: 0.86, happy: 0 });
    const { expression, journey } = actor;
    const look = expression && now < expression.until ? EXPRESSIONS.get(expression.feeling) : undefined;
    Object.assign(pose, look);
    const isAboard = journey?.vehicle && journey.riderAt(entity.id, now, calm.matches).boarded === 1;
    if (isAboard) Object.assign(pose, { crouch: 1, lift: 22 });
    if (calm.matches) return pose;

    liven(pose, entity, now);
    const bounce = (step?.instruction.params.bounce ?? 100 * param(entity, "bounce", 20)) / 100;
    if (trip && now >= trip.start) {
      const seconds = (trip.end - trip.start) / 1000;
      const share = actor.travelled(now);
      travel(pose, trip.gait, { share, seconds, heading: this.#facing, bounce, limbless: isBlob(entity) });
    }
    if (journey && !isAboard) {
      const seconds = (journey.end - journey.start) / 1000;
      const share = (now - journey.start) / 1000 / seconds;
      travel(pose, "walk", { share, seconds, heading: this.#facing, bounce, limbless: isBlob(entity) });
    }
    if (step && !(look && step.instruction.name === "emote")) {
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
    return pose;
  }
}
