// Draws a person as the pack's own picture, or as one frame of its sprite sheet. Either faces east.

import { set, svg } from "./dom.js";

/** @import {Measure, Shape} from "./body.js" */
/** @import {Entity} from "./protocol.js" */

/** A sheet's rows, from the top. Any that it lacks is shown as the first. */
const ROWS = ["stand", "walk", "speak", "sleep"];
const FRAME_MS = 160;

/** @type {Map<string, {ratio?: number, loaded: Promise<void>}>} By address. A broken picture never loads. */
const pictures = new Map();

/** @param {string} address Starts to load it, the first time. `ratio` is its width over its height. */
export function fetchPicture(address) {
  const known = pictures.get(address);
  if (known) return known;
  const image = Object.assign(new Image(), { src: address });
  /** @type {{ratio?: number, loaded: Promise<void>}} */
  const picture = {
    loaded: new Promise((resolve) => {
      image.onload = () => {
        // An SVG file need not have a size.
        picture.ratio = image.naturalWidth / image.naturalHeight || 1;
        resolve();
      };
    }),
  };
  pictures.set(address, picture);
  return picture;
}

/** @typedef {{address: string, columns: number, rows: number, ratio: number}} Sheet `ratio` is one frame's. */

/** @type {(entity: Entity) => Sheet | undefined} Nothing unless it has loaded. A plain picture has one frame. */
export function sheetOf({ picture: address, bearing }) {
  const ratio = address && fetchPicture(address).ratio;
  if (!ratio) return undefined;
  const [, columns = 1, rows = 1] =
    /^([1-9]\d*)x([1-9]\d*)$/.exec(bearing?.appearance?.sheet ?? "")?.map(Number) ?? [];
  return { address, columns, rows, ratio: (ratio * rows) / columns };
}

/** @type {(sheet: Sheet, tallest: number) => Measure} It fits a square, and its face is taken to be at the top. */
export function measurePicture({ ratio }, tallest) {
  const height = tallest / Math.max(1, ratio);
  const width = height * ratio;
  const half = Math.min(width, height * 0.4) / 2;
  return { height, width, face: { left: -half, right: half, top: -height, bottom: -height * 0.6 } };
}

/** @type {(sheet: Sheet, measure: Measure) => Shape} */
export function makePicture({ address, columns, rows }, { width, height, face }) {
  const stretched = { preserveAspectRatio: "none" };
  const image = svg("image", { href: address, width: columns, height: rows, ...stretched });
  const frame = svg("svg", { class: "frame", x: -width / 2, y: -height, width, height, ...stretched }, image);
  const box = { x: face.left, y: face.top, width: face.right - face.left, height: face.bottom - face.top };
  const side = Math.min(width, height);
  return {
    node: svg("g", {}, frame, svg("rect", { class: "face", fill: "none", ...box })),
    portrait: `${-side / 2} ${-height} ${side} ${side}`,
    draw(pose, { doing, ms } = { doing: "stand", ms: 0 }) {
      const row = ROWS.indexOf(doing) < rows ? ROWS.indexOf(doing) : 0;
      const column = Math.floor(ms / FRAME_MS) % columns;
      set(frame, { viewBox: `${column} ${row} 1 1` });
      set(image, { transform: pose.turn < -0.1 ? `matrix(-1 0 0 1 ${2 * column + 1} 0)` : "" });
    },
  };
}
