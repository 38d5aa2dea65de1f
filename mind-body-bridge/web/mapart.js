// Paints what stands still on the map: the country, the roads, the places and their doors.

import { colourOf } from "./body.js";
import { drawPiece, exitFor, hueOf, pieceFor, pieceOf, piecesIn } from "./furniture.js";
import { DAYLIGHT, NIGHT } from "./light.js";
import { headingOf, squareOf } from "./maplayout.js";
import { blend, clamp, hash, mix, pick } from "./maths.js";
import { has } from "./scene.js";
import { settingOf } from "./settings.js";

/** @import {Piece} from "./furniture.js" */
/** @import {Light} from "./light.js" */
/** @import {Cell} from "./maplayout.js" */
/** @import {MapView} from "./mapview.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Stamps} from "./stamps.js" */

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{place: Entity, cell: Cell}} Site */
/** @typedef {{piece: Piece, colour?: string, x: number, y: number, height: number}} Landmark */

export const INK = "#33243a";
export const PAPER = "#fffdf8";
export const ACCENT = "#5b3fa8";
export const FONT = 'ui-rounded, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
const COUNTRY = "#cfe3a6";
const PARCHMENT = "#efe2c4";
const FORECOURT = "#ecdfba";
const WALLS = ["#fffaf0", "#f6dcb0", "#f3cfc4", "#d9e4ea"];
const WOODS = ["tree", "tree", "spruce", "hedge", "apple_tree"];
/** A place with more ways out than this shows only its short roads, or they would pave the whole map. */
const MOST_ROADS = 40;
const SHORT_ROAD = 2;
/** Below this height of a square, in pixels, detail would only be noise. */
const DETAIL_PX = 34;
const LEAST_STAMP_PX = 16;

// A place is drawn in hundredths of its square's height, round the square's centre.
const PLOT = new Path2D("M-62 6C-64-16-34-24 0-23S64-18 63 5S38 36 0 35S-60 30-62 6Z");
const FLOOR = new Path2D("M-60-34H60V34H-60Z");
const WALL = new Path2D("M-60-42H60V-8H-60Z");
const TUFT = new Path2D("M-3 0l-2-4M0 0v-5M3 0l2-4");
const DOORWAY = new Path2D("M-6 8V-3a6 6 0 0 1 12 0V8Z");
const AJAR = new Path2D("M-6 8V-5l-5 3V11Z");
const PADLOCK = new Path2D("M-3.5 0h7v6h-7ZM-2 0v-2a2 2 0 0 1 4 0v2");
/** Where a place's landmarks stand, the largest first. */
const STANDS = [
  { x: 0, y: -4, height: 44 },
  { x: -39, y: 3, height: 32 },
  { x: 39, y: 3, height: 32 },
];

