// The people on the map, who walk from place to place, talk, sleep and make news.

import { colourOf, portrait } from "./body.js";
import { title } from "./dom.js";
import { ACCENT, FONT, INK, PAPER } from "./mapart.js";
import { shortened } from "./mapnames.js";
import { clamp, mix, most } from "./maths.js";
import { sheetOf } from "./picture.js";
import { has, isPerson } from "./scene.js";
import { Stamps } from "./stamps.js";

/** @import {Pen, Site} from "./mapart.js" */
/** @import {Cell} from "./maplayout.js" */
/** @import {MapView} from "./mapview.js" */
/** @import {Entity, Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

/** @typedef {{person: Entity, from: Cell, to: Cell, at: Cell, start: number, ms: number}} Walk */
/** @typedef {Walk & {radius: number, gap: number}} Walker Its size, and the room for its name, are in squares. */

const MS_PER_SQUARE = 2000;
const STEP_MS = 280;
/** By a token's radius in pixels: the least dot, and where it gains a face and a name. */
const DOT_PX = 2.6;
const FACE_PX = 6.5;
const NAME_PX = 19;
const STAMP_PX = 112;
const NEWS_MS = 6000;
const RIPPLE_MS = 1500;
const NEWS_COLOUR = "#d8323c";
// These are drawn in tenths of a token's radius, round its centre.
const BUBBLE = new Path2D("M4-17h9a4 4 0 0 1 0 8H8L4-6V-9a4 4 0 0 1 0-8Z");
const ELLIPSIS = new Path2D("M5-13h.1M8.5-13h.1M12-13h.1");
const SNORE = new Path2D("M5-12h4l-4 4h4M11-17h3l-3 3h3");

