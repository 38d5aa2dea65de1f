// Moods over time: what the page has seen of each character, and a small chart for each dimension.

import { capital, html, svg } from "./dom.js";
import { aside, figure, spaced } from "./mind.js";

/** @import {Portrait} from "./mind.js" */
/** @import {Numbers} from "./protocol.js" */

const MOST_TICKS = 300;
const [WIDTH, HEIGHT] = [100, 40];
/** A chart's scale is cut down to what the mood has done, in steps of this. */
const STEP = 50;

export class Moods {
  /** @type {Numbers} The lowest value of each dimension. */
  lowest = {};
  /** @type {Map<string, Map<number, Numbers>>} */
  #seen = new Map();

  /** @param {string} character @param {number} tick @param {Numbers} mood */
  record(character, tick, mood) {
    const seen = this.#seen.get(character) ?? new Map();
    this.#seen.set(character, seen.set(tick, mood));
    for (const old of seen.keys()) if (old < tick - MOST_TICKS) seen.delete(old);
  }

  forget() {
    this.#seen.clear();
  }

  /** @param {Portrait} portrait */
  draw({ character, tick, mood, norm }) {
    const samples = [...(this.#seen.get(character) ?? [])]
      .filter(([at]) => at < tick && at >= tick - MOST_TICKS)
      .sort(([a], [b]) => a - b);
    samples.push([tick, mood]);
    const [first] = samples[0];
    // Those that can go below nought come first, since they are the ones that always move.
    const names = Object.keys({ ...this.lowest, ...norm, ...mood }).sort(
      (a, b) => (this.lowest[a] ?? 0) - (this.lowest[b] ?? 0) || a.localeCompare(b),
    );
    const charts = names.map((name) => {
      const points = samples.map(([at, moods]) => ({ at, value: moods[name] ?? 0 }));
      return chart(name, points, norm[name] ?? 0, this.lowest[name] ?? 0);
    });
    const span = first < tick ? `Ticks ${first} to ${tick}` : `Tick ${tick}`;
    return [html("ul", { class: "charts" }, ...charts), aside(`${span}. A dashed line is the norm.`)];
  }
}

/** @type {(name: string, points: {at: number, value: number}[], norm: number, lowest: number) => Node} */
function chart(name, points, norm, lowest) {
  const [first, last] = [points[0], points[points.length - 1]];
  const values = points.map(({ value }) => value);
  const low = Math.max(lowest, Math.ceil(Math.min(norm, ...values) / STEP - 1) * STEP);
  const high = Math.min(100, Math.floor(Math.max(norm, ...values) / STEP + 1) * STEP);
  /** @param {number} value */
  const y = (value) => ((HEIGHT * (high - value)) / (high - low)).toFixed(1);
  /** @param {number} at */
  const x = (at) => ((WIDTH * (at - first.at)) / Math.max(1, last.at - first.at)).toFixed(1);
  const trace = `M${points.map(({ at, value }) => `${x(at)} ${y(value)}`).join("L")}H${WIDTH}`;
  const range = `Norm ${norm}, lowest ${Math.min(...values)}, highest ${Math.max(...values)}`;
  const isFlat = values.every((value) => value === norm);
  return html(
    "li",
    { "data-key": name, class: isFlat ? "flat" : "", title: range },
    html("span", {}, capital(spaced(name)), " "),
    html("b", {}, figure(last.value)),
    html("small", { "aria-hidden": "true" }, ...[high, low].map((end) => html("span", {}, figure(end)))),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": range },
      svg("path", { class: "swing", d: `${trace}V${y(norm)}H0Z` }),
      svg("path", { class: "norm", d: `M0 ${y(norm)}H${WIDTH}` }),
      svg("path", { class: "trace", d: trace }),
      svg("path", { class: "latest", d: `M${WIDTH} ${y(last.value)}h0` }),
    ),
  );
}
