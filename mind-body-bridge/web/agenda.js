// How a mind chooses: its agenda, the decisions that it has made, and why it does not do something.

import { html, svg } from "./dom.js";
import {
  aside,
  chip,
  code,
  figure,
  line,
  particulars,
  present,
  reasoned,
  sentence,
  signed,
  titled,
  whereWritten,
} from "./mind.js";

/** @import {Candidate, Decision, Portrait, Written} from "./mind.js" */

const COMPONENTS = ["drive", "fit", "binding", "noise"];
const RANKS = ["free", "answering", "directed", "unbreakable"];
/** A part of a bar that is narrower than this, in per cent, has no room for its number. */
const LEAST_LABELLED = 11;

/** @type {(candidate: Candidate, keep?: (component: number) => number) => number} */
const total = ({ energy }, keep = (component) => component) =>
  COMPONENTS.reduce((sum, component) => sum + keep(energy[component]), 0);

/** @param {Decision} decision */
export const keyOf = ({ tick, act }) => `${tick} ${act}`;

/** @param {Portrait} portrait Most of the time nothing can win, so its last choice is shown too. */
export function agenda({ agenda: now, decisions, written }) {
  const last = decisions.at(-1);
  const rivals = [...now.candidates, ...(last?.candidates ?? [])];
  /** @type {(key: string, label: string, decision: Decision) => Node} */
  const part = (key, label, decision) =>
    html("div", { "data-key": key }, html("h3", {}, label), contest(decision, written, rivals));
  const standing = now.candidates.length > 0 ? "As things stand" : "Nothing is proposed just now";
  const chosen = last ? [part("last", `Its last choice, at tick ${last.tick}`, last)] : [];
  return [legend(), ...chosen, part("now", standing, now)];
}

const legend = () =>
  html(
    "p",
    { class: "key", "aria-hidden": "true" },
    ...COMPONENTS.map((component) => html("span", { class: component }, component)),
  );

/** @param {Decision} decision @param {Written} written @param {Candidate[]} scaled Those that share its scale. */
function contest({ candidates, winner }, written, scaled = candidates) {
  const chosen = candidates[winner ?? -1];
  const ranked = candidates.toSorted(
    (a, b) =>
      Number(b === chosen) - Number(a === chosen) ||
      RANKS.indexOf(b.rank) - RANKS.indexOf(a.rank) ||
      total(b) - total(a),
  );
  const below = Math.max(0, ...scaled.map((each) => total(each, (component) => Math.max(0, -component))));
  const above = Math.max(1, ...scaled.map((each) => total(each, (component) => Math.max(0, component))));
  const rows = [...ranked.filter((each) => !each.ruled_out), ...ranked.filter((each) => each.ruled_out)].map(
    (each) => row(each, each === chosen, bar(each, below, above), written),
  );
  return html("ul", { class: "candidates" }, ...rows);
}

/** @type {(candidate: Candidate, isChosen: boolean, bar: Node, written: Written) => Node} */
function row(candidate, isChosen, bar, written) {
  const { behaviour, faculty, rank, energy, reason, cause, origin, ruled_out: ruledOut } = candidate;
  const name = line(
    ...titled(candidate),
    isChosen && chip("wins", "good"),
    candidate.is_running && chip("under way"),
  );
  const { Reason, Logic } = reasoned(reason);
  const remark = ruledOut ? sentence(`Ruled out: ${ruledOut}`) : isChosen && Reason;
  const summary = present(
    name,
    bar,
    html("span", { class: "total" }, figure(total(candidate))),
    remark && html("span", { class: "aside" }, remark),
  );
  const more = particulars({
    Reason: remark !== Reason && Reason,
    Logic,
    Cause: cause && sentence(cause),
    Rank: rank,
    Energy: COMPONENTS.map((component) => `${component} ${signed(energy[component])}`).join(", "),
    Written: whereWritten(origin, written),
  });
  return html(
    "li",
    { "data-key": `${faculty} ${behaviour}`, class: isChosen ? "chosen" : ruledOut ? "out" : "" },
    html("details", {}, html("summary", {}, ...summary), more),
  );
}

/**
 * Terms that add go right from nought, and those that take away go left.
 * @type {(candidate: Candidate, below: number, above: number) => Node}
 */
function bar({ energy }, below, above) {
  /** @param {number} value */
  const share = (value) => (100 * value) / (below + above);
  /** @param {number} value */
  const percent = (value) => `${share(value).toFixed(1)}%`;
  let [left, right] = [below, below];
  const parts = COMPONENTS.filter((component) => energy[component]).map((component) => {
    const size = Math.abs(energy[component]);
    if (energy[component] < 0) left -= size;
    else right += size;
    const x = energy[component] < 0 ? left : right - size;
    const label = share(size) >= LEAST_LABELLED && figure(energy[component]);
    return svg(
      "g",
      { class: component, "data-key": component },
      svg("title", {}, `${component} ${signed(energy[component])}`),
      svg("rect", { x: percent(x), y: 2, width: percent(size), height: 16, rx: 2 }),
      ...present(label && svg("text", { x: percent(x + size / 2), y: 14 }, label)),
    );
  });
  const nought = svg("line", { x1: percent(below), x2: percent(below), y2: 20 });
  return svg("svg", { class: "bar", "aria-hidden": "true" }, ...parts, nought);
}

/** @type {(decision: Decision, written: Written) => Node} */
export function decided(decision, written) {
  const { tick, act, text, refusal, calls, mood } = decision;
  const chosen = decision.candidates[decision.winner ?? -1];
  const felt = Object.entries(mood).filter(([, value]) => value);
  return html(
    "details",
    { class: "decision", "data-key": keyOf(decision) },
    html(
      "summary",
      {},
      html("span", { class: "when" }, String(tick)),
      line(text || code(act ?? ""), chosen && chip(chosen.faculty), refusal && chip("refused", "bad")),
    ),
    particulars({
      Act: act && code(act),
      Refused: refusal && sentence(refusal),
      Cause: chosen?.cause && sentence(chosen.cause),
      Written: chosen && whereWritten(chosen.origin, written),
      Called:
        calls.length > 0 && html("div", {}, ...present(...calls.map((call) => whereWritten(call, written)))),
      Mood: felt.map(([name, value]) => `${name} ${signed(value)}`).join(", "),
    }),
    legend(),
    contest(decision, written),
  );
}

/** @param {Portrait} portrait Names that might be asked about. */
export function suggestions({ agenda, decisions, annotations, duties }) {
  const names = [
    ...[agenda, ...decisions].flatMap(({ candidates }) => candidates.map(({ behaviour }) => behaviour)),
    ...annotations.flatMap(({ behaviours }) => behaviours),
    ...duties.map(({ concept }) => concept),
  ];
  return [...new Set(names)].sort().map((value) => html("option", { value }));
}

/** @param {Portrait} portrait */
export function verdicts({ absence, name, written }) {
  if (!absence) return [];
  if (absence.verdicts.length === 0) {
    const unknown = `${name} knows of nothing named "${absence.asked}". `;
    return [html("p", {}, unknown, absence.help ? sentence(absence.help) : "")];
  }
  return absence.verdicts.map(({ behaviour, origin, why }) =>
    html(
      "div",
      { class: "entry" },
      html("b", {}, behaviour),
      html("p", {}, ...present(reasoned(why).Reason)),
      particulars({ Logic: reasoned(why).Logic }),
      aside(whereWritten(origin, written)),
    ),
  );
}
