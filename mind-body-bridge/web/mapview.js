// Which part of the map is in sight, and the pointers and keys that move it.

import { clamp, mix } from "./maths.js";

/** @import {Cell} from "./maplayout.js" */

/** How many times wider a square of the grid is than it is high. It stretches, so that the world fills the view. */
const WIDE = { least: 1.4, most: 2.2 };
/** The room round the world, in squares. */
const BORDER = 1.15;
/** Room for the names of the southernmost places. */
const NAME_PX = 10;
const KEY_PAN_PX = 80;
const KEY_ZOOM = 1.5;
/** A press that moves less than this is a click. */
const SLIP_PX = 6;
const GLIDE_MS = 110;

/** @typedef {{x: number, y: number, size: number}} Shot The square at the centre, and its height in pixels. */

export class MapView {
  width = 0;
  height = 0;
  /** @type {Shot} */
  shot = { x: 0, y: 0, size: 0 };
  /** @type {Shot} */
  goal = this.shot;
  /** Whether the viewer has moved it, so that it should not move by itself. */
  isHeld = false;
  #bounds = { west: 0, east: 0, north: 0, south: 0 };

  get wide() {
    const { west, east, north, south } = this.#bounds;
    const fill = (this.width / (east - west + BORDER) / this.height) * (south - north + BORDER);
    return clamp(fill, WIDE.least, WIDE.most);
  }

  /** The size at which one place fills the view. */
  get closest() {
    return Math.min(this.width / WIDE.least, this.height) * 1.1;
  }

  /** @returns {Shot} */
  get whole() {
    const { west, east, north, south } = this.#bounds;
    const across = this.width / this.wide / (east - west + BORDER);
    const size = Math.min(across, (this.height - NAME_PX) / (south - north + BORDER), this.closest / 2);
    return { x: (west + east) / 2, y: (north + south) / 2 + NAME_PX / 2 / size, size };
  }

  /** @param {Cell[]} cells */
  bound(cells) {
    const [xs, ys] = [cells.map(({ x }) => x), cells.map(({ y }) => y)];
    const [west, east, north, south] = [xs, ys].flatMap((all) => [Math.min(0, ...all), Math.max(0, ...all)]);
    this.#bounds = { west, east, north, south };
  }

  /** @param {Cell} cell In pixels. */
  project({ x, y }) {
    const { shot, width, height } = this;
    return { x: width / 2 + (x - shot.x) * shot.size * this.wide, y: height / 2 + (y - shot.y) * shot.size };
  }

  /** @param {number} x @param {number} y @returns {Cell} */
  unproject(x, y, shot = this.shot) {
    return {
      x: shot.x + (x - this.width / 2) / shot.size / this.wide,
      y: shot.y + (y - this.height / 2) / shot.size,
    };
  }

  /** @param {Cell} cell Whether any of its square is in sight. */
  shows(cell) {
    const [{ x, y }, { size }] = [this.project(cell), this.shot];
    return x > -size && x < this.width + size && y > -size && y < this.height + size;
  }

  /** @param {number} dx @param {number} dy In pixels. */
  pan(dx, dy) {
    const { x, y, size } = this.goal;
    this.#hold({ x: x - dx / size / this.wide, y: y - dy / size, size });
  }

  /** @param {number} factor What is at (x, y) stays there. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const at = this.unproject(x, y, this.goal);
    const size = clamp(this.goal.size * factor, this.whole.size * 0.8, this.closest);
    const share = this.goal.size / size;
    this.#hold({ x: mix(at.x, this.goal.x, share), y: mix(at.y, this.goal.y, share), size });
  }

  /** @param {Shot} shot */
  #hold({ x, y, size }) {
    const { west, east, north, south } = this.#bounds;
    this.goal = { x: clamp(x, west - 0.5, east + 0.5), y: clamp(y, north - 0.5, south + 0.5), size };
    this.isHeld = true;
  }

  /** @param {number} ms Moves towards the goal, and says whether it had to. */
  glide(ms) {
    const { shot, goal } = this;
    if (shot.x === goal.x && shot.y === goal.y && shot.size === goal.size) return false;
    const share = shot.size ? 1 - Math.exp(-ms / GLIDE_MS) : 1;
    const left =
      Math.hypot(goal.x - shot.x, goal.y - shot.y) * shot.size + 200 * Math.abs(1 - shot.size / goal.size);
    // Mixing the reciprocals keeps the point under the pointer still.
    const size = 1 / mix(1 / shot.size, 1 / goal.size, share);
    const between = { x: mix(shot.x, goal.x, share), y: mix(shot.y, goal.y, share), size };
    this.shot = left < 1 || share === 1 ? goal : between;
    return true;
  }
}

/**
 * @param {HTMLElement} surface @param {MapView} view
 * @param {(x: number, y: number) => void} onPick For a click, Enter, or zooming in as far as it goes.
 */
export function steer(surface, view, onPick) {
  /** @type {Map<number, Cell>} */
  const pointers = new Map();
  let moved = 0;
  /** @type {(factor: number, x?: number, y?: number) => void} */
  const zoom = (factor, x = view.width / 2, y = view.height / 2) => {
    view.zoom(factor, x, y);
    if (factor > 1 && view.goal.size === view.closest) onPick(x, y);
  };
  surface.onpointerdown = ({ pointerId, offsetX: x, offsetY: y }) => {
    moved = pointers.size > 0 ? Infinity : 0;
    pointers.set(pointerId, { x, y });
    surface.setPointerCapture(pointerId);
  };
  surface.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((each) => each !== last);
    pointers.set(pointerId, { x, y });
    moved += Math.hypot(x - last.x, y - last.y);
    if (moved < SLIP_PX) return;
    view.pan((x - last.x) / pointers.size, (y - last.y) / pointers.size);
    if (other) {
      const spread =
        Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1);
      zoom(spread, (x + other.x) / 2, (y + other.y) / 2);
    }
    view.shot = view.goal;
  };
  surface.onpointerup = surface.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  surface.onclick = ({ offsetX, offsetY }) => moved < SLIP_PX && onPick(offsetX, offsetY);
  surface.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
    zoom(2 ** (-pixels / 300), event.offsetX, event.offsetY);
  };
  const keys = new Map(
    Object.entries({
      ArrowLeft: () => view.pan(KEY_PAN_PX, 0),
      ArrowRight: () => view.pan(-KEY_PAN_PX, 0),
      ArrowUp: () => view.pan(0, KEY_PAN_PX),
      ArrowDown: () => view.pan(0, -KEY_PAN_PX),
      "+": () => zoom(KEY_ZOOM),
      "=": () => zoom(KEY_ZOOM),
      "-": () => zoom(1 / KEY_ZOOM),
      Enter: () => onPick(view.width / 2, view.height / 2),
    }),
  );
  surface.onkeydown = (event) => {
    const act = keys.get(event.key);
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    // Anywhere else, plus and minus change the speed.
    event.stopPropagation();
    event.preventDefault();
    act();
  };
  return zoom;
}
