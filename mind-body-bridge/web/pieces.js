// Turns the wardrobe's pieces into SVG, in one person's colours and fitted to their frame.

import { svg } from "./dom.js";
import { blend, clamp } from "./maths.js";

/** @import {Appearance, Frame} from "./appearance.js" */

/**
 * A paint is a colour, or its name in the palette. A piece with a width is a line, and any other is filled.
 * @typedef {[paint: string, path: string, width?: number]} Piece
 * @typedef {Record<string, string>} Palette
 */

/** @type {(colour: string, appearance: Appearance) => Palette} */
export const paletteOf = (colour, { skin, hairColour }) => ({
  cloth: colour,
  dark: blend(colour, "#2a1840", 0.38),
  light: blend(colour, "#ffffff", 0.55),
  trousers: blend(colour, "#33344f", 0.75),
  skin,
  hair: hairColour,
});

/** @param {string} colour */
export const outline = (colour) => blend(colour, "#2a1830", 0.55);

/** @type {(palette: Palette, pieces?: Piece[]) => SVGPathElement[]} */
export const paint = (palette, pieces = []) =>
  pieces.map(([name, d, width]) => {
    const colour = palette[name] ?? name;
    if (width) return svg("path", { d, fill: "none", stroke: colour, "stroke-width": width });
    return svg("path", { d, fill: colour, stroke: outline(colour) });
  });

/** @type {(frame: Frame, pieces?: Piece[]) => Piece[]} From the pattern for clothes, to a figure that stands on the origin. */
export function fit({ leg, trunk, shoulder, belly, hip }, pieces = []) {
  /** @type {(pair: string, x: string, y: string) => string} */
  const move = (_, x, y) => {
    // A curve from the shoulders to the hips, which passes through the belly half-way.
    const down = clamp((Number(y) - 8) / 34, 0, 1);
    const bulge = 4 * down * (1 - down) * (belly - (shoulder + hip) / 2);
    const wide = shoulder + (hip - shoulder) * down + bulge;
    const below = Number(y) - 40;
    const height = leg - below * (below < 0 ? trunk / 40 : leg / 30);
    return `${((Number(x) * wide) / 20).toFixed(1)} ${(-height).toFixed(1)}`;
  };
  return pieces.map(([name, path, width]) => [name, path.replace(/(-?[\d.]+) (-?[\d.]+)/g, move), width]);
}
