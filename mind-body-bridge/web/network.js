// Draws the plan network: each plan's steps from top to bottom, its causal links, and the threats to them.
//
// A step has one rail, on the outer side, which branches to each fact that it gives a later step. Threats
// have rails of their own on the inner side, so no line ever crosses a word.

import { capital, html, LIST, svg } from "./dom.js";
import { code, spaced } from "./mind.js";

/** @import {Names, Plan, Portrait, Threat} from "./mind.js" */

/** In pixels. The drawing's type is monospaced, so that it can be wrapped without being measured. */
const [LETTER, LINE, LANE] = [6.7, 15, 8];
const LEAST_PAIRED = 520;
const HUES = 5;

/** @typedef {{x: number, y: number}} Point */
/**
 * Where a threat's line may start or end, by a step's or a link's index.
 * @typedef {{node: SVGElement, height: number, steps: Point[], links: Point[]}} Drawing
 */

/** @type {(portrait: Portrait, name: Names, width: number) => Node[]} */
export function network({ plans, threats }, name, width) {
  if (plans.length === 0) return [];
  const culprits = Map.groupBy(threats, ({ plan, step }) => `${plan} ${step}`);
  const gutter = 16 + Math.min(culprits.size * LANE, 48);
  const isPaired = plans.length > 1 && width >= LEAST_PAIRED;
  const column = isPaired ? (width - gutter) / 2 : width - (culprits.size > 0 ? gutter : 0);
  const heights = isPaired ? [0, 0] : [0];
  const drawings = new Map(
    plans.map((plan) => {
      const side = heights.indexOf(Math.min(...heights));
      /** @type {(x: number) => number} The second column is the first in a mirror. */
      const across = (x) => (side ? width - x : x);
      const drawing = draw(plan, threats, name, { across, top: heights[side], width: column });
      heights[side] += drawing.height + 12;
      return [plan.id, drawing];
    }),
  );
  const lines = [...culprits.values()].flatMap((own, lane) =>
    own.flatMap(({ plan, step, victim, link }) => {
      const [from, to] = [drawings.get(plan)?.steps[step], drawings.get(victim)?.links[link]];
      const rail = column + 12 + ((gutter - 16) * lane) / culprits.size;
      return from && to ? svg("g", { class: "threat" }, ...arrow(from, rail, to)) : [];
    }),
  );
  const height = Math.max(...heights) - 10;
  const nodes = [...drawings.values()].map(({ node }) => node);
  return [
    html("ul", { class: "threats" }, ...[...culprits.values()].flatMap((own) => told(own, plans, name))),
    svg("svg", { class: "network", viewBox: `0 0 ${width} ${height}`, role: "list" }, ...nodes, ...lines),
  ];
}

/** @type {(plan: Plan, name: Names) => string} */
const heading = (plan, name) => `${capital(name(plan.author))}'s plan ${plan.id}`;

/** @type {(threats: Threat[], plans: Plan[], name: Names) => Node[]} All that one step threatens, in words. */
function told(threats, plans, name) {
  const culprit = plans.find(({ id }) => id === threats[0].plan);
  return plans.flatMap((victim) => {
    const facts = threats
      .filter((each) => each.victim === victim.id)
      .map(({ link }) => victim.links[link].fact);
    if (!culprit || facts.length === 0) return [];
    const parts = LIST.formatToParts(new Set(facts)).map(({ type, value }) =>
      type === "element" ? code(value) : value,
    );
    const { actor, act } = culprit.steps[threats[0].step];
    const needs = `, which ${heading(victim, name)} needs.`;
    return html(
      "li",
      {},
      html("b", {}, "Threat: "),
      `${capital(name(actor))}'s `,
      code(act),
      " could undo ",
      ...parts,
      needs,
    );
  });
}

/**
 * @param {Plan} plan @param {Threat[]} threats @param {Names} name
 * @param {{across: (x: number) => number, top: number, width: number}} frame
 * @returns {Drawing}
 */
