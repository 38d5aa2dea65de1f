// Puts a place on the stage, by the camera or by the viewer's own person, and tells what happens there.

import { Camera } from "./camera.js";
import { byId, set, title } from "./dom.js";
import { Feed } from "./feed.js";
import { calm } from "./sprite.js";
import { Viewfinder } from "./viewfinder.js";

/** @import {Aim} from "./camera.js" */
/** @import {Perform} from "./protocol.js" */
/** @import {Reasons} from "./reasons.js" */
/** @import {Stage} from "./stage.js" */

/** After a cut, the story starts with what led up to it. */
const LEAD_IN_TICKS = 6;
const LEAD_IN_LINES = 4;
// Only performances that are under way are ever sent twice.
const MOST_REMEMBERED = 200;
/** People come and go between events, so the camera also looks by the clock. */
const LOOK_EVERY_MS = 200;
const CUT_MS = 260;

export class Watch {
  /** Where players start, which is shown if there is no reason to show anywhere else. */
  start = "";
  /** Whom the stage keeps to in place of the camera: the player, or the character that a panel is about. */
  own = "";
  /** Whether something covers the stage. */
  isCovered = false;
  camera = new Camera();
  /** Called when the place or the aim has changed. */
  onChange = () => {};

  /** Where the viewer's own person was last seen. */
  #followed = "";
  #lookedAt = 0;
  /** @type {Perform[]} What has just happened off the stage. */
  #elsewhere = [];
  /** @type {Perform[]} The history so far. */
  #past = [];
  /** @type {string[]} */
  #narrated = [];
  /** The place of the story's last line. */
  #told = "";

  /** @param {Stage} stage @param {Reasons} reasons */
  constructor(stage, reasons) {
    this.stage = stage;
    this.reasons = reasons;
    this.cast = stage.cast;
    this.scene = stage.cast.scene;
    this.feed = new Feed(this.scene, (place) => this.visit(place));
    this.viewfinder = new Viewfinder(this.cast, (aim) => this.aim(aim));
  }

  /** Whether the stage shows where the viewer's own person is. */
  get isWithOwn() {
    return this.#followed === this.stage.place;
  }

  /** @param {Aim} aim */
  aim(aim) {
    this.camera.aim = aim;
    this.look();
    this.onChange();
  }

  /** @param {string} place With a person of their own, the viewer only glances there. */
  visit(place) {
    if (!this.#isPlace(place)) return;
    if (this.#followed) this.#show(place);
    else this.aim({ kind: "stay", id: place });
  }

  /** @param {boolean} isReplay Call this after a snapshot. */
  restart(isReplay) {
    if (isReplay) {
      this.#narrated = [];
      this.#told = "";
      this.reasons.clear();
    }
    this.#elsewhere = [];
    this.#past = [];
    this.camera.forget();
    this.feed.clear();
    this.look();
  }

  /** @param {Perform[]} performs What happened before the page was there to see it. */
  recall(performs) {
    for (const perform of performs) this.#note(perform);
    this.#past.push(...performs);
  }

  /** Call this when the history is whole. A story that is still blank opens with what led up to the scene. */
  setScene() {
    this.look();
    const past = this.#past.splice(0).filter((perform) => concerns(perform, this.stage.place));
    if (this.#narrated.length === 0) for (const perform of past.slice(-LEAD_IN_LINES)) this.#narrate(perform);
  }

  /** @param {Perform} perform */
  #note(perform) {
    this.camera.notice(perform);
    this.feed.add(perform);
  }

  /** @param {Perform} perform @param {number} now */
  witness(perform, now) {
    // A page that is behind, or in the background, still makes the same cuts.
    if (Number(perform.tick) > this.camera.tick) this.look(now);
    this.#note(perform);
    if (perform.headline) this.look(now);
    if (this.cast.viewer && perform.character === this.own && this.#followed) this.#show(this.#followed);
    const isHere = !perform.place || concerns(perform, this.stage.place);
    // The view lags behind somebody who is walking out, but their story must not.
    if (isHere || perform.place === this.scene.get(this.followed)?.holder) this.#narrate(perform, now);
    else if (perform.text) this.#elsewhere.push(perform);
  }

  /** Whom the stage goes along with, if anybody. */
  get followed() {
    return this.own || (this.camera.aim.kind === "follow" ? this.camera.aim.id : "");
  }

  /** @param {number} now */
  draw(now) {
    if (performance.now() - this.#lookedAt >= LOOK_EVERY_MS) this.look(now);
    this.feed.draw();
  }

  /** @param {number} [now] Given that, a cut also puts up the caption of what it has come to see. */
  look(now) {
    this.#lookedAt = performance.now();
    const since = this.camera.tick - LEAD_IN_TICKS;
    this.#elsewhere = this.#elsewhere.filter(({ tick }) => Number(tick) >= since);
    const last = this.#followed;
    const place = this.cast.actors.get(this.own)?.place ?? "";
    this.#followed = this.#isPlace(place) ? place : "";
    set(byId("camera"), { "data-taken": String(this.#followed !== "") });
    if (this.#followed) {
      // Only a move takes the view along, so the viewer can still look elsewhere.
      if (place !== last || !this.#isPlace(this.stage.place)) this.#show(place, now);
      return;
    }
    const people = [...this.cast.actors].filter(([, { entity }]) => !entity.facts.includes("hidden"));
    const isPlace = this.#isPlace.bind(this);
    const start = isPlace(this.start) ? this.start : (this.scene.places()[0]?.id ?? "");
    this.#show(this.camera.look(new Map(people), start, isPlace), now);
  }

  /** @param {string} id */
  #isPlace(id) {
    return this.scene.get(id)?.kind === "place";
  }

  /** @param {string} place @param {number} [now] */
  #show(place, now) {
    if (place === this.stage.place) return;
    this.stage.show(place);
    if (!calm.matches) byId("stage").animate({ opacity: [0.2, 1] }, CUT_MS);
    const leadIn = this.#elsewhere.filter((perform) => concerns(perform, place)).slice(-LEAD_IN_LINES);
    for (const perform of leadIn) this.#narrate(perform, perform === leadIn.at(-1) ? now : undefined);
    this.onChange();
  }

  /** @param {Perform} perform @param {number} [now] */
  #narrate(perform, now) {
    if (now !== undefined) this.stage.narrate(perform, now);
    if (!document.hidden && !this.isCovered) this.feed.seen(perform);
    const key = `${perform.id} ${perform.text}`;
    if (!perform.text || this.#narrated.includes(key)) return;
    this.#narrated = [...this.#narrated.slice(-MOST_REMEMBERED), key];
    const isHere = !perform.place || concerns(perform, this.stage.place);
    const place = isHere ? this.stage.place : perform.place;
    const isCut = place !== this.#told && this.scene.places().length > 1;
    this.#told = place;
    this.reasons.add(perform, isCut ? title(this.scene.name(place)) : "");
  }
}

/** @type {(perform: Perform, place: string) => boolean} It happens there, or leads there. */
const concerns = (perform, place) => perform.place === place || perform.args.includes(place);
