// Turns the stage's drawings into bitmaps, which a canvas can repeat thousands of times.

import { set } from "./dom.js";

/** @typedef {(pen: CanvasRenderingContext2D, image: HTMLImageElement) => void} Print */

const MOST_KEPT = 600;

export class Stamps {
  /** @type {Map<string, HTMLCanvasElement>} */
  #kept = new Map();

  /** @param {() => void} onReady A stamp is blank at first. This is called as each is filled in. */
  constructor(onReady) {
    this.onReady = onReady;
  }

  /**
   * @param {string} key @param {number} width @param {number} height
   * @param {() => SVGSVGElement | string} source A drawing, or a picture's address.
   * @param {Print} print
   */
  get(key, width, height, source, print = (pen, image) => pen.drawImage(image, 0, 0, width, height)) {
    const known = this.#kept.get(key);
    if (known && known.height >= height) return known;
    const stamp = Object.assign(document.createElement("canvas"), { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (stamp.getContext("2d"));
    // A smaller one stands in until the sharper one has loaded.
    if (known) pen.drawImage(known, 0, 0, width, height);
    const [image, drawing] = [new Image(), source()];
    image.onload = () => {
      pen.reset();
      print(pen, image);
      this.onReady();
    };
    image.src = typeof drawing === "string" ? drawing : addressOf(set(drawing, { width, height }));
    if (this.#kept.size >= MOST_KEPT) this.#kept.delete(this.#kept.keys().next().value ?? "");
    this.#kept.set(key, stamp);
    return stamp;
  }
}

/** @param {SVGSVGElement} drawing */
const addressOf = (drawing) =>
  `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`;
