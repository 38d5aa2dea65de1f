// Sets out the spots, things and exits of a place, with labels that keep clear of each other.

import { isOutdoors } from "./backdrop.js";
import { html, svg, title } from "./dom.js";
import { emblem } from "./emblems.js";
import { overlap } from "./maths.js";

/** @import {Exit, Layout, Point} from "./layout.js" */
/** @import {Box} from "./maths.js" */
/** @import {Scene} from "./scene.js" */
/** @import {View} from "./view.js" */

// More than this could not be told apart.
const MOST_PROPS = 150;

const ARROWS = new Map(
  Object.entries({ west: "←", east: "→", south: "↓", down: "↓", southwest: "↙", southeast: "↘" }),
);

/** @type {(scene: Scene, layout: Layout, view: View) => HTMLElement[]} */
export function scenery(scene, layout, view) {
  /** @type {(kind: string, id: string, at: Point, label: string, ...art: Node[]) => HTMLElement} */
  function prop(kind, id, at, label, ...art) {
    const { x, y, size } = view.project(at);
    const attributes = { class: `prop ${kind}`, "data-id": id, title: scene.get(id)?.look ?? "" };
    const node = html(
      "div",
      attributes,
      html("span", { class: "art" }, ...art),
      html("span", { class: "label" }, label),
    );
    Object.assign(node.style, {
      left: `${x}px`,
      top: `${y}px`,
      fontSize: `${size}px`,
      zIndex: Math.round(y),
    });
    return node;
  }

  const exits = layout.exits.map((exit) => {
    const art = exit.behind && !isOutdoors(layout.place) ? doorway() : signpost(exit);
    const label = exit.to === exit.way ? title(exit.way) : `${title(scene.name(exit.to))} (${exit.way})`;
    return prop("exit", exit.to, exit.at, label, art);
  });
  const props = [...layout.spots, ...layout.things].slice(0, MOST_PROPS).flatMap((entity) => {
    const at = layout.points.get(entity.id);
    const contents = html("span", { class: "contents" }, ...scene.visibleIn(entity).slice(0, 4).map(emblem));
    const fixed = !entity.spot && (entity.classes.includes("fixture") || entity.facts.includes("fixed"));
    const kind = entity.kind === "spot" ? "spot" : fixed ? "thing" : "thing small";
    return at ? [prop(kind, entity.id, at, title(entity.name), emblem(entity), contents)] : [];
  });
  return [...exits, ...props];
}

function doorway() {
  return svg(
    "svg",
    { class: "doorway", viewBox: "0 0 60 90" },
    svg("path", { d: "M3 90V30a27 27 0 0 1 54 0V90Z", fill: "#fffaf0", stroke: "#0003" }),
    svg("path", { d: "M9 90V31a21 21 0 0 1 42 0V90Z", fill: "#43304d" }),
    svg("path", { d: "M9 90L21 74H39L51 90Z", fill: "#ffe3a1", opacity: 0.45 }),
  );
}

/** @param {Exit} exit */
function signpost(exit) {
  const text = {
    x: 30,
    y: 25,
    "text-anchor": "middle",
    "font-size": 24,
    "font-weight": 800,
    fill: "#4b2e1c",
  };
  return svg(
    "svg",
    { class: "signpost", viewBox: "0 0 60 60" },
    svg("rect", { x: 27, y: 20, width: 6, height: 40, rx: 2, fill: "#8a5a36" }),
    svg("rect", {
      x: 7,
      y: 3,
      width: 46,
      height: 28,
      rx: 6,
      fill: "#f7dca8",
      stroke: "#8a5a36",
      "stroke-width": 2.5,
    }),
    svg("text", text, ARROWS.get(exit.way) ?? "↑"),
  );
}

/**
 * Puts each label below its prop, or else above. One that fits neither way shows only when pointed at.
 * @type {(props: HTMLElement[], frame: Box) => void}
 */
export function arrangeLabels(props, frame) {
  // All the measuring comes first, so that the browser lays the page out once.
  const measured = props.map((prop) => {
    const [art, label] = /** @type {HTMLElement[]} */ ([...prop.children]);
    return { label, box: label.getBoundingClientRect(), art: art.getBoundingClientRect() };
  });

  // A label may cross the edge of a picture, but not its middle.
  const taken = measured.map(({ art: { left, right, top, bottom, width } }) => {
    const inset = width / 5;
    return { left: left + inset, right: right - inset, top: top + inset, bottom: bottom - inset };
  });
  for (const { label, box, art } of measured) {
    const dx = Math.max(0, frame.left + 3 - box.left) + Math.min(0, frame.right - 3 - box.right);
    const places = [0, art.top - box.bottom].map((dy) => ({
      dy,
      left: box.left + dx - 2,
      right: box.right + dx + 2,
      top: box.top + dy,
      bottom: box.bottom + dy,
    }));
    const free = places.find(
      (place) => place.bottom < frame.bottom && !taken.some((other) => overlap(place, other)),
    );
    if (free) taken.push(free);
    else label.classList.add("crowded");
    label.style.transform = `translate(${dx}px, ${free?.dy ?? 0}px)`;
  }
}
