// Gives a person a shape, a size and colours.

import { appearanceOf } from "./appearance.js";
import { makeBlob, measureBlob } from "./blob.js";
import { set, svg } from "./dom.js";
import { makeFigure, measureFigure } from "./figure.js";
import { pick } from "./maths.js";
import { fetchPicture, makePicture, measurePicture, sheetOf } from "./picture.js";
import { girthOf, sizeOf, stillPose } from "./pose.js";

/** @import {Box} from "./maths.js" */
/** @import {Pose} from "./pose.js" */
/** @import {Entity} from "./protocol.js" */

/**
 * A shape stands on its origin. `portrait` is the view box that frames its face, whose element has the
 * class `face`. A sprite sheet picks its frame by the activity, and by the time in `ms`.
 * @typedef {{doing: "stand" | "walk" | "speak" | "sleep", ms: number}} Activity
 * @typedef {{node: SVGGElement, portrait: string, draw: (pose: Pose, activity?: Activity) => void}} Shape
 */

/**
 * A person standing still, hat and all. `face` is from the ground between their feet, so its top is negative.
 * @typedef {{height: number, width: number, face: Box}} Measure
 */

const COLOURS = [
  "#f2705b",
  "#f5a93c",
  "#4aa8e8",
  "#a584ec",
  "#ef7fb4",
  "#35bdb2",
  "#6f86ee",
  "#e9c83f",
  "#d9577a",
  "#58b368",
  "#c9824a",
];

/** @type {(entity: Entity, usual?: string[]) => string} */
export const colourOf = (entity, usual = COLOURS) =>
  /^#[0-9a-f]{6}$/i.test(entity.colour) ? entity.colour : pick(usual, `${entity.id} colour`);

/** @param {Entity} entity */
export const isBlob = (entity) => entity.bearing?.shape === "blob";

/** @type {(entity: Entity) => Measure} In the shape's own units. */
function measureShape(entity) {
  const girth = girthOf(entity);
  const drawn = isBlob(entity) ? measureBlob(girth) : measureFigure(appearanceOf(entity), girth);
  const sheet = sheetOf(entity);
  return sheet ? measurePicture(sheet, drawn.height) : drawn;
}

/** @type {(entity: Entity) => Measure} In body heights: multiply by the `size` that the view projects. */
export function measure(entity) {
  const { height, width, face } = measureShape(entity);
  const scale = sizeOf(entity) / 100;
  const [left, top, right, bottom] = [face.left, face.top, face.right, face.bottom].map((at) => at * scale);
  return { height: height * scale, width: width * scale, face: { left, top, right, bottom } };
}

/** @type {(entity: Entity) => Shape} */
export function makeShape(entity) {
  const sheet = sheetOf(entity);
  if (sheet) return makePicture(sheet, measureShape(entity));
  return isBlob(entity) ? makeBlob(colourOf(entity)) : makeFigure(colourOf(entity), appearanceOf(entity));
}

/** @param {Entity} entity */
export function portrait(entity) {
  const node = svg("svg", { class: "portrait", "aria-hidden": "true" });
  const draw = () => {
    const shape = makeShape(entity);
    shape.draw(stillPose(entity));
    set(node, { viewBox: shape.portrait }).replaceChildren(shape.node);
  };
  draw();
  if (entity.picture && !sheetOf(entity)) fetchPicture(entity.picture).loaded.then(draw);
  return node;
}
