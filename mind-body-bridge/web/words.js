// Decides which words the stage shows, and what they must keep off.

import { CROWD } from "./floorplan.js";
import { Lettering } from "./lettering.js";
import { padded } from "./search.js";
import { TAG } from "./view.js";

/** @import {Bubbles} from "./bubbles.js" */
/** @import {Box} from "./maths.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Shown} from "./scenery.js" */
/** @import {Sprite} from "./sprite.js" */
/** @import {View} from "./view.js" */

/**
 * @typedef {object} Parts
 * @property {Scene} scene
 * @property {Map<string, Sprite>} sprites
 * @property {Shown[]} props
 * @property {Bubbles} bubbles
 * @property {{node: HTMLElement, about: string[]}} caption
 * @property {string} mine Whom the viewer directs or plays.
 */

/** @type {(stage: HTMLElement, parts: Parts, view: View, now: number) => void} */
export function placeWords(stage, { scene, sprites, props, bubbles, caption, mine }, view, now) {
  const frame = stage.getBoundingClientRect();
  const people = new Map([...sprites].map(([id, sprite]) => [id, boxesOf(sprite, frame, view)]));
  const bodies = [...people.values()].map(({ body }) => body);
  const topics = new Set(
    [...bubbles.shown.values(), ...(caption.node.hidden ? [] : [caption])].flatMap(({ about }) => about),
  );
  const visible = props.filter(({ node, prop }) => prop.id && !node.hidden);
  /** @param {Shown} shown */
  const isTopic = ({ prop }) => topics.has(prop.entity?.id ?? "");
  // What somebody holds is drawn with them.
  const discussed = [...topics].flatMap(
    (id) => (people.get(id) ?? people.get(scene.get(id)?.holder ?? ""))?.body ?? [],
  );

  const forbidden = [
    ...[...people.values()].map(({ face }) => face),
    ...discussed,
    ...visible.filter(isTopic).map(({ box }) => box),
  ];
  const sights = [
    ...bodies.map((box) => ({ box: { ...box, bottom: box.bottom + TAG }, worth: 180 })),
    ...visible.map(({ box, prop }) => ({ box, worth: prop.kind === "exit" && prop.entity ? 120 : 25 })),
  ];
  const lettering = new Lettering(
    view,
    forbidden,
    [...sights, { box: { left: 0, right: view.width, top: 0, bottom: 44 }, worth: 150 }],
    now,
  );
  bubbles.draw(people, lettering);
  lettering.sights = sights;
  if (!caption.node.hidden) lettering.float(caption.node, { x: view.width / 2, y: 0 }, false);

  /** @param {string} id */
  const matters = (id) => id === mine || topics.has(id) || bubbles.shown.has(id);
  for (const [id, { node, tag, anchor }] of [...sprites].sort(
    ([a], [b]) => Number(matters(b)) - Number(matters(a)),
  )) {
    const body = people.get(id)?.body;
    node.classList.toggle("topic", sprites.size > CROWD && matters(id));
    if (body && !tag.hidden && (sprites.size <= CROWD || matters(id)))
      lettering.pin(tag, { x: anchor.x, y: anchor.foot }, body);
    else tag.classList.add("crowded");
  }

  /** @param {Shown} shown A drawing speaks for itself, unless the viewer may have to name it. */
  const rank = (shown) => {
    const { prop, node } = shown;
    const isNamed = !prop.piece || /\p{Lu}/u.test(prop.entity?.name ?? "");
    return [
      isTopic(shown),
      prop.kind === "exit",
      node.classList.contains("offered"),
      isNamed,
      !!mine && view.unit > 60,
    ].indexOf(true);
  };
  const lying = visible.flatMap(({ box, y, depth }) => (depth > y ? box : []));
  for (const shown of visible.sort((a, b) => rank(a) - rank(b))) {
    shown.node.classList.toggle("topic", isTopic(shown));
    if (rank(shown) < 0) shown.label.classList.add("crowded");
    else lettering.pin(shown.label, shown, shown.box, isTopic(shown) ? lying : [...bodies, ...lying]);
  }
}

/** @type {(sprite: Sprite, frame: DOMRect, view: View) => {face: Box, body: Box}} */
function boxesOf({ node, anchor: { x, top, foot } }, frame, view) {
  const half = view.sizeAt(foot) * 0.27;
  const body = { left: x - half, right: x + half, top, bottom: foot };
  // A pose can take the face anywhere, so it is measured as drawn.
  const drawn = node.querySelector(".face")?.getBoundingClientRect();
  if (!drawn) return { face: body, body };
  const [left, right] = [drawn.left - frame.left, drawn.right - frame.left];
  return {
    face: padded({ left, right, top: drawn.top - frame.top, bottom: drawn.bottom - frame.top }, 1),
    body,
  };
}
