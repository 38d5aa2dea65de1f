// Paints what stands still on the map: the country, the roads, the places and their doors.

import { colourOf } from "./body.js";
import { emojiOf } from "./emblems.js";
import { headingOf, squareOf } from "./maplayout.js";
import { blend, clamp, hash, mix, pick } from "./maths.js";
import { has } from "./scene.js";
import { isOutdoors } from "./settings.js";

/** @import {Cell} from "./maplayout.js" */
/** @import {MapView} from "./mapview.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{place: Entity, cell: Cell}} Site */

export const INK = "#33243a";
export const PAPER = "#fffdf8";
export const ACCENT = "#5b3fa8";
export const FONT = 'ui-rounded, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
export const EMOJI = '"Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", sans-serif';
const ROOFS = ["#c8604f", "#b9774a", "#7f7fa8", "#c9a04e", "#6f9490", "#a8607a"];
const WALLS = ["#f0dcb4", "#ecd0b8", "#e6dcc8"];
const GRASSES = ["#9bd07a", "#a5d27c", "#93cd85"];
/** A place with more ways out than this shows only its short roads, or they would pave the whole map. */
const MOST_ROADS = 40;
const SHORT_ROAD = 2;
/** Below this height of a square, in pixels, detail would only be noise. */
const DETAIL_PX = 34;

// A place is drawn in hundredths of its square's height, round the square's centre.
const HOUSE = new Path2D("M-46-16H46V27q0 3-3 3H-43q-3 0-3-3Z");
const ROOF = new Path2D("M-53-14L-40-37H40L53-14Z");
const TILES = new Path2D("M-48-22H48M-44-30H44");
const CHIMNEY = new Path2D("M22-44h9v12h-9Z");
const WINDOWS = new Path2D("M-37-9h13v12h-13ZM24-9h13v12h-13ZM-30.5-9v12M30.5-9v12");
const CLEARING = new Path2D("M-54 0C-56-26-30-37 0-35S56-28 55-2S34 34 0 33S-52 26-54 0Z");
const CROWN = new Path2D("M-7-4a6 6 0 0 1-2-11a9 9 0 0 1 18 0a6 6 0 0 1-2 11Z");
const FIR = new Path2D("M0-27L7-15H4L10-4H-10L-4-15H-7Z");
const TUFT = new Path2D("M-3 0l-2-4M0 0v-5M3 0l2-4");
const DOORWAY = new Path2D("M-6 8V-3a6 6 0 0 1 12 0V8Z");
const AJAR = new Path2D("M-6 8V-5l-5 3V11Z");
const PADLOCK = new Path2D("M-3.5 0h7v6h-7ZM-2 0v-2a2 2 0 0 1 4 0v2");

/** @type {(pen: Pen, view: MapView, sites: Map<string, Site>, scene: Scene, isNight: boolean) => void} */
export function paintGround(pen, view, sites, scene, isNight) {
  const shown = [...sites.values()].filter(({ cell }) => view.shows(cell));
  const isDetailed = view.shot.size >= DETAIL_PX;
  pen.lineJoin = pen.lineCap = "round";
  pen.fillStyle = "#cfe3a6";
  pen.fillRect(0, 0, view.width, view.height);
  country(pen, view, new Set(shown.map(({ cell }) => squareOf(cell.x, cell.y))));
  roads(pen, view, sites);
  for (const { place, cell } of shown) {
    at(pen, view, cell, () => {
      (isOutdoors(place) ? clearing : house)(pen, place, isDetailed);
      if (isDetailed) landmarks(pen, place, scene);
    });
  }
  if (isDetailed) for (const site of shown) thresholds(pen, view, site, sites, scene);
  // From far off the places are faint, so that the people stand out.
  pen.fillStyle = "#e4efcb66";
  if (view.shot.size < DETAIL_PX * 0.7) pen.fillRect(0, 0, view.width, view.height);
  if (!isNight) return;
  pen.fillStyle = "#141a4d80";
  pen.fillRect(0, 0, view.width, view.height);
  for (const { place, cell } of shown)
    if (!isOutdoors(place) && !has(place, "dark")) at(pen, view, cell, () => shape(pen, WINDOWS, "#ffdf8a"));
}

/** @type {(pen: Pen, view: MapView, cell: Cell, draw: () => void) => void} */
function at(pen, view, cell, draw) {
  const { x, y } = view.project(cell);
  pen.save();
  pen.translate(x, y);
  pen.scale(view.shot.size / 100, view.shot.size / 100);
  pen.lineWidth = clamp(130 / view.shot.size, 0.8, 3);
  draw();
  pen.restore();
}

/** @type {(pen: Pen, path: Path2D, colour: string, isEdged?: boolean) => void} */
function shape(pen, path, colour, isEdged = true) {
  pen.fillStyle = colour;
  pen.fill(path);
  if (!isEdged) return;
  pen.strokeStyle = blend(colour, INK, 0.5);
  pen.stroke(path);
}

/** @type {(pen: Pen, view: MapView, built: Set<number>) => void} Woods and meadows, where no place is. */
function country(pen, view, built) {
  const { size } = view.shot;
  if (size < DETAIL_PX / 2) return;
  const [from, to] = [view.unproject(0, 0), view.unproject(view.width, view.height)];
  for (let y = Math.floor(from.y); y <= to.y + 1; y++) {
    for (let x = Math.floor(from.x); x <= to.x + 1; x++) {
      const isWood = !built.has(squareOf(x, y)) && hash(`${x} wood ${y}`) < 0.6;
      for (let i = 0; i < (size < DETAIL_PX ? Number(isWood) : 4); i++) {
        const cell = { x: x + 0.8 * hash(`${i} ${x} ${y}`) - 0.4, y: y + i * 0.2 - 0.25 };
        const kind = hash(`${y} ${i} ${x}`);
        at(pen, view, cell, () => {
          pen.strokeStyle = "#a4c47c";
          if (!isWood || kind > 0.8) return pen.stroke(TUFT);
          pen.fillStyle = "#8a6a48";
          pen.fillRect(-1.5, -5, 3, 7);
          shape(pen, kind < 0.25 ? FIR : CROWN, kind < 0.25 ? "#6fa878" : "#8fc270", size >= DETAIL_PX);
        });
      }
    }
  }
}

