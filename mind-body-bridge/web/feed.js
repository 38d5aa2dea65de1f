// The headlines from all over the world, and the answer to "What did I miss?".

import { digest } from "./digest.js";
import { byId, html, set, sync, title } from "./dom.js";

/** @import {Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

const MOST_HEADLINES = 60;
/** Nobody misses a chore or a fidget. */
const LEAST_INTEREST = 20;
const MOST_MISSED = 400;
/** More than the bridge's history holds, so that a reconnect does not make old news missed again. */
const MOST_SEEN = 4000;

/** @param {Perform} perform The same whether it comes live or as history. */
const keyOf = ({ tick, character, text }) => `${tick} ${character} ${text}`;

export class Feed {
  /** @type {Perform[]} Oldest first. */
  #headlines = [];
  /** @type {Map<string, Perform>} */
  #missed = new Map();
  /** @type {Set<string>} What has been on the stage, or has been summed up. */
  #seen = new Set();
  #stale = true;
  #button = byId("catch-up");

  /** @param {Scene} scene @param {(place: string) => void} onVisit */
  constructor(scene, onVisit) {
    this.scene = scene;
    this.onVisit = onVisit;
    this.#button.onclick = () => this.#sumUp(byId("missed").childElementCount === 0);
  }

  /** Call this after a snapshot. The history that follows it fills the feed again. */
  clear() {
    this.#headlines = [];
    this.#missed.clear();
    this.#sumUp(false);
  }

  /** @param {Perform} perform It counts as missed until it is `seen`. */
  add(perform) {
    const key = keyOf(perform);
    if (!perform.text || perform.interest < LEAST_INTEREST) return;
    if (!this.#seen.has(key)) this.#missed.set(key, perform);
    if (this.#missed.size > MOST_MISSED) {
      const events = [...this.#missed.values()];
      this.#missed.delete(keyOf(events.find(({ headline }) => !headline) ?? events[0]));
    }
    if (!perform.headline || this.#headlines.some((each) => keyOf(each) === key)) return;
    this.#headlines = [...this.#headlines, perform].sort(byTick).slice(-MOST_HEADLINES);
    this.#stale = true;
  }

  /** @param {Perform} perform */
  seen(perform) {
    const key = keyOf(perform);
    if (!this.#missed.delete(key)) return;
    this.#seen.add(key);
    if (this.#seen.size > MOST_SEEN) this.#seen.delete(this.#seen.values().next().value ?? "");
    this.#stale ||= !!perform.headline;
  }

  draw() {
    if (!this.#stale) return;
    this.#stale = false;
    sync(byId("headlines"), this.#headlines.toReversed(), keyOf, ({ place, headline }) =>
      this.#item(place, [headline]),
    );
    for (const item of byId("headlines").children)
      item.classList.toggle("unseen", this.#missed.has(item.getAttribute("data-key") ?? ""));
    const count = [...this.#missed.values()].filter(({ headline }) => headline).length;
    byId("missed-count").textContent = count > 99 ? "99+" : count ? String(count) : "";
  }

  /** @param {boolean} open */
  #sumUp(open) {
    const missed = open ? [...this.#missed.values()].sort(byTick) : [];
    const items = digest(missed).map(({ place, lines }) => this.#item(place, lines));
    if (open && items.length === 0) items.push(html("li", { class: "nothing" }, "You have missed nothing."));
    byId("missed").replaceChildren(...items);
    set(this.#button, { "aria-expanded": String(open) });
    if (open) byId("news").scrollIntoView({ block: "nearest" });
    for (const perform of missed) this.seen(perform);
    this.#stale = true;
  }

  /** @param {string} place @param {string[]} lines */
  #item(place, lines) {
    const where = html("b", {}, place ? title(this.scene.name(place)) : "Everywhere");
    const button = html("button", { type: "button", "data-place": place }, where, ` ${lines.join(" ")}`);
    button.onclick = () => this.onVisit(place);
    return html("li", {}, button);
  }
}

/** @type {(a: Perform, b: Perform) => number} */
const byTick = (a, b) => Number(a.tick) - Number(b.tick);