export class Folk {
  /** @type {Map<string, Walker>} */
  #walkers = new Map();
  #faces = new Stamps(() => {
    this.#now = Number.NaN;
  });
  /** @type {Map<string, number>} Until when each person is speaking. */
  #speaking = new Map();
  /** @type {Map<string, number>} Until when each person is in the news. */
  #newsworthy = new Map();
  /** When the last thing that moves comes to rest. */
  #restAt = 0;
  /** The time that was last drawn. It is unset when there is something new to draw. */
  #now = Number.NaN;
  #isStill = false;

  /** After this, everybody is put straight where they belong. */
  forget() {
    for (const each of [this.#walkers, this.#speaking, this.#newsworthy]) each.clear();
  }

  /** @param {Perform} perform @param {number} now */
  witness({ character, instructions, headline, durationMs }, now) {
    if (instructions.some(({ name }) => name === "speak")) this.#speaking.set(character, now + durationMs);
    if (headline) this.#newsworthy.set(character, now + NEWS_MS);
    for (const marks of [this.#speaking, this.#newsworthy])
      this.#restAt = Math.max(this.#restAt, marks.get(character) ?? 0);
  }

  /**
   * Sends each to their place.
   * @param {Map<string, Site>} sites @param {Scene} scene @param {MapView} view @param {number} now
   */
  refresh(sites, scene, view, now) {
    const walkers = new Map();
    for (const { place, cell } of sites.values()) {
      const people = scene.visibleIn(place).filter(isPerson);
      const columns = Math.min(people.length, Math.max(4, Math.ceil(Math.sqrt(people.length * 2.2))));
      const rows = Math.ceil(people.length / columns);
      const gap = Math.min(0.56, 1.2 / columns);
      const radius = Math.min(0.135, gap * 0.48);
      for (const [i, person] of people.entries()) {
        const row = Math.floor(i / columns);
        const across = (i % columns) - (Math.min(columns, people.length - row * columns) - 1) / 2;
        const to = {
          x: cell.x + (across * gap) / view.wide,
          y: cell.y + 0.29 - (rows - row - 0.5) * radius * 1.9,
        };
        const old = this.#walkers.get(person.id);
        const from = old?.at ?? to;
        const ms = clamp(Math.hypot(to.x - from.x, to.y - from.y), 0.3, 2) * MS_PER_SQUARE;
        const isOnCourse = old && old.to.x === to.x && old.to.y === to.y;
        const walk = isOnCourse ? old : { from, to, at: from, start: old ? now : -Infinity, ms };
        walkers.set(person.id, { ...walk, person, radius, gap });
        this.#restAt = Math.max(this.#restAt, walk.start + walk.ms);
      }
    }
    this.#walkers = walkers;
    this.#now = Number.NaN;
  }

  /** @param {number} now @param {boolean} still Moves them on, and says whether they need drawing again. */
  advance(now, still) {
    if (now === this.#now || this.#now > this.#restAt) return false;
    this.#now = now;
    this.#isStill = still;
    for (const walker of this.#walkers.values()) {
      const { from, to, start, ms } = walker;
      const share = still ? 1 : clamp((now - start) / ms, 0, 1);
      const hop = share < 1 ? 0.025 * Math.abs(Math.sin(((now - start) / STEP_MS) * Math.PI)) : 0;
      walker.at = { x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) - hop };
    }
    return true;
  }

  /** @param {MapView} view @param {number} x @param {number} y Whose face is there, if anybody's. */
  under(view, x, y) {
    const hit = most(this.#walkers.values(), ({ at, radius }) => {
      const [centre, size] = [view.project(at), radius * view.shot.size];
      const distance = Math.hypot(centre.x - x, centre.y - y);
      return size >= 2 * FACE_PX && distance < size ? -distance : -Infinity;
    });
    return hit?.person.id;
  }

  /** @param {Pen} pen @param {MapView} view @param {string} followed */
  draw(pen, view, followed) {
    const tokens = [...this.#walkers.values()]
      .filter(({ at }) => view.shows(at))
      .map(({ person, at, radius, gap }) => {
        const least = person.id === followed ? FACE_PX + 3 : DOT_PX;
        return {
          person,
          ...view.project(at),
          size: Math.max(least, radius * view.shot.size),
          gap: gap * view.shot.size,
        };
      });
    const { dots = [], faces = [] } = Object.groupBy(tokens, ({ size }) =>
      size < FACE_PX ? "dots" : "faces",
    );
    // A thousand separate fills would be slow.
    for (const [colour, alike] of Map.groupBy(dots, ({ person }) => colourOf(person))) {
      const path = new Path2D();
      for (const { x, y, size } of alike) path.roundRect(x - size, y - size, 2 * size, 2 * size, size);
      Object.assign(pen, { fillStyle: colour, strokeStyle: INK, lineWidth: 0.9 }).fill(path);
      pen.stroke(path);
    }
    for (const { person, x, y, size } of faces) {
      pen.drawImage(this.#face(person), x - size, y - size, 2 * size, 2 * size);
      if (person.id === followed) ring(pen, x, y, size + 1, ACCENT, 3.5);
    }
    for (const { person, x, y, size } of tokens) {
      const left = (this.#newsworthy.get(person.id) ?? 0) - this.#now;
      const spread = this.#isStill ? 0.2 : 1 - (left % RIPPLE_MS) / RIPPLE_MS;
      if (left > 0) ring(pen, x, y, size + spread * (12 + size / 2), NEWS_COLOUR, 4 * (1 - spread));
    }
    for (const token of faces) this.#mark(pen, token);
  }

  /** @param {Pen} pen @param {{person: Entity, x: number, y: number, size: number, gap: number}} token */
  #mark(pen, { person, x, y, size, gap }) {
    pen.save();
    pen.translate(x, y);
    Object.assign(pen, { lineJoin: "round", lineCap: "round", textAlign: "center" });
    if (size >= NAME_PX) {
      Object.assign(pen, { font: `700 11px ${FONT}`, strokeStyle: PAPER, fillStyle: INK, lineWidth: 3.5 });
      const name = shortened(pen, title(person.name), gap - 3);
      pen.strokeText(name, 0, size);
      pen.fillText(name, 0, size);
    }
    pen.scale(size / 10, size / 10);
    Object.assign(pen, { strokeStyle: INK, fillStyle: PAPER, lineWidth: 0.8 });
    if ((this.#speaking.get(person.id) ?? 0) > this.#now) {
      pen.fill(BUBBLE);
      pen.stroke(BUBBLE);
      Object.assign(pen, { lineWidth: 1.9 }).stroke(ELLIPSIS);
    } else if (has(person, "asleep")) {
      Object.assign(pen, { strokeStyle: PAPER, lineWidth: 3 }).stroke(SNORE);
      Object.assign(pen, { strokeStyle: ACCENT, lineWidth: 1.2 }).stroke(SNORE);
    }
    pen.restore();
  }

  /** @param {Entity} person Their portrait from the stage, on a disc. */
  #face(person) {
    // An SVG image may not fetch a picture of its own, so a pack's is loaded directly.
    const sheet = sheetOf(person);
    const key = `${person.id} ${person.colour} ${person.bearing?.shape} ${sheet?.address}`;
    const source = () => sheet?.address ?? portrait(person);
    return this.#faces.get(key, STAMP_PX, STAMP_PX, source, (pen, image) => {
      const half = STAMP_PX / 2;
      pen.arc(half, half, half, 0, 2 * Math.PI);
      pen.clip();
      Object.assign(pen, { fillStyle: PAPER }).fill();
      const [width, height] = [image.width / (sheet?.columns ?? 1), image.height / (sheet?.rows ?? 1)];
      const side = Math.min(width, height);
      pen.drawImage(image, (width - side) / 2, 0, side, side, 0, 0, STAMP_PX, STAMP_PX);
      ring(pen, half, half, half - 3, colourOf(person), 8);
    });
  }
}

/** @type {(pen: Pen, x: number, y: number, radius: number, colour: string, width: number) => void} */
function ring(pen, x, y, radius, colour, width) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}
