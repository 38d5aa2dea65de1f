// Pieces news together from many minds. Each knows only its own teller, and those links make the whole spread.

/** @import {Mind} from "./census.js" */
/** @import {Episode} from "./mind.js" */

/**
 * How one person came by a piece of news. A teller has no episode if they are a player, or have forgotten it, or
 * if their mind has not been read.
 * @typedef {{who: string, teller: string, episode?: Episode}} Hearing
 */

/**
 * `speaker` is whose words `text` is in, if they speak of themselves.
 * @typedef {{claim: string, text: string, speaker: string, knowers: number, told: number, isLie: boolean, isSecret: boolean}} Rumour
 */

/** What nobody has passed on is news only from this strength up. */
const STRIKING = 40;
const FIRST_PERSON = /\b(I|me|my|myself|we|us|our)\b/i;

export class Rumours {
  /** The most people who knew any one piece of news, when it was last ranked. */
  widest = 0;
  /** @type {Map<string, Map<string, Episode>>} For each claim, who has it. */
  #claims = new Map();

  clear() {
    this.#claims.clear();
  }

  /** @param {Mind} mind @param {Mind} [before] */
  update({ character, episodes }, before) {
    for (const { claim } of before?.episodes ?? []) {
      const holders = this.#claims.get(claim);
      if (holders?.delete(character) && holders.size === 0) this.#claims.delete(claim);
    }
    for (const episode of episodes) {
      const holders = this.#claims.get(episode.claim) ?? new Map();
      // A liar may hear their own lie back.
      if (holders.get(character)?.source !== "lie") holders.set(character, episode);
      this.#claims.set(episode.claim, holders);
    }
  }

  /** @param {string} claim @returns {Rumour | undefined} */
  get(claim) {
    const holders = [...(this.#claims.get(claim) ?? [])];
    if (holders.length === 0) return undefined;
    const onlooker = holders.find(([, { text }]) => !FIRST_PERSON.test(text));
    const [who, { text }] = onlooker ?? holders[0];
    return {
      claim,
      text,
      speaker: onlooker ? "" : who,
      knowers: holders.length,
      told: holders.filter(([, { teller }]) => teller).length,
      isLie: holders.some(([, { source }]) => source === "lie"),
      isSecret: holders.some(([, episode]) => episode.is_secret),
    };
  }

  /** The claims that are news, by how far they have travelled and how much they matter. */
  ranked() {
    /** @type {[string, number][]} */
    const ranks = [];
    this.widest = 0;
    for (const [claim, holders] of this.#claims) {
      let [told, strength] = [0, 0];
      for (const episode of holders.values()) {
        if (episode.teller) told++;
        strength = Math.max(strength, episode.strength, episode.source === "lie" ? STRIKING : 0);
      }
      if (told === 0 && strength < STRIKING) continue;
      this.widest = Math.max(this.widest, holders.size);
      ranks.push([claim, (told + 0.3) * (strength + 10)]);
    }
    return ranks.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map(([claim]) => claim);
  }

  /** @param {string} claim @returns {Hearing[]} In order of time, with every teller before their hearers. */
  spread(claim) {
    const holders = this.#claims.get(claim) ?? new Map();
    /** @type {Map<string, Hearing>} */
    const hearings = new Map();
    const met = new Set();
    /** @param {string} who */
    const add = (who) => {
      // Tellers can go round in a circle, once the origin is forgotten.
      if (met.has(who)) return;
      met.add(who);
      const episode = holders.get(who);
      const teller = episode?.teller?.id ?? "";
      if (teller) add(teller);
      hearings.set(who, { who, teller, episode });
    };
    const byTime = [...holders].sort(
      ([a, x], [b, y]) => (x.learned ?? -1) - (y.learned ?? -1) || (a < b ? -1 : 1),
    );
    for (const [who] of byTime) add(who);
    return [...hearings.values()];
  }
}
