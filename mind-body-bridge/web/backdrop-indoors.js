// Paints a room: its floor, its three walls and its ceiling.

import { colourOf } from "./body.js";
import { area, darker, gradient, lighter, line, paving, scatter } from "./brushes.js";
import { svg } from "./dom.js";
import { blend, hash, mix, pick } from "./maths.js";
import { SLOPE } from "./view.js";

/** @import {Canvas} from "./backdrop.js" */

const PAPERS = ["#7fb0ab", "#d79a86", "#8fa3cc", "#b797bd", "#dcb96f", "#9db785"];
const OAK = "#6e4a30";

/**
 * Each paints a wall that is `long` by `high`, from its top left corner.
 * @type {Record<string, (long: number, high: number, colour: string) => SVGElement[]>}
 */
const FINISHES = {
  plain: (long, high, colour) => [
    band(long, 0, high, lighter(colour, 0.62)),
    band(long, 0.68 * high, high, lighter(colour, 0.1)),
    line(`M0 ${0.68 * high}H${long}`, "#fffaf0", high / 40),
  ],
  paper: (long, high, colour) => [
    band(long, 0, high, lighter(colour, 0.3)),
    line(
      every(long, high / 5, (x) => `M${x} 0V${high}`),
      "#fff",
      high / 14,
      0.16,
    ),
    ...wainscot(long, high, lighter(colour, 0.78)),
  ],
  panels: (long, high, colour) => [
    band(long, 0, high, lighter(colour, 0.22)),
    ...wainscot(long, high, "#a06e46"),
  ],
  timber: (long, high, colour) => [
    band(long, 0, high, lighter(colour, 0.8)),
    line(
      every(
        long,
        high * 0.62,
        (x, i) => `M${x} 0V${high}${i % 2 ? `M${x - high / 4} 0L${x} ${high / 4}L${x + high / 4} 0` : ""}`,
      ),
      OAK,
      high / 20,
    ),
    ...wainscot(long, high, "#96653f"),
  ],
  planks: (long, high, colour) => [
    band(long, 0, high, blend(colour, "#b98a58", 0.7)),
    line(
      every(long, high / 7, (x) => `M${x} 0V${high}`),
      OAK,
      1.5,
      0.45,
    ),
    line(`M0 ${0.66 * high}H${long}`, OAK, high / 24, 0.8),
  ],
  brick: (long, high, colour) => courses(long, high, lighter(blend(colour, "#d98a62", 0.7), 0.35), 12, 0.35),
  stone: (long, high, colour) => courses(long, high, darker(colour, 0.14), 6, -0.3),
};

/** @type {(long: number, top: number, bottom: number, fill: string) => SVGElement} */
const band = (long, top, bottom, fill) => area(`M0 ${top}H${long}V${bottom}H0Z`, fill);

/** @type {(long: number, gap: number, draw: (x: number, i: number) => string) => string} From end to end. */
function every(long, gap, draw) {
  const count = Math.max(1, Math.round(long / gap));
  return Array.from({ length: count + 1 }, (_, i) => draw((long * i) / count, i)).join("");
}

/** @type {(long: number, high: number, colour: string) => SVGElement[]} */
function wainscot(long, high, colour) {
  const [top, inset] = [0.7 * high, high / 22];
  const wide = long / Math.max(1, Math.round(long / (high * 0.36)));
  const panels = every(
    long,
    wide,
    (x) => `M${x + inset} ${top + inset}h${wide - 2 * inset}V${high - 1.6 * inset}H${x + inset}Z`,
  );
  return [
    band(long, top, high, colour),
    line(panels, darker(colour, 0.22), 1.5),
    line(`M0 ${top}H${long}`, darker(colour, 0.15), high / 40),
  ];
}

/** @type {(long: number, high: number, colour: string, rows: number, mortar: number) => SVGElement[]} */
function courses(long, high, colour, rows, mortar) {
  const [tall, wide] = [high / rows, (2.2 * high) / rows];
  const shades = ["", "", ""];
  for (let row = 0; row < rows; row++) {
    for (let x = (-(row % 2) * wide) / 2; x < long; x += wide) {
      shades[Math.floor(3 * hash(`${row} ${x}`))] += `M${x} ${row * tall}h${wide}v${tall}h${-wide}Z`;
    }
  }
  const stroke = mortar > 0 ? lighter(colour, mortar) : darker(colour, -mortar);
  return shades.map((d, i) =>
    svg("path", { d, fill: darker(colour, 0.05 * i), stroke, "stroke-width": 1.8 }),
  );
}

