// Paints the open air: the sky, the skyline, the ground, and paths to the ways out.

import { colourOf } from "./body.js";
import { area, darker, gradient, lighter, line, paving, scatter } from "./brushes.js";
import { svg } from "./dom.js";
import { blend, mix, pick } from "./maths.js";

/** @import {Canvas} from "./backdrop.js" */

const LEAF = "#4f9a62";
const HAZE = "#a9cfde";
/** How far water stops short of the horizon, in body heights, so that what stands there is on land. */
const SHORE = 0.16;

/** @type {Record<string, (canvas: Canvas, green: string) => SVGElement[]>} */
const SKYLINES = {
  hills: (canvas, green) => [...hills(canvas, green), ...bushes(canvas, green)],
  firs: (canvas, green) => [
    ...hills(canvas, green),
    ...[0.5, 0.25, 0].map((far) => spires(canvas, 0.3, 0.75 + far, blend("#2f6e50", HAZE, far))),
  ],
  peaks: (canvas, green) => [
    spires(canvas, 2.2, 1.05, blend("#7f88ac", HAZE, 0.55)),
    spires(canvas, 1.5, 0.7, blend("#70789a", green, 0.4)),
  ],
  roofs: (canvas, green) => [...hills(canvas, green), ...roofs(canvas)],
  river: (canvas, green) => [...hills(canvas, green), ...water(canvas, 0.72)],
  sea: (canvas) => water(canvas, 0.52),
};

/** @type {(canvas: Canvas) => SVGElement[]} */
export function outdoors(canvas) {
  const { place, setting, view, light } = canvas;
  const { width, height, horizon, unit } = view;
  const ground = blend(
    setting.colour,
    colourOf(place, [setting.colour]),
    ["sand", "snow"].includes(setting.ground) ? 0.12 : 0.35,
  );
  const clouds = scatter(`${place.id} cloud`, 4, (a, b, i) =>
    svg("path", {
      d: "M-38 0a11 11 0 0 1 6-20a17 17 0 0 1 31-9a14 14 0 0 1 24 8a11 11 0 0 1 8 21Z",
      transform: `translate(${(width * (i + a)) / 4} ${horizon * mix(0.22, 0.45, b)}) scale(${(unit / 130) * mix(0.7, 1.1, a)})`,
      fill: lighter(light.sky[1], 0.7),
      opacity: light.isDark ? 0.25 : 0.9,
    }),
  );
  const sun = {
    cx: width * mix(0.06, 0.94, light.arc ?? 0),
    cy: horizon * mix(0.62, 0.16, Math.sin(Math.PI * (light.arc ?? 0))),
  };
  const suns = light.arc === undefined || light.isDark ? [] : [0.3, 0.19];
  return [
    gradient("sky", ...light.sky),
    gradient("ground", lighter(ground, 0.25), blend(ground, darker(ground, 0.5), 0.16)),
    area(`M0 0H${width}V${horizon}H0Z`, "url(#sky)"),
    ...suns.map((r, i) =>
      svg("circle", { ...sun, class: "sun", r: r * unit, fill: "#ffeb9a", opacity: i ? 1 : 0.35 }),
    ),
    ...clouds,
    area(`M0 ${horizon - (setting.back === "sea" ? SHORE * unit : 1)}H${width}V${height}H0Z`, "url(#ground)"),
    ...SKYLINES[setting.back](canvas, setting.ground === "snow" ? "#f4f8ff" : "#93c87c"),
    ...paving(setting.ground, ground, view),
    ...cover(canvas, ground),
  ];
}

/** @type {(canvas: Canvas, green: string) => SVGElement[]} */
function hills({ place, view: { width, horizon } }, green) {
  return scatter(`${place.id} hill`, 7, (a, b, i) => {
    const [x, half, high] = [
      (width * (((i * 3) % 7) + a)) / 7,
      Math.max(width, 600) * mix(0.18, 0.28, b),
      horizon * mix(0.5, 0.22, i / 6),
    ];
    return area(
      `M${x - half} ${horizon}Q${x} ${horizon - 2 * high} ${x + half} ${horizon}Z`,
      blend(green, HAZE, mix(0.75, 0.2, i / 6)),
    );
  });
}

/** @type {(canvas: Canvas, green: string) => SVGElement[]} */
function bushes({ place, view: { width, horizon, unit } }, green) {
  const count = width / (unit * 0.2);
  return scatter(`${place.id} bush`, count, (a, b, i) => {
    const r = unit * mix(0.12, 0.26, b * b);
    return area(
      `M${(width * (i + a)) / count - r} ${horizon + 2}a${r} ${r} 0 0 1 ${2 * r} 0Z`,
      blend(green, LEAF, mix(0.5, 0.9, a)),
    );
  });
}

/** @type {(canvas: Canvas, wide: number, high: number, fill: string) => SVGElement} A row of trees or of mountains. */
function spires({ place, view: { width, horizon, unit } }, wide, high, fill) {
  const each = scatter(`${place.id}${high}`, width / (unit * wide) + 1, (a, b, i) => {
    const [half, tall] = [unit * wide * 0.9, unit * high * mix(0.65, 1, b)];
    return `M${(i + a - 0.5) * unit * wide - half} ${horizon + 1}l${half} ${-tall}l${half} ${tall}Z`;
  });
  return area(each.join(""), fill);
}

