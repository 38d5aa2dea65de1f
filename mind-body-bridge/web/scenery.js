// Draws the props of a place where the floor plan has put them.

import { html, set, sync } from "./dom.js";
import { emblem } from "./emblems.js";
import { drawPiece, pieceFor } from "./furniture.js";
import { SLOPE } from "./view.js";

/** @import {FloorPlan} from "./floorplan.js" */
/** @import {Light} from "./light.js" */
/** @import {Box} from "./maths.js" */
/** @import {Prop} from "./props.js" */

/**
 * A prop as it is drawn. `depth` is how far down the stage the ground under it is.
 * @typedef {{prop: Prop, x: number, y: number, size: number, depth: number, box: Box}} Drawn
 */
/** @typedef {Drawn & {node: HTMLElement, label: HTMLElement}} Shown */

/** @type {(layer: HTMLElement, props: Prop[], plan: FloorPlan, light: Light) => Shown[]} */
export function showScenery(layer, props, plan, light) {
  const drawn = props.flatMap((prop) => {
    const stand = plan.stands.get(prop.key);
    return stand ? withLoad(prop, stand.x, stand.y, stand.size, prop.zone === "flat" ? 1 : stand.y) : [];
  });
  // Most updates are about people, and leave every prop as it is.
  const byKey = new Map(
    drawn.map((each) => {
      const { key, id, label, piece, colour, facts, entity } = each.prop;
      const looks = [piece?.name, colour, facts, entity?.look, entity?.icon, entity?.picture, light];
      return [JSON.stringify([key, id, label, each.box, ...looks]), each];
    }),
  );
  sync(
    layer,
    [...byKey],
    ([key]) => key,
    ([, each]) => build(each, light),
  );
  return [...layer.children].flatMap((node) => {
    const each = byKey.get(node.getAttribute("data-key") ?? "");
    const label = node.lastElementChild;
    return each && node instanceof HTMLElement && label instanceof HTMLElement
      ? { ...each, node, label }
      : [];
  });
}

/** @type {(prop: Prop, x: number, y: number, size: number, depth: number) => Drawn[]} */
function withLoad(prop, x, y, size, depth) {
  const { piece, load } = prop;
  const [width, height] = [prop.width * size, (piece?.height ?? prop.height) * size];
  const box = { left: x - width / 2, right: x + width / 2, top: y - height, bottom: y };
  const top = y - (piece?.top ? piece.top * size : height * (prop.zone === "hung" ? 0.2 : 0.7));
  const room = (0.85 * width) / load.length;
  const lying = load.flatMap((each, i) => {
    const scale = Math.min(size, room / each.width, (0.34 * size) / each.height);
    return withLoad(each, x + room * (i - (load.length - 1) / 2), top, scale, depth + 1);
  });
  return [{ prop, x, y, size, depth, box }, ...lying];
}

/** @type {(prop: Prop, light: Light) => HTMLElement} It stands on its origin, and an em is a body height. */
export function artOf({ piece, entity, colour, facts, height }, light) {
  const art = html("span", { class: "art" });
  if (piece) art.append(drawPiece(piece, { colour, facts, light }));
  else if (entity) art.append(emblem(entity));
  const subject = piece?.flags.includes("framed") && entity?.icon;
  if (subject && pieceFor(subject) !== piece) art.append(html("span", { class: "subject" }, subject));
  art.style.setProperty("--high", `${piece?.height ?? height}em`);
  art.style.setProperty("--wide", `${piece?.width ?? height}em`);
  return art;
}

/** @type {(drawn: Drawn, light: Light) => HTMLElement} */
function build({ prop, x, y, size, depth }, light) {
  const { kind, id, zone, label, entity, facts } = prop;
  const art = artOf(prop, light);
  art.style.zIndex = String(Math.round(depth));
  if (zone === "west" || zone === "east") {
    const way = zone === "west" ? 1 : -1;
    art.style.transform = `matrix(${0.7 * way}, ${-0.7 * SLOPE}, 0, 1, 0, 0)`;
  }
  const classes = `${id ? `prop ${kind}` : "dressing"} ${depth === y ? zone : "laid"}`;
  const node = html("div", { class: classes }, art, html("span", { class: "label crowded" }, label));
  if (id) set(node, { "data-id": id, title: entity?.look || label });
  if (kind === "exit" && entity) set(node, { "data-door": entity.id, "data-state": facts[0] });
  Object.assign(node.style, { left: `${x}px`, top: `${y}px`, fontSize: `${size}px` });
  node.style.setProperty("--wide", `${prop.width}em`);
  return node;
}