function draw(plan, threats, name, { across, top, width }) {
  const lanes = lanesOf(plan);
  const count = Math.max(0, ...lanes.values()) + 1;
  const lane = Math.min(LANE, 56 / count);
  const [inner, outer] = [width - 8, 16 + count * lane];
  const room = Math.floor((inner - outer - 12) / LETTER);
  const isMirrored = across(0) > 0;
  const anchor = isMirrored ? "end" : "start";
  /** @type {SVGElement[]} */
  const parts = [];
  let y = top + 8;

  /** @type {(kind: string, lines: string[], x: number) => void} */
  function write(kind, lines, x) {
    const spans = lines.map((text, i) => svg("tspan", { x: across(x), y: y + 11 + i * LINE }, `${text} `));
    parts.push(svg("text", { class: kind, "text-anchor": anchor }, ...spans));
    y += lines.length * LINE;
  }
  /** @type {(kind: string, from: number, to: number, y: number, height: number) => SVGElement} */
  const rect = (kind, from, to, y, height) =>
    svg("rect", { class: kind, x: Math.min(across(from), across(to)), y, width: to - from, height, rx: 7 });
  /** @type {(kind: string, text: string) => number} Gives the height of its middle. */
  function box(kind, text) {
    const lines = wrap(text, room);
    const height = lines.length * LINE + 8;
    parts.push(rect(`step ${kind}`, outer, inner, y, height));
    y += 4;
    write("act", lines, outer + 7);
    y += 9;
    return y - 5 - height / 2;
  }

  /** @type {(steps: Point[], links: Point[]) => Drawing} */
  function framed(steps, links) {
    const height = y + 3 - top;
    const frame = rect("plan", 1, width - 1, top + 1, height);
    return {
      node: svg("g", { role: "listitem", "data-key": plan.id }, frame, ...parts),
      height,
      steps,
      links,
    };
  }

  const whole = Math.floor((width - 20) / LETTER);
  write("heading", wrap(heading(plan, name), whole), 10);
  write("flags", wrap(plan.flags.map(spaced).join(", "), whole), 10);
  y += 5;
  if (plan.steps.length === 0) {
    write("act", ["It has no steps."], 10);
    y += 5;
    return framed([], []);
  }
  /** @type {Map<number | null, number>} */
  const middles = new Map([[null, box("end", "Now")]]);
  /** @type {Point[]} */
  const links = [];
  const isShared = plan.steps.some(({ actor }) => actor !== plan.author);
  const broken = new Set(threats.filter(({ victim }) => victim === plan.id).map(({ link }) => link));

  for (const to of [...plan.steps.keys(), null]) {
    const needs = [...plan.links.entries()].filter(([, link]) => link.to === to);
    // Facts from one step share a label, but one that is threatened stands alone.
    const groups = Map.groupBy(needs, ([index, { from }]) => (broken.has(index) ? `!${index}` : from));
    for (const group of groups.values()) {
      const [[index, { from }]] = group;
      const lines = wrap(group.map(([, { fact }]) => fact).join(", "), room);
      const rail = across(outer - 8 - (lanes.get(from) ?? 0) * lane);
      const [start, end] = [middles.get(from) ?? y, y + 7.5].map((at) => ({ x: across(outer), y: at }));
      const hue = from === null ? "given" : `hue-${from % HUES}`;
      parts.push(svg("g", { class: `link ${hue}` }, ...arrow(start, rail, { ...end, x: across(outer + 4) })));
      // Two plans that threaten each other often do so at one height, and their arrows must not merge.
      links[index] = { x: across(outer + 11 + lines[0].length * LETTER), y: end.y + (isMirrored ? 3 : -3) };
      write(`fact ${broken.has(index) ? "broken" : hue}`, lines, outer + 7);
    }
    y += 2;
    if (to === null) break;
    const isCulprit = threats.some((threat) => threat.plan === plan.id && threat.step === to);
    const { actor, act, is_awaited: isAwaited } = plan.steps[to];
    const who = isShared ? `${capital(name(actor))}: ` : "";
    middles.set(
      to,
      box(isCulprit ? "culprit" : "", `${to + 1}. ${who}${act}${isAwaited ? " (awaited)" : ""}`),
    );
  }
  const aims = plan.aims.map(({ who, words }) => `${capital(name(who))}: ${words}`);
  box("end aims", aims.join("; ") || "Done");

  const steps = plan.steps.map((_, index) => ({ x: across(inner), y: middles.get(index) ?? 0 }));
  return framed(steps, links);
}

/**
 * The lane of each step's rail, counted outwards. Short rails go nearest, so that few cross.
 * @param {Plan} plan
 */
function lanesOf({ steps, links }) {
  const rails = [...Map.groupBy(links, ({ from }) => from)].map(([from, own]) => ({
    from,
    start: from ?? -1,
    end: Math.max(...own.map(({ to }) => to ?? steps.length)),
  }));
  rails.sort(
    (a, b) => Number(a.from === null) - Number(b.from === null) || a.end - a.start - (b.end - b.start),
  );
  /** @type {Map<number | null, number>} */
  const lanes = new Map();
  for (const rail of rails) {
    const taken = rails.filter(({ start, end }) => start < rail.end && rail.start < end);
    let lane = 0;
    while (taken.some(({ from }) => lanes.get(from) === lane)) lane++;
    lanes.set(rail.from, lane);
  }
  return lanes;
}

/** @type {(from: Point, rail: number, to: Point) => SVGElement[]} Out to the rail, along it, and back in. */
function arrow(from, rail, to) {
  const [out, back] = [Math.sign(rail - from.x), Math.sign(to.x - rail)];
  const bend = Math.min(5, Math.abs(to.y - from.y) / 2);
  const down = Math.sign(to.y - from.y) * bend;
  const leave = `M${from.x} ${from.y}H${rail - out * bend}Q${rail} ${from.y} ${rail} ${from.y + down}`;
  const arrive = `V${to.y - down}Q${rail} ${to.y} ${rail + back * bend} ${to.y}H${to.x - back * 4}`;
  return [
    svg("path", { class: "shaft", d: leave + arrive }),
    svg("path", { class: "head", d: `M${to.x} ${to.y}l${-back * 6} -3.5v7Z` }),
  ];
}

/** @type {(text: string, room: number) => string[]} It breaks between facts if it can, and else between words. */
function wrap(text, room) {
  const most = Math.max(8, room);
  const pieces = text
    .split(/(?<=\),|;) (?![^(]*\))/)
    .flatMap((piece) => (piece.length > most ? piece.split(" ") : piece))
    .flatMap((piece) => piece.match(new RegExp(`.{1,${most}}`, "gu")) ?? []);
  /** @type {string[]} */
  const lines = [];
  for (const piece of pieces) {
    const longer = `${lines.at(-1)} ${piece}`;
    if (lines.length > 0 && longer.length <= most) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines;
}
