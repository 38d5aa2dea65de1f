// The people on the map, who walk from place to place, and the names of the places.

import { colourOf, portrait } from "./body.js";
import { set, title } from "./dom.js";
import { INK } from "./mapart.js";
import { WIDE } from "./mapview.js";
import { clamp, mix, most, overlap } from "./maths.js";
import { isPerson } from "./scene.js";

/** @import {Pen, Site} from "./mapart.js" */
/** @import {Cell} from "./maplayout.js" */
/** @import {MapView} from "./mapview.js" */
/** @import {Box} from "./maths.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

/** @typedef {{person: Entity, from: Cell, to: Cell, at: Cell, start: number, ms: number, radius: number}} Walker */

const MS_PER_SQUARE = 1400;
/** A smaller token than this, in pixels, is a plain dot. */
const FACE_PX = 7;
const MOST_FACES = 300;
const MOST_NAMES = 70;
const FONT = 'ui-rounded, "Segoe UI", Roboto, "Liberation Sans", sans-serif';

export class Folk {
  /** @type {Map<string, Walker>} */
  #walkers = new Map();
  /** @type {Map<string, HTMLCanvasElement>} */
  #faces = new Map();
  /** Whether a face has been painted since the last drawing. */
  #hasNews = false;
  #restAt = 0;

  /** After this, everybody is put straight where they belong. */
  forget() {
    this.#walkers.clear();
  }

  /** @param {Map<string, Site>} sites @param {Scene} scene @param {number} now Sends each to their place. */
  refresh(sites, scene, now) {
    const walkers = new Map();
    for (const { place, cell } of sites.values()) {
      const people = scene.visibleIn(place).filter(isPerson);
      const columns = Math.min(people.length, Math.max(4, Math.ceil(Math.sqrt(people.length * 2.2))));
      const rows = Math.ceil(people.length / columns);
      const gap = Math.min(0.25, 0.92 / columns);
      for (const [i, person] of people.entries()) {
        const row = Math.floor(i / columns);
        const across = (i % columns) - (Math.min(columns, people.length - row * columns) - 1) / 2;
        const to = { x: cell.x + (across * gap) / WIDE, y: cell.y + 0.28 - (rows - row - 0.5) * gap * 0.9 };
        const old = this.#walkers.get(person.id);
        const from = old?.at ?? to;
        const ms = clamp(Math.hypot(to.x - from.x, to.y - from.y), 0.3, 3) * MS_PER_SQUARE;
        const isOnCourse = old && old.to.x === to.x && old.to.y === to.y;
        const walk = isOnCourse ? old : { from, to, at: from, start: old ? now : -Infinity, ms };
        walkers.set(person.id, { ...walk, person, radius: gap * 0.5 });
        this.#restAt = Math.max(this.#restAt, walk.start + walk.ms);
      }
    }
    this.#walkers = walkers;
  }