/** @type {(site: Site, way: string, sites: Map<string, Site>) => Cell} An unexplored way stops short. */
function endOf({ place, cell }, way, sites) {
  const angle = hash(way) * 2 * Math.PI;
  const heading = headingOf(way) ?? { x: Math.cos(angle), y: Math.sin(angle) };
  const reach = 0.56 / Math.max(Math.abs(heading.x), Math.abs(heading.y));
  return (
    sites.get(place.exits[way])?.cell ?? { x: cell.x + heading.x * reach, y: cell.y + heading.y * reach }
  );
}

/** @type {(pen: Pen, view: MapView, sites: Map<string, Site>) => void} */
function roads(pen, view, sites) {
  const path = new Path2D();
  const all = [...sites.values()];
  const hubs = new Set(
    all.flatMap(({ place }) => (Object.keys(place.exits).length > MOST_ROADS ? place.id : [])),
  );
  for (const site of all) {
    for (const [way, beyond] of Object.entries(site.place.exits)) {
      const end = endOf(site, way, sites);
      const isLong = Math.hypot(end.x - site.cell.x, end.y - site.cell.y) > SHORT_ROAD;
      if (isLong ? hubs.has(site.place.id) || hubs.has(beyond) : !view.shows(site.cell) && !view.shows(end))
        continue;
      const [from, to] = [view.project(site.cell), view.project(end)];
      path.moveTo(from.x, from.y);
      path.lineTo(to.x, to.y);
    }
  }
  const width = Math.max(1.5, view.shot.size * 0.11);
  pen.lineWidth = width + Math.min(3, width / 2);
  pen.strokeStyle = "#c2a676";
  pen.stroke(path);
  pen.lineWidth = width;
  pen.strokeStyle = "#f3e3bb";
  pen.stroke(path);
}

/** @type {(pen: Pen, place: Entity, isDetailed: boolean) => void} */
function clearing(pen, place, isDetailed) {
  shape(pen, CLEARING, colourOf(place, GRASSES), isDetailed);
}

/** @type {(pen: Pen, place: Entity, isDetailed: boolean) => void} Its front is cut away, to show who is in. */
function house(pen, place, isDetailed) {
  const [wall, roof] = [colourOf(place, WALLS), pick(ROOFS, place.id)];
  shape(pen, HOUSE, blend(wall, "#ffffff", 0.45), isDetailed);
  if (isDetailed) {
    pen.fillStyle = blend(wall, "#a8744a", 0.3);
    pen.fillRect(-45.3, 9, 90.6, 20.3);
    shape(pen, WINDOWS, "#cfeaf5");
    shape(pen, CHIMNEY, "#b98a72");
  }
  shape(pen, ROOF, roof, isDetailed);
  pen.strokeStyle = blend(roof, INK, 0.18);
  if (isDetailed) pen.stroke(TILES);
}

/** @type {(pen: Pen, place: Entity, scene: Scene) => void} A few of the things that never move. */
function landmarks(pen, place, scene) {
  const fixed = scene
    .visibleIn(place)
    .filter(
      ({ kind, classes }) => kind === "spot" || classes.includes("fixture") || classes.includes("scenery"),
    )
    .filter(({ classes }) => !classes.includes("door"));
  const isOpen = isOutdoors(place);
  const emojis = [...new Set([place.icon, ...fixed.map(emojiOf)])].filter(Boolean).slice(0, isOpen ? 4 : 2);
  pen.font = `${isOpen ? 17 : 14}px ${EMOJI}`;
  pen.textAlign = "center";
  pen.fillStyle = INK;
  for (const [i, emoji] of emojis.entries()) {
    const x = (i - (emojis.length - 1) / 2) * (isOpen ? 23 : 19);
    pen.fillText(emoji ?? "", x, isOpen ? -17 + Math.abs(x) / 6 : 4);
  }
}

/** @type {(pen: Pen, view: MapView, site: Site, sites: Map<string, Site>, scene: Scene) => void} */
function thresholds(pen, view, site, sites, scene) {
  const { place, cell } = site;
  for (const way of Object.keys(place.exits)) {
    const end = endOf(site, way, sites);
    const door = scene.get(place.doors?.[way] ?? "");
    const isKnown = sites.has(place.exits[way]);
    const share = isKnown ? 0.5 : 1;
    // Off centre on a road that runs south, so that the name of the place does not hide it.
    const drop = Math.abs(end.x - cell.x) * view.wide < Math.abs(end.y - cell.y) && isKnown ? 0.04 : 0;
    at(pen, view, { x: mix(cell.x, end.x, share), y: mix(cell.y, end.y, share) + drop }, () => {
      if (door) {
        shape(pen, DOORWAY, has(door, "open") ? "#fff4d1" : "#a8744a");
        if (has(door, "open")) shape(pen, AJAR, "#a8744a");
        else if (has(door, "locked")) shape(pen, PADLOCK, "#f2d23c");
      } else if (!isKnown) {
        pen.font = "700 13px sans-serif";
        pen.textAlign = "center";
        pen.fillStyle = INK;
        pen.fillText("?", 0, 4.5);
      }
    });
  }
}
