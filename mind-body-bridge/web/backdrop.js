// Paints the ground of a place and what is behind it, from its colour and its id.

import { colourOf } from "./body.js";
import { svg } from "./dom.js";
import { blend, hash, mix, pick } from "./maths.js";
import { night } from "./night.js";

/** @import {Layout} from "./layout.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {View} from "./view.js" */

const OPEN_AIR = /\b(playground|garden|park|field|meadow|lane|street|road|drive|yard|forest|wood|hill)s?\b/i;
const SHORE = /\b(beach|shore|seaside)(e?s)?\b/i;
const STONE = /\b(\w*chamber|passage|tomb|crypt|cellar|cave|dungeon|turret|church|chapel)s?\b/i;
const GRASSES = ["#9bd07a", "#a5d27c", "#93cd85"];
const FLOORS = ["#d9b382", "#d3a67c", "#dcc08f", "#c9a98c"];
const WALLS = ["#7fb0ab", "#d79a86", "#8fa3cc", "#b797bd", "#dcb96f", "#9db785"];

/** @param {Entity} place A pack does not say, so this goes by its words. */
export const isOutdoors = (place) =>
  OPEN_AIR.test(place.name) || SHORE.test(place.name) || /\b(grass|lawn)\b/i.test(place.look);

/** @type {(layout: Layout, view: View) => SVGSVGElement} */
export function backdrop(layout, view) {
  const { place } = layout;
  const inside = STONE.test(place.name) ? vault : indoors;
  const paint = SHORE.test(place.name) ? shore : isOutdoors(place) ? outdoors : inside;
  return svg(
    "svg",
    { class: "backdrop", viewBox: `0 0 ${view.width} ${view.height}` },
    ...paint(layout, view),
    ...night(layout, view, isOutdoors(place)),
  );
}

/** @type {(id: string, from: string, to: string) => SVGElement} */
const gradient = (id, from, to) =>
  svg(
    "linearGradient",
    { id, x2: 0, y2: 1 },
    svg("stop", { offset: 0, "stop-color": from }),
    svg("stop", { offset: 1, "stop-color": to }),
  );

/** @type {(layout: Layout, view: View) => SVGElement[]} */
function outdoors(layout, view) {
  const { width, height, horizon, unit } = view;
  const ground = colourOf(layout.place, GRASSES);
  /** @type {(what: string, count: number, make: (a: number, b: number, i: number) => SVGElement) => SVGElement[]} */
  const scatter = (what, count, make) =>
    Array.from({ length: count }, (_, i) =>
      make(hash(`${layout.place.id}${what}${i}`), hash(`${i}${what}`), i),
    );

  const clouds = scatter("cloud", 4, (a, b, i) =>
    svg("path", {
      d: "M-38 0a11 11 0 0 1 6-20a17 17 0 0 1 31-9a14 14 0 0 1 24 8a11 11 0 0 1 8 21Z",
      transform: `translate(${(width * (i + a)) / 4} ${horizon * mix(0.3, 0.55, b)}) scale(${(unit / 130) * mix(0.7, 1.1, a)})`,
      fill: "#fff",
      opacity: 0.9,
    }),
  );
  const hills = scatter("hill", 7, (a, b, i) =>
    svg("ellipse", {
      cx: (width * (((i * 3) % 7) + a)) / 7,
      cy: horizon * 1.15,
      rx: width * mix(0.14, 0.22, b),
      ry: horizon * mix(0.66, 0.36, i / 6),
      fill: blend(ground, "#a9d3de", mix(0.75, 0.3, i / 6)),
    }),
  );
  const count = Math.ceil(width / (unit * 0.2));
  const bushes = scatter("bush", count, (a, b, i) =>
    svg("circle", {
      cx: (width * (i + a)) / count,
      cy: horizon + 2,
      r: unit * mix(0.09, 0.2, b * b),
      fill: blend(ground, "#2f7d5b", mix(0.35, 0.6, a)),
    }),
  );
  const patches = scatter("patch", 12, (a, b) =>
    svg("ellipse", {
      cx: width * a,
      cy: mix(horizon + unit * 0.4, height, b),
      rx: unit * mix(0.7, 1.5, b),
      ry: unit * mix(0.14, 0.36, b),
      fill: "#fff",
      opacity: 0.07,
    }),
  );
  const plants = scatter("plant", 130, (a, b, i) => {
    const transform = `translate(${width * a} ${mix(horizon + 12, height, b)}) scale(${(unit / 110) * mix(0.6, 1.2, b)})`;
    const line = { transform, fill: "none", "stroke-linecap": "round" };
    return i % 4
      ? svg("path", {
          ...line,
          d: "M-3 0l-2-5M0 0v-7M3 0l2-5",
          stroke: blend(ground, "#2f7d4b", 0.4),
          "stroke-width": 1.5,
        })
      : svg("path", {
          ...line,
          d: "M0 0h.1M7 3h.1",
          stroke: pick(["#fff", "#ffe680", "#ffd0e0"], `${i}`),
          "stroke-width": 4,
        });
  });
  const trail = {
    d: trails(layout, view),
    fill: "none",
    "stroke-linecap": "round",
    "stroke-width": unit * 0.15,
  };
  return [
    gradient("sky", "#8fd0f5", "#f0f9f4"),
    gradient("ground", blend(ground, "#fbf6c8", 0.35), blend(ground, "#3f9455", 0.18)),
    svg("rect", { width, height: horizon + 1, fill: "url(#sky)" }),
    ...clouds,
    ...hills,
    ...bushes,
    svg("rect", { y: horizon, width, height: height - horizon, fill: "url(#ground)" }),
    ...patches,
    ...plants,
    svg("path", { ...trail, stroke: "#f6e7b8", opacity: 0.6 }),
  ];
}

