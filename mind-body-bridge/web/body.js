// Gives a person a shape and a colour.

import { makeBlob } from "./blob.js";
import { svg } from "./dom.js";
import { makeFigure } from "./figure.js";
import { pick } from "./maths.js";
import { stillPose } from "./pose.js";

/** @import {Pose} from "./pose.js" */
/** @import {Entity} from "./protocol.js" */

/**
 * It stands on its origin. `portrait` is the view box that frames its face.
 * @typedef {{node: SVGGElement, height: number, portrait: string, draw: (pose: Pose) => void}} Shape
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
  /^#[0-9a-f]{6}$/i.test(entity.colour) ? entity.colour : pick(usual, entity.id);

/** @param {Entity} entity */
export const isBlob = (entity) => entity.bearing?.shape === "blob";

/** @param {Entity} entity */
export const makeShape = (entity) => (isBlob(entity) ? makeBlob : makeFigure)(colourOf(entity), entity.id);

/** @param {Entity} entity */
export function portrait(entity) {
  const shape = makeShape(entity);
  shape.draw(stillPose(entity));
  return svg("svg", { class: "portrait", viewBox: shape.portrait, "aria-hidden": "true" }, shape.node);
}
