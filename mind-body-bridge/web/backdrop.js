// Paints what is behind a place's props: the pack's own picture or a drawn setting, and then the light.

import { indoors } from "./backdrop-indoors.js";
import { outdoors } from "./backdrop-outdoors.js";
import { svg } from "./dom.js";
import { lighting } from "./night.js";
import { settingOf } from "./settings.js";

/** @import {Light} from "./light.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {Drawn} from "./scenery.js" */
/** @import {Setting} from "./settings.js" */
/** @import {View} from "./view.js" */

/**
 * `marks` are the props that leave a mark on the backdrop, such as a path or a pool of light.
 * @typedef {{place: Entity, setting: Setting, view: View, light: Light, marks: Drawn[]}} Canvas
 */

/** @type {(place: Entity, view: View, light: Light, marks: Drawn[], isPainted: boolean) => SVGSVGElement} */
export function backdrop(place, view, light, marks, isPainted) {
  const { width, height } = view;
  const setting = settingOf(place);
  const canvas = { place, setting, view, light, marks };
  const ground = isPainted
    ? [svg("image", { href: place.picture, width, height, preserveAspectRatio: "xMidYMax slice" })]
    : (setting.isOutdoors ? outdoors : indoors)(canvas);
  const attributes = { class: "backdrop", viewBox: `0 0 ${width} ${height}`, "data-setting": setting.name };
  return svg("svg", attributes, ...ground, ...lighting(canvas, setting.isOutdoors && !isPainted));
}
