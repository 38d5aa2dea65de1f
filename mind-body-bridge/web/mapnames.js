// Writes the names of places on the map, as many as fit without touching.

import { title } from "./dom.js";
import { ACCENT, FONT, INK, PAPER } from "./mapart.js";
import { clamp, overlap } from "./maths.js";

/** @import {Pen, Site} from "./mapart.js" */
/** @import {MapView} from "./mapview.js" */
/** @import {Box} from "./maths.js" */

const MOST_NAMES = 90;
/** Below this height of a square, in pixels, many names are kept well apart, or they would hide the map. */
const FAR_PX = 54;
const FAR_MARGIN_PX = 40;
/** A name may be this wide, even if its square is not. */
const LEAST_WIDTH_PX = 104;

/**
 * The place on the stage is named first, and then the best connected.
 * @type {(pen: Pen, view: MapView, sites: Map<string, Site>, current: string) => void}
 */
export function paintNames(pen, view, sites, current) {
  const { size } = view.shot;
  const height = clamp(size * 0.1, 11, 15);
  const widest = Math.max(size * view.wide - 16, LEAST_WIDTH_PX);
  /** @param {Site} site */
  const rank = ({ place }) => (place.id === current ? Infinity : Object.keys(place.exits).length);
  const shown = [...sites.values()].filter(({ cell }) => view.shows(cell)).sort((a, b) => rank(b) - rank(a));
  const margin = size < FAR_PX && shown.length > MOST_NAMES / 3 ? FAR_MARGIN_PX : 0;
  /** @type {Box[]} */
  const taken = [];
  /** @param {Box} box */
  const isFree = (box) => !taken.some((other) => overlap(other, box));
  Object.assign(pen, { font: `700 ${height}px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  pen.strokeStyle = `${INK}50`;
  for (const { place, cell } of shown) {
    const { x, y } = view.project({ x: cell.x, y: cell.y + 0.31 });
    // Measuring is slow, so most of a large world is ruled out first.
    if (taken.length >= MOST_NAMES || !isFree({ left: x - 20, right: x + 20, top: y, bottom: y + height }))
      continue;
    const lines = wrapped(pen, title(place.name), widest);
    const half = Math.max(...lines.map((line) => pen.measureText(line).width)) / 2 + 5;
    const box = { left: x - half, right: x + half, top: y, bottom: y + lines.length * (height + 1) + 3 };
    const isCutOff = box.left < 0 || box.right > view.width || box.bottom > view.height || y < 0;
    if (isCutOff || !isFree(box)) continue;
    taken.push({
      left: box.left - margin,
      right: box.right + margin,
      top: y - margin,
      bottom: box.bottom + margin,
    });
    pen.beginPath();
    pen.roundRect(box.left, y, 2 * half, box.bottom - y, 8);
    pen.fillStyle = place.id === current ? ACCENT : PAPER;
    pen.fill();
    pen.stroke();
    pen.fillStyle = place.id === current ? PAPER : INK;
    for (const [i, line] of lines.entries()) pen.fillText(line, x, y + (i + 0.5) * (height + 1) + 2);
  }
}

/** @type {(pen: Pen, text: string, width: number) => string[]} At most two lines. */
function wrapped(pen, text, width) {
  const words = text.split(" ");
  let count = words.length;
  while (count > 1 && pen.measureText(words.slice(0, count).join(" ")).width > width) count--;
  const lines = [words.slice(0, count).join(" "), words.slice(count).join(" ")];
  return lines.filter(Boolean).map((line) => shortened(pen, line, width));
}

/** @type {(pen: Pen, text: string, width: number) => string} */
export function shortened(pen, text, width) {
  const [letters, full] = [[...text], pen.measureText(text).width];
  if (full <= width) return text;
  const kept = letters.slice(0, Math.floor((letters.length * width) / full) - 1);
  return `${kept.join("").trimEnd()}…`;
}