  /** @param {number} now @param {boolean} still Moves them on, and says whether they need drawing again. */
  advance(now, still) {
    const hasChanged = this.#restAt > 0 || this.#hasNews;
    this.#hasNews = false;
    if (!hasChanged) return false;
    if (now >= this.#restAt || still) this.#restAt = 0;
    for (const walker of this.#walkers.values()) {
      const { from, to, start, ms } = walker;
      const share = still ? 1 : clamp((now - start) / ms, 0, 1);
      walker.at = { x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) };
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
    /** @type {Map<string, Path2D>} The dots, by colour, since a thousand separate fills are slow. */
    const dots = new Map();
    for (const { person, at, radius } of this.#walkers.values()) {
      if (!view.shows(at)) continue;
      const { x, y } = view.project(at);
      const size = Math.max(person.id === followed ? FACE_PX + 2 : 2, radius * view.shot.size);
      const colour = colourOf(person);
      if (size < FACE_PX) {
        const path = dots.get(colour) ?? new Path2D();
        dots.set(colour, path);
        path.moveTo(x + size, y);
        path.arc(x, y, size, 0, 2 * Math.PI);
        continue;
      }
      pen.drawImage(this.#face(person), x - size, y - size, 2 * size, 2 * size);
      pen.beginPath();
      pen.arc(x, y, size, 0, 2 * Math.PI);
      pen.lineWidth = clamp(size / 8, 1.2, 3) * (person.id === followed ? 2 : 1);
      pen.strokeStyle = person.id === followed ? "#5b3fa8" : colour;
      pen.stroke();
    }
    pen.strokeStyle = INK;
    pen.lineWidth = 0.7;
    for (const [colour, path] of dots) {
      pen.fillStyle = colour;
      pen.fill(path);
      pen.stroke(path);
    }
  }

  /** @param {Entity} person Their portrait from the stage, on a disc. The disc is bare until that has loaded. */
  #face(person) {
    const key = `${person.id} ${person.colour} ${person.bearing?.shape}`;
    const known = this.#faces.get(key);
    if (known) return known;
    const face = Object.assign(document.createElement("canvas"), { width: 96, height: 96 });
    const pen = /** @type {Pen} */ (face.getContext("2d"));
    pen.arc(48, 48, 48, 0, 2 * Math.PI);
    pen.clip();
    pen.fillStyle = "#fffdf8";
    pen.fill();
    const image = new Image();
    image.onload = () => {
      pen.drawImage(image, 0, 0, 96, 96);
      this.#hasNews = true;
    };
    const drawing = new XMLSerializer().serializeToString(set(portrait(person), { width: 96, height: 96 }));
    image.src = `data:image/svg+xml,${encodeURIComponent(drawing)}`;
    if (this.#faces.size >= MOST_FACES) this.#faces.delete(this.#faces.keys().next().value ?? "");
    this.#faces.set(key, face);
    return face;
  }
}

/**
 * Names as many places as fit without touching, the one on the stage first and then the best connected.
 * @type {(pen: Pen, view: MapView, sites: Map<string, Site>, current: string) => void}
 */
export function paintNames(pen, view, sites, current) {
  const { size } = view.shot;
  const height = clamp(size * 0.11, 10.5, 15);
  const widest = Math.max(size * WIDE - 6, size < 34 ? 130 : 84);
  /** @param {Site} site */
  const rank = ({ place }) => (place.id === current ? 1e9 : Object.keys(place.exits).length);
  const shown = [...sites.values()].filter(({ cell }) => view.shows(cell)).sort((a, b) => rank(b) - rank(a));
  // From far off, names are kept well apart, or they would hide the map.
  const margin = size < 34 ? 34 : 0;
  /** @type {Box[]} */
  const taken = [];
  pen.font = `700 ${height}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineWidth = 1;
  for (const { place, cell } of shown.slice(0, 4 * MOST_NAMES)) {
    const { x, y } = view.project({ x: cell.x, y: cell.y + 0.3 });
    const name = shortened(pen, title(place.name), widest - 10);
    const half = pen.measureText(name).width / 2 + 5;
    const box = { left: x - half, right: x + half, top: y, bottom: y + height + 4 };
    if (taken.length >= MOST_NAMES || taken.some((other) => overlap(other, box))) continue;
    taken.push({
      left: box.left - margin,
      right: box.right + margin,
      top: y - margin,
      bottom: box.bottom + margin,
    });
    pen.beginPath();
    pen.roundRect(box.left, y, 2 * half, height + 4, height);
    pen.fillStyle = place.id === current ? "#5b3fa8" : "#fffdf8";
    pen.strokeStyle = "#33243a50";
    pen.fill();
    pen.stroke();
    pen.fillStyle = place.id === current ? "#ffffff" : INK;
    pen.fillText(name, x, y + height / 2 + 2.5);
  }
}

/** @type {(pen: Pen, text: string, width: number) => string} */
function shortened(pen, text, width) {
  const [letters, full] = [[...text], pen.measureText(text).width];
  if (full <= width) return text;
  const kept = letters.slice(0, Math.floor((letters.length * width) / full) - 1);
  return `${kept.join("").trimEnd()}…`;
}