/** @type {(layout: Layout, view: View) => SVGElement[]} */
function shore({ place }, { width, height, horizon, unit }) {
  const sand = colourOf(place, ["#e6d3a3"]);
  const sea = horizon * 0.55;
  /** @type {(y: number, long: number) => string} */
  const swell = (y, long) =>
    `M${-long * hash(`${y}`)} ${y}${`q${long / 2} ${long / 7} ${long} 0`.repeat(Math.ceil(width / long) + 1)}`;
  const crests = [0.2, 0.42, 0.7].map((v) => swell(mix(sea, horizon, v), unit * mix(0.3, 0.9, v))).join("");
  const foam = { stroke: "#fff", "stroke-linejoin": "round" };
  return [
    gradient("sky", "#8fd0f5", "#f0f9f4"),
    gradient("sea", "#3f8fc4", "#8fdad8"),
    gradient("ground", blend(sand, "#7a6a50", 0.15), blend(sand, "#fff6e0", 0.4)),
    svg("rect", { width, height: sea + 1, fill: "url(#sky)" }),
    svg("rect", { y: sea, width, height: horizon - sea + unit * 0.2, fill: "url(#sea)" }),
    svg("path", { ...foam, d: crests, fill: "none", "stroke-width": 2.5, opacity: 0.6 }),
    svg("path", {
      ...foam,
      d: `${swell(horizon, unit)}V${height + 9}H-9Z`,
      fill: "url(#ground)",
      "stroke-width": 7,
    }),
  ];
}

/** @type {(layout: Layout, view: View) => string} Worn paths, by the shortest tree that joins the spots. */
function trails(layout, view) {
  const left = layout.spots.slice(0, 80).map((spot) => view.project({ ...spot, side: 0 }));
  const joined = left.splice(0, 1);
  let path = "";
  while (left.length > 0) {
    const pairs = joined.flatMap((a) => left.map((b) => ({ a, b, gap: Math.hypot(a.x - b.x, a.y - b.y) })));
    const { a, b } = pairs.reduce((best, pair) => (pair.gap < best.gap ? pair : best));
    joined.push(...left.splice(left.indexOf(b), 1));
    const bend = left.length % 2 ? 0.2 : -0.2;
    path += `M${a.x} ${a.y}Q${(a.x + b.x) / 2 + (b.y - a.y) * bend} ${(a.y + b.y) / 2 - (b.x - a.x) * bend} ${b.x} ${b.y}`;
  }
  return path;
}