/** @type {(canvas: Canvas) => SVGElement[]} */
function roofs({ place, light, view: { width, horizon, unit } }) {
  const wide = unit * 0.8;
  return scatter(`${place.id} roof`, width / wide, (a, b, i) => {
    const [x, eaves] = [i * wide, horizon - unit * mix(0.7, 1.05, a)];
    const gable = `M${x} ${eaves}l${wide / 2} ${-unit * mix(0.22, 0.36, b)}L${x + wide} ${eaves}`;
    const panes = [0.18, 0.6].flatMap((u) =>
      [0.06, 0.4].map(
        (v) => `M${x + u * wide} ${eaves + v * unit}h${wide * 0.22}v${unit * 0.2}h${-wide * 0.22}Z`,
      ),
    );
    return [
      area(
        `${gable}V${horizon}H${x}Z`,
        blend(pick(["#e8b8a0", "#f0dcb0", "#b8ccc0", "#c8c0dc", "#d89c88"], `${a}`), HAZE, 0.15),
      ),
      line(gable, "#8a6a70", unit / 16),
      area(panes.join(""), light.isDark ? "#ffe27a" : "#7f98b0"),
    ];
  }).flat();
}

/** @type {(canvas: Canvas, from: number) => SVGElement[]} It reaches from that share of the sky's height. */
function water({ view: { width, horizon, unit } }, from) {
  const far = horizon * from;
  /** @type {(y: number, long: number) => string} */
  const swell = (y, long) =>
    `M${-((y * 7) % long)} ${y}${`q${long / 2} ${long / 7} ${long} 0`.repeat(Math.ceil(width / long) + 1)}`;
  const crests = [0.2, 0.42, 0.7]
    .map((v) => swell(mix(far, horizon - SHORE * unit, v), unit * mix(0.3, 0.9, v)))
    .join("");
  const shore = swell(horizon - SHORE * unit, unit);
  return [
    gradient("sea", "#3f8fc4", "#8fdad8"),
    area(`${shore}V${far}H-200Z`, "url(#sea)"),
    line(crests, "#fff", 2, 0.55),
    line(shore, "#fff", 5, 0.9),
  ];
}

/** @type {(canvas: Canvas, ground: string) => SVGElement[]} What grows or lies on ground that is not paved. */
function cover({ place, setting, view, marks }, ground) {
  const { width, height, horizon, unit } = view;
  if (setting.ground === "cobbles" || setting.ground === "flags") return [];
  /** @type {(what: string, count: number, draw: (size: number) => string) => string} */
  const strew = (what, count, draw) =>
    scatter(
      `${place.id}${what}`,
      count,
      (a, b) =>
        `M${width * a} ${mix(horizon + unit * 0.3, height, b)}${draw((unit / 110) * mix(0.6, 1.2, b))}`,
    ).join("");
  const isGreen = setting.ground === "grass" || setting.ground === "road";
  const hub = { x: width / 2, y: mix(horizon, height, 0.55) };
  const exits = marks.filter(({ prop }) => prop.kind === "exit");
  const ends = exits.map(({ x, y, prop }) => {
    if (prop.zone === "front") return { x, y: height + unit / 2 };
    return {
      x: /way_(we|ea)st/.test(prop.piece?.name ?? "") ? (x < hub.x ? 0 : width) : x,
      y: y + unit * 0.16,
    };
  });
  // A lone path crosses the place, and does not stop in the middle of a field.
  const isRoad = setting.ground === "road";
  if (ends.length === 1 && !isRoad)
    ends.push({ x: width * 0.3, y: ends[0].y > height ? horizon + unit * 0.16 : height + unit / 2 });
  const paths =
    ends.length === 2 && !isRoad
      ? [`M${ends[0].x} ${ends[0].y}Q${hub.x + unit / 2} ${hub.y} ${ends[1].x} ${ends[1].y}`]
      : ends.map(({ x, y }) => `M${x} ${y}Q${mix(x, hub.x, 0.1)} ${hub.y} ${hub.x} ${hub.y}`);
  const road = `M${-unit} ${hub.y + unit * 0.3}Q${width * 0.25} ${hub.y - unit * 0.2} ${hub.x} ${hub.y}T${width + unit} ${hub.y - unit * 0.1}`;
  const earth = isGreen
    ? blend(ground, "#f0dcaa", 0.8)
    : setting.ground === "snow"
      ? "#d8e0f0"
      : lighter(ground, 0.4);
  /** @type {(colour: string, more: number) => SVGElement[]} */
  const ways = (colour, more) => [
    line(paths.join(""), colour, unit * 0.34 + more),
    line(isRoad ? road : "", colour, unit * 0.85 + more),
  ];
  return [
    area(
      strew("patch", 12, (s) => `a${110 * s} ${22 * s} 0 1 0 1 0`),
      "#fff",
      0.07,
    ),
    isGreen
      ? line(
          strew(
            "tuft",
            90,
            (s) => `l${-2 * s} ${-5 * s}m${5 * s} ${5 * s}v${-7 * s}m${3 * s} ${7 * s}l${2 * s} ${-5 * s}`,
          ),
          blend(ground, "#2f7d4b", 0.4),
          1.4,
        )
      : line(
          strew("grit", 110, (s) => `h${4 * s}`),
          darker(ground, setting.ground === "snow" ? 0.08 : 0.2),
          2.5,
          0.6,
        ),
    ...(isGreen ? ["#fff", "#ffe680", "#ffd0e0"] : []).map((colour) =>
      line(
        strew(colour, 10, (s) => `h.1m${7 * s} ${3 * s}h.1`),
        colour,
        unit / 30,
      ),
    ),
    ...ways(darker(earth, 0.1), 4),
    ...ways(earth, 0),
  ];
}