/** @type {(pen: Pen, view: MapView, sites: Map<string, Site>, scene: Scene, light: Light, stamps: Stamps) => void} */
export function paintGround(pen, view, sites, scene, light, stamps) {
  const shown = [...sites.values()].filter(({ cell }) => view.shows(cell));
  const { size } = view.shot;
  /** @type {(colour: string, opacity: number) => void} */
  const wash = (colour, opacity) => {
    Object.assign(pen, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, view.width, view.height);
    pen.globalAlpha = 1;
  };
  /** @param {Landmark} landmark */
  const stand = ({ piece, colour, x, y, height }) => {
    // A stamp is made again each time that its size on the screen doubles.
    const wanted = Math.max(LEAST_STAMP_PX, (height * size * devicePixelRatio) / 100);
    const [pixels, ratio] = [2 ** Math.ceil(Math.log2(wanted)), piece.width / piece.height];
    const drawing = () => drawPiece(piece, { colour, light: light.isDark ? NIGHT : DAYLIGHT });
    const key = `${piece.name} ${colour} ${light.isDark}`;
    const stamp = stamps.get(key, Math.ceil(pixels * ratio), pixels, drawing);
    pen.drawImage(stamp, x - (height * ratio) / 2, y - height, height * ratio, height);
  };

  pen.lineJoin = pen.lineCap = "round";
  const isCountry = [...sites.values()].some(({ place }) => !isInner(place, sites));
  wash(isCountry ? COUNTRY : PARCHMENT, 1);
  roads(pen, view, sites);
  for (const { place, cell } of shown) {
    const { isOutdoors, colour } = settingOf(place);
    const own = blend(colour, colourOf(place, [colour]), 0.35);
    at(pen, view, cell, () => {
      if (!isInner(place, sites)) return shape(pen, PLOT, isOutdoors ? own : FORECOURT, size >= DETAIL_PX);
      shape(pen, FLOOR, own, size >= DETAIL_PX);
      shape(pen, WALL, blend(own, PAPER, 0.5), size >= DETAIL_PX);
    });
  }
  const built = new Set(shown.map(({ cell }) => squareOf(cell.x, cell.y)));
  const trees = isCountry ? country(pen, view, built) : [];
  // At night the stamps are dark already, but for their windows.
  if (light.isDark) wash(NIGHT.shade, NIGHT.depth);
  for (const { cell, tree } of trees) at(pen, view, cell, () => stand(tree));
  for (const { place, cell } of shown.sort((a, b) => a.cell.y - b.cell.y))
    at(pen, view, cell, () => landmarks(place, sites, scene, size >= DETAIL_PX).forEach(stand));
  if (size >= DETAIL_PX) for (const site of shown) thresholds(pen, view, site, sites, scene);
  if (!light.isDark) wash(light.shade, light.depth / 2);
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

/**
 * Paints the meadows, where no place is, and gives the trees that are to stand there.
 * @param {Pen} pen @param {MapView} view @param {Set<number>} built
 */
function country(pen, view, built) {
  const { size } = view.shot;
  if (size < DETAIL_PX / 2) return [];
  const trees = [];
  const [from, to] = [view.unproject(0, 0), view.unproject(view.width, view.height)];
  pen.strokeStyle = "#a4c47c";
  for (let y = Math.floor(from.y); y <= to.y + 1; y++) {
    for (let x = Math.floor(from.x); x <= to.x + 1; x++) {
      if (built.has(squareOf(x, y))) continue;
      const isWood = hash(`${x} wood ${y}`) < 0.6;
      for (let i = 0; i < (size < DETAIL_PX ? 1 : 5); i++) {
        const cell = { x: x + 0.8 * hash(`${i} ${x} ${y}`) - 0.4, y: y + i * 0.16 - 0.2 };
        const piece = isWood && pieceFor(pick(WOODS, `${y} ${i} ${x}`));
        if (piece) trees.push({ cell, tree: { piece, x: 0, y: 0, height: 13 * piece.height } });
        else if (size >= DETAIL_PX) at(pen, view, cell, () => pen.stroke(TUFT));
      }
    }
  }
  return trees;
}

/** @type {(site: Site, way: string, sites: Map<string, Site>) => Cell} An unexplored way stops short. */
function endOf({ place, cell }, way, sites) {
  const known = sites.get(place.exits[way]);
  if (known) return known.cell;
  // Ways that have no heading are spread evenly round it.
  const ways = Object.keys(place.exits).sort();
  const angle = ((ways.indexOf(way) + 0.4) / ways.length) * 2 * Math.PI;
  const heading = headingOf(way) ?? { x: Math.cos(angle), y: Math.sin(angle) };
  const reach = 0.58 / Math.hypot(heading.x, heading.y);
  return { x: cell.x + heading.x * reach, y: cell.y + heading.y * reach };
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

/** @type {(place: Entity, scene: Scene) => Entity[]} What nobody can pick up, apart from doors. */
export const fixturesOf = (place, scene) =>
  scene
    .visibleIn(place)
    .filter(
      ({ kind, classes }) =>
        !classes.includes("door") &&
        (kind === "spot" || classes.includes("fixture") || classes.includes("scenery")),
    );

/** @type {(place: Entity, sites: Map<string, Site>) => boolean} A room that leads only to other rooms. */
function isInner(place, sites) {
  const beyond = Object.values(place.exits).map((id) => sites.get(id)?.place ?? place);
  return beyond.length > 0 && ![place, ...beyond].some((each) => settingOf(each).isOutdoors);
}

/**
 * A room with a door to the open air is shown by its building, and the rest by their largest fixtures.
 * @type {(place: Entity, sites: Map<string, Site>, scene: Scene, isDetailed: boolean) => Landmark[]}
 */
function landmarks(place, sites, scene, isDetailed) {
  const { front, dressing, isOutdoors } = settingOf(place);
  const building = !isInner(place, sites) && exitFor(front);
  if (building) {
    const colour = front === "church" || front === "barn" ? undefined : pick(WALLS, place.id);
    return [{ piece: building, colour, x: 0, y: 15, height: Math.min(68, 39 * building.height) }];
  }
  if (!isDetailed) return [];
  const own = fixturesOf(place, scene).flatMap((entity) => {
    const piece = pieceOf(entity);
    return piece ? { piece, colour: hueOf(entity) } : [];
  });
  const usual = [...piecesIn(place.look, isOutdoors), ...dressing.flatMap((noun) => pieceFor(noun) ?? [])];
  /** @type {(a: {piece: Piece}, b: {piece: Piece}) => number} */
  const largest = ({ piece: a }, { piece: b }) => b.width * b.height - a.width * a.height;
  const chosen = [...own.sort(largest), ...[...new Set(usual)].map((piece) => ({ piece }))];
  return chosen
    .slice(0, STANDS.length)
    .sort(largest)
    .map((each, i) => {
      const { height, width } = each.piece;
      return {
        ...each,
        ...STANDS[i],
        height: height * Math.min(28, STANDS[i].height / Math.max(height, width)),
      };
    });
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
