// Society's panel, which has a page for everybody, one for a person, and one for a piece of news.

import { portrait } from "./body.js";
import { byId, capital, html, isPointedAt, say } from "./dom.js";
import { groundsOf } from "./interview.js";
import { patch } from "./patch.js";
import { changeRow, feelingRow, newsRow, personRow, reachOf, tellerRows, wordsOf } from "./rows.js";

/** @import {Census} from "./census.js" */
/** @import {Interview} from "./interview.js" */
/** @import {Rumours} from "./rumours.js" */
/** @import {Change} from "./ties.js" */

/** The most rows in a list. A search finds the rest. */
const MOST = { people: 12, news: 20, changes: 5 };
const INDIFFERENCE = {
  name: "",
  relation: "acquaintance",
  familiarity: 0,
  liking: 0,
  trust: 0,
  best: null,
  worst: null,
};

export class Gazette {
  /** @type {string[]} Everybody who is in the world. */
  people = [];

  #search = /** @type {HTMLInputElement} */ (byId("society-search"));
  #isAsked = false;
  /** @param {string} id */
  #name = (id) => this.scene.name(id);

  /** @param {Census} census @param {Rumours} rumours @param {Interview} interview */
  constructor(census, rumours, interview) {
    this.census = census;
    this.scene = census.scene;
    this.rumours = rumours;
    this.interview = interview;
  }

  /**
   * @param {{character: string, claim: string}} picked
   * @param {Change[]} changes The latest first.
   * @param {boolean} isAsked Unless it is, no list changes under the pointer.
   */
  draw({ character, claim }, changes, isAsked) {
    this.#isAsked = isAsked;
    const page = this.census.forbidden ? "" : character ? "person" : claim ? "news" : "all";
    for (const each of ["all", "person", "news"]) byId(`society-${each}`).hidden = each !== page;
    byId("society-heading").hidden = page === "all" || !page;
    say(byId("society-refusal"), this.#refusal(character));
    if (page === "all") this.#everybody(changes);
    else if (page === "person") this.#person(character);
    else if (page === "news") this.#news(claim);
  }

  /** @param {string} key Puts the focus back on the row of that person or claim, or else at the top of the page. */
  focus(key = "") {
    const buttons = [...byId("society").querySelectorAll("button")];
    const row = buttons.find((each) => each.parentElement?.dataset.key === key && each.checkVisibility());
    const top = byId("society-heading").hidden ? byId("society-all") : byId("society-title");
    (row ?? top).focus({ preventScroll: !row });
  }

  /** @param {string} character */
  #refusal(character) {
    const { forbidden, refusals, minds, isWhole } = this.census;
    if (forbidden) return `Society needs the right to read minds, which this token lacks. ${forbidden}`;
    if (character) return refusals.get(character) ?? "";
    const refused = this.people.filter((id) => refusals.has(id) && !minds.has(id));
    if (!isWhole || refused.length === 0) return "";
    const count = `${refused.length} ${refused.length === 1 ? "mind" : "minds"}`;
    return `This leaves out ${count} that cannot be read. ${refusals.get(refused[0])}`;
  }

  /** @param {Change[]} changes */
  #everybody(changes) {
    const { rumours } = this;
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {string} text */
    const fits = (text) => words.every((word) => text.toLowerCase().includes(word));
    const people = this.people.filter((id) => fits(this.#name(id)));
    const names = capped(people, MOST.people, (id) => personRow(id, this.#name));
    this.#list("society-people", names);

    const claims = rumours.ranked().filter((claim) => {
      const rumour = words.length > 0 && rumours.get(claim);
      return !rumour || fits(wordsOf(rumour, this.#name));
    });
    const news = capped(claims, MOST.news, (claim) => this.#newsRow(claim));
    this.#list("society-rumours", news);

    byId("society-lately").hidden = words.length > 0;
    const latest = changes.slice(0, MOST.changes);
    const rows = latest.map((change) => changeRow(change, rumours.get(change.claim ?? ""), this.#name));
    this.#list("society-changes", rows);
  }

  /** @param {string} character */
  #person(character) {
    const { minds, refusals } = this.census;
    const [entity, mind, face] = [this.scene.get(character), minds.get(character), byId("society-face")];
    if (face.dataset.id !== character || !face.hasChildNodes())
      face.replaceChildren(...(entity ? [portrait(entity)] : []));
    face.dataset.id = character;
    const hasMind = entity?.kind === "character";
    const absent = entity?.kind === "player" ? "A player has no mind to read." : "Nobody here has that name.";
    say(byId("society-title"), capital(this.#name(character)));
    say(byId("society-about"), hasMind ? entity.look : absent);
    byId("society-person").hidden = !hasMind || (!mind && refusals.has(character));
    this.interview.show(character, this.people, mind);

    const { relationships = [], episodes = [] } = mind ?? {};
    // Somebody may have a feeling for a person who has none for them.
    const met = new Set(relationships.map(({ who }) => who));
    const unreturned = [...(mind ? minds.values() : [])]
      .filter(
        (other) => !met.has(other.character) && other.relationships.some(({ who }) => who === character),
      )
      .map((other) => ({ ...INDIFFERENCE, who: other.character }));
    const feelings = [...relationships, ...unreturned].map((each) =>
      feelingRow(each, minds.get(each.who), character, this.#name(each.who)),
    );
    this.#list("society-feelings", feelings);
    const own = new Map(episodes.map((episode) => [episode.claim, episode]));
    const known = this.rumours.ranked().flatMap((claim) => own.get(claim) ?? []);
    const news = known
      .slice(0, MOST.news)
      .flatMap((each) => this.#newsRow(each.claim, `${capital(groundsOf(each))}.`));
    this.#list("society-known", news);
  }

  /** @param {string} claim */
  #news(claim) {
    const { minds, isWhole } = this.census;
    const rumour = this.rumours.get(claim);
    const unknown = isWhole ? "Nobody remembers that." : "Reading minds…";
    byId("society-face").replaceChildren();
    say(byId("society-title"), rumour ? wordsOf(rumour, this.#name) : unknown);
    say(byId("society-about"), rumour ? `Of ${this.people.length} people, ${reachOf(rumour)}` : "");
    /** @param {string} who */
    const whyUnknown = (who) => {
      if (minds.has(who)) return "They have no memory of it now.";
      return this.scene.get(who)?.kind === "player" ? "They are a player." : "Their mind has not been read.";
    };
    this.#list("society-tellers", tellerRows(this.rumours.spread(claim), this.#name, whyUnknown));
  }

  /** @param {string} claim @param {string} [remark] */
  #newsRow(claim, remark) {
    const rumour = this.rumours.get(claim);
    return rumour ? [newsRow(rumour, this.#name, this.rumours.widest, remark)] : [];
  }

  /** @param {string} id @param {HTMLElement[]} rows */
  #list(id, rows) {
    const list = byId(id);
    const keys = [...list.children].map((row) => row.getAttribute("data-key"));
    const onlyGrows = keys.every((key, index) => key === rows[index]?.dataset.key);
    if (this.#isAsked || onlyGrows || !isPointedAt(list)) patch(list, rows);
  }
}

/** @type {<T>(items: T[], most: number, row: (item: T) => HTMLElement | HTMLElement[]) => HTMLElement[]} */
function capped(items, most, row) {
  const rest = `And ${items.length - most} more. Search to find them.`;
  const rows = items.slice(0, most).flatMap(row);
  return items.length > most ? [...rows, html("li", { class: "aside", "data-key": "" }, rest)] : rows;
}