/** @type {(canvas: Canvas) => SVGElement[]} */
export function indoors({ place, setting, view, marks }) {
  const { width, height, horizon, ceiling, inset, unit } = view;
  const own = colourOf(place, [setting.colour]);
  const isPapered = ["plain", "paper", "panels"].includes(setting.back);
  const wall = isPapered ? blend(pick(PAPERS, `${place.id} wall`), own, place.colour ? 0.55 : 0) : own;
  const floor = setting.ground === "boards" ? blend(own, "#d2a06a", 0.75) : lighter(own, 0.3);
  const high = horizon - ceiling;
  const trim = setting.back === "stone" ? darker(wall, 0.45) : isPapered ? "#fffaf0" : OAK;
  /** @type {(long: number, transform: string, shade: number) => SVGElement} */
  const face = (long, transform, shade) =>
    svg(
      "g",
      { transform },
      svg(
        "svg",
        { width: long, height: high },
        ...FINISHES[setting.back](long, high, wall),
        line(`M0 ${high}H${long}`, trim, high / 14),
        area(`M0 0H${long}V${high}H0Z`, "#2a1840", shade),
      ),
    );
  const top = isPapered ? lighter(wall, 0.7) : darker(wall, 0.42);
  const beams = every(
    width - 2 * inset,
    unit,
    (x) => `M${inset + x} ${ceiling}L${mix(width / 2, inset + x, 1.25)} 0`,
  );
  const drop = inset * SLOPE;
  // A side wall is taller at the front, so a second copy fills the gap above the first.
  const sides = [ceiling - high / 2, ceiling].flatMap((y) => [
    `matrix(-1 ${SLOPE} 0 1 ${inset} ${y})`,
    `matrix(1 ${SLOPE} 0 1 ${width - inset} ${y})`,
  ]);
  const cornice = `M0 ${ceiling - inset / 3}L${inset} ${ceiling}H${width - inset}L${width} ${ceiling - inset / 3}`;
  const hasRug =
    setting.ground === "boards" &&
    ["paper", "panels", "timber"].includes(setting.back) &&
    !marks.some(({ prop }) => prop.piece?.name === "rug");
  return [
    gradient("depth", "#2a184055", "#2a184000"),
    area(`M0 ${horizon}H${width}V${height}H0Z`, floor),
    ...paving(setting.ground, floor, view),
    ...(hasRug ? rug(view, pick(["#b8504e", "#4f7fa8", "#5c8f6c"], place.id)) : []),
    area(`M0 ${horizon}H${width}v${drop + unit * 0.4}H0Z`, "url(#depth)"),
    ...sides.map((transform) => face(inset, transform, 0.2)),
    face(width - 2 * inset, `translate(${inset} ${ceiling})`, 0),
    area(`${cornice}V0H0Z`, top),
    line(beams, isPapered ? darker(top, 0.07) : darker(top, 0.35), unit / 14),
    line(cornice, trim, high / 28),
  ];
}

/** @type {(view: Canvas["view"], colour: string) => SVGElement[]} */
function rug({ width, height, horizon, unit }, colour) {
  const [cx, cy, rx, ry] = [width / 2, mix(horizon, height, 0.58), width * 0.3, (height - horizon) * 0.22];
  const rings = scatter("", 4, (_a, _b, i) => {
    const [inward, fill] = [
      [0, 0.07, 0.1, 0.3][i] * unit,
      i % 2 ? lighter(colour, i > 1 ? 0.25 : 0.7) : colour,
    ];
    return svg("ellipse", {
      cx,
      cy,
      rx: Math.max(0, rx - inward * 1.6),
      ry: Math.max(0, ry - inward * 0.8),
      fill,
    });
  });
  return [svg("g", { opacity: 0.6 }, ...rings)];
}