/** @type {(layout: Layout, view: View) => SVGElement[]} */
function indoors({ place }, { width, height, horizon, unit }) {
  const ground = colourOf(place, FLOORS);
  const wall = blend(pick(WALLS, `${place.id} wall`), ground, place.colour ? 0.5 : 0);
  const dado = horizon * 0.68;
  let [boards, stripes, panels] = ["", "", ""];
  for (let i = -12; i <= 12; i++) {
    const x = width / 2 + (i * width) / 16;
    boards += `M${x} ${horizon}L${width / 2 + (i * width) / 10} ${height}`;
    stripes += `M${x} 0V${dado}`;
    if (i % 2 === 0) panels += `M${x + 8} ${dado + 10}h${width / 8 - 16}V${horizon - 14}H${x + 8}Z`;
  }
  const rug = {
    cx: width / 2,
    cy: mix(horizon, height, 0.58),
    rx: width * 0.33,
    ry: (height - horizon) * 0.23,
  };
  const hem = { ...rug, rx: rug.rx * 0.93, ry: rug.ry * 0.87, fill: "none", stroke: "#fff", opacity: 0.5 };
  return [
    gradient("wall", blend(wall, "#2a1840", 0.12), blend(wall, "#ffffff", 0.35)),
    gradient("ground", blend(ground, "#4a2a30", 0.2), blend(ground, "#fff6e0", 0.3)),
    svg("rect", { width, height: horizon, fill: "url(#wall)" }),
    svg("path", { d: stripes, stroke: "#fff", "stroke-width": width / 40, opacity: 0.1 }),
    svg("rect", { y: dado, width, height: horizon - dado, fill: blend(wall, "#fff8ea", 0.65) }),
    svg("path", { d: panels, fill: "none", stroke: wall, "stroke-width": 2, opacity: 0.55 }),
    svg("path", { d: `M0 ${dado}H${width}M0 ${horizon - 2}H${width}`, stroke: "#fffaf0", "stroke-width": 6 }),
    svg("rect", { y: horizon, width, height: height - horizon, fill: "url(#ground)" }),
    svg("path", { d: boards, stroke: "#4a2a30", "stroke-width": 1.5, opacity: 0.13 }),
    svg("ellipse", { ...rug, fill: wall, opacity: 0.6 }),
    svg("ellipse", { ...hem, "stroke-width": 3, "stroke-dasharray": `${unit / 14} ${unit / 20}` }),
  ];
}

/** @type {(layout: Layout, view: View) => SVGElement[]} */
function vault({ place }, { width, height, horizon }) {
  const stone = colourOf(place, ["#dcb877", "#d2ae84", "#c8b596"]);
  const [long, high] = [width / 8, horizon / 5];
  const blocks = Array.from({ length: 45 }, (_, i) => {
    const row = Math.floor(i / 9);
    const at = { x: ((i % 9) - (row % 2) / 2) * long + 1.5, y: row * high + 1.5 };
    const fill = blend(stone, "#4a2a30", 0.34 - 0.05 * row + 0.14 * hash(`${place.id} block ${i}`));
    return svg("rect", { ...at, width: long - 3, height: high - 3, rx: 5, fill });
  });
  let joints = "";
  for (let i = -6; i <= 6; i++) {
    joints += `M${width / 2 + i * long} ${horizon}L${width / 2 + i * long * 1.6} ${height}`;
    if (i > 0) joints += `M0 ${mix(horizon, height, (i / 6) ** 1.4)}H${width}`;
  }
  return [
    gradient("ground", blend(stone, "#4a2a30", 0.25), blend(stone, "#fff6e0", 0.35)),
    svg("rect", { width, height: horizon, fill: blend(stone, "#4a2a30", 0.58) }),
    ...blocks,
    svg("rect", { y: horizon, width, height: height - horizon, fill: "url(#ground)" }),
    svg("path", { d: joints, stroke: "#4a2a30", "stroke-width": 2, opacity: 0.12 }),
  ];
}
