// Society: who feels what about whom, how news has spread, and interviews. It shows what a census has read.

import { portrait } from "./body.js";
import { Census } from "./census.js";
import { byId, capital, html, say } from "./dom.js";
import {
  badgeOf,
  changeRow,
  feelingRow,
  hearingWords,
  newsRow,
  personRow,
  reachOf,
  tellerRows,
  wordsOf,
} from "./gazette.js";
import { groundsOf, Interview } from "./interview.js";
import { patch } from "./patch.js";
import { Playback } from "./playback.js";
import { Rumours } from "./rumours.js";
import { isPerson } from "./scene.js";
import { ringHolds } from "./seating.js";
import { Sociogram } from "./sociogram.js";
import { changesOf, pairOf, tiesOf, toneOf } from "./ties.js";

/** @import {Link} from "./link.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Picture} from "./sociogram.js" */
/** @import {Change, Tie} from "./ties.js" */

/** The least time between two drawings that nobody has asked for. A slow one earns a longer rest. */
const REST_MS = 400;
/** How long a change stands out. */
const FRESH_MS = 5000;
/** The most rows in a list. A search finds the rest. */
const MOST = { people: 16, news: 20, changes: 5 };

export class Society {
  /** The id of the person who is picked, or empty. */
  character = "";
  /** The claim of the piece of news that is picked, or empty. */
  claim = "";
  onChange = () => {};

  #isOpen = false;
  #rumours = new Rumours();
  #playback = new Playback();
  #panel = byId("society");
  #search = /** @type {HTMLInputElement} */ (byId("society-search"));
  /** @type {string[]} */
  #people = [];
  /** @type {Tie[] | undefined} Worked out when they are needed. */
  #ties;
  /** @type {(Change & {at: number})[]} The latest first. */
  #changes = [];
  #timer = 0;
  #restMs = REST_MS;
  /** @param {string} id */
  #name = (id) => this.scene.name(id);

  /** @param {Link} link @param {Scene} scene */
  constructor(link, scene) {
    this.scene = scene;
    this.census = new Census(link, scene);
    this.sociogram = new Sociogram(scene);
    this.interview = new Interview(link, scene);
    this.census.onRead = (mind, before) => {
      if (mind) this.#rumours.update(mind, before);
      const changes = mind && before ? changesOf(mind, before) : [];
      const at = performance.now();
      this.#changes = [...changes.map((change) => ({ ...change, at })), ...this.#changes].slice(0, 100);
      this.#ties = undefined;
      this.#drawSoon();
    };
    this.sociogram.onPick = (id) => (id || !this.claim) && this.pick(id, this.claim);
    this.interview.onTrace = (claim) => this.pick("", claim);
    this.#playback.onStep = this.#search.oninput = () => this.#draw();
    const back = () => this.pick("", this.character ? this.claim : "");
    byId("society-back").onclick = back;
    this.#panel.onkeydown = ({ key }) => {
      if (key === "Escape") back();
    };
    this.#panel.onclick = ({ target }) => {
      const { person, claim } = (target instanceof Element && target.closest("button")?.dataset) || {};
      if (claim) this.pick("", claim);
      else if (person) this.pick(person, this.character ? "" : this.claim);
    };
    new ResizeObserver(() => this.#drawSoon()).observe(byId("sociogram-room"));
  }

  /** @param {boolean} isOpen */
  open(isOpen) {
    if (isOpen === this.#isOpen) return;
    this.#isOpen = isOpen;
    byId("sociogram").hidden = !isOpen;
    this.forget();
    this.census.open(isOpen);
  }

  /** Call this when the story has jumped to another time, or the view has changed. */
  forget() {
    this.census.forget();
    this.#rumours.clear();
    this.sociogram.clear();
    this.interview.forget();
    this.#playback.stop();
    this.#changes = [];
    this.#ties = undefined;
    for (const node of document.querySelectorAll(":is(#society, #sociogram) [data-drawn]"))
      node.replaceChildren();
    this.refresh();
    this.#draw();
  }

  /** Call this when the scene has changed. */
  refresh() {
    if (!this.#isOpen) return;
    const people = this.scene.all().filter((entity) => isPerson(entity) && entity.holder);
    this.census.cover(people.filter(({ kind }) => kind === "character").map(({ id }) => id));
    const ids = people.map(({ id }) => id);
    if (String(ids) !== String(this.#people)) this.#drawSoon();
    this.#people = ids;
  }

  /** @param {string} character @param {string} claim */
  pick(character, claim = "") {
    if (character === this.character && claim === this.claim) return;
    const hadFocus = this.#panel.contains(document.activeElement);
    const last = this.character || this.claim;
    if (claim !== this.claim) this.#playback.stop();
    if (claim && claim !== this.claim && !matchMedia("(prefers-reduced-motion: reduce)").matches)
      this.#playback.start();
    [this.character, this.claim] = [character, claim];
    this.onChange();
    this.#draw(true);
    this.#panel.scrollTop = 0;
    if (!hadFocus) return;
    const rows = [...this.#panel.querySelectorAll("li button")].filter((row) => row.checkVisibility());
    const from =
      character || (claim && last !== claim && !this.scene.get(last))
        ? undefined
        : rows.find((row) => row.parentElement?.dataset.key === last);
    const next = from ?? (character || claim ? byId("society-title") : (rows[0] ?? this.#search));
    if (next instanceof HTMLElement) next.focus({ preventScroll: !from });
  }

  #drawSoon() {
    this.#timer ||= setTimeout(() => this.#draw(false), this.#restMs);
  }

  /** @param {boolean} isAsked Unless it is, no list is reordered under the pointer. */
  #draw(isAsked = true) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (!this.#isOpen) return;
    const started = performance.now();
    const { census, character, claim } = this;
    census.focus = character;
    const page = census.forbidden ? "" : character ? "person" : claim ? "news" : "all";
    for (const each of ["all", "person", "news"]) byId(`society-${each}`).hidden = each !== page;
    byId("society-heading").hidden = page === "all" || !page;
    byId("sociogram").dataset.shows = page && (claim ? "news" : "ties");
    say(byId("society-refusal"), this.#refusal());
    if (!page) return;

    /** @type {(id: string, rows: HTMLElement[]) => void} */
    const list = (id, rows) => {
      if (isAsked || !byId(id).hasChildNodes() || !isPointedAt(byId(id))) patch(byId(id), rows);
    };
    if (page === "all") this.#listAll(list);
    else if (page === "person") this.#listPerson(list);
    else this.#listTellers(list);

    const fresh = this.#changes.filter(({ at }) => started - at < FRESH_MS);
    this.#ties ??= tiesOf(census.minds.values());
    this.sociogram.draw({
      people: this.#people,
      centre: "",
      basis: String(census.isWhole),
      ties: this.#ties,
      moved: new Map(fresh.flatMap(({ who, other, by }) => (by ? [[pairOf(who, other), by]] : []))),
      arrows: [
        ...new Map(
          fresh
            .filter((change) => change.claim)
            .map(({ who, other }) => [`${other} ${who}`, { from: other, to: who, kind: "passing" }]),
        ).values(),
      ],
      marks: new Map(),
      isSpread: false,
      ...(claim ? this.#spread() : character ? this.#circle() : this.#everybody()),
    });
    this.#restMs = Math.max(REST_MS, 20 * (performance.now() - started));
    if (fresh.length > 0) this.#drawSoon();
  }

  #refusal() {
    const { forbidden, refusals, minds, isWhole } = this.census;
    if (forbidden)
      return `Society needs the right to read minds, which this token does not have. ${forbidden}`;
    if (this.character) return refusals.get(this.character) ?? "";
    const refused = this.#people.filter((id) => refusals.has(id) && !minds.has(id));
    if (!isWhole || refused.length === 0) return "";
    const count = `${refused.length} ${refused.length === 1 ? "mind" : "minds"}`;
    return `This leaves out ${count} that cannot be read. ${refusals.get(refused[0])}`;
  }

  /** @returns {Partial<Picture>} */
  #everybody() {
    const { isWhole, minds } = this.census;
    const progress = `Reading minds: ${minds.size} of ${this.#people.length}…`;
    say(byId("sociogram-title"), isWhole ? "Who likes whom. Pick anybody to interview them." : progress);
    return {};
  }

  /** @returns {Partial<Picture>} The person who is picked, among those with whom they have the strongest ties. */
  #circle() {
    const centre = this.character;
    const own = (this.#ties ?? []).flatMap(({ a, b, ab = 0, ba = 0 }) =>
      a === centre ? { who: b, liking: ab } : b === centre ? { who: a, liking: ba } : [],
    );
    const near = own.slice(0, ringHolds(this.sociogram.room)).sort((a, b) => b.liking - a.liking);
    const part = near.length < own.length ? `: the strongest ${near.length} of ${own.length}` : "";
    say(byId("sociogram-title"), `${capital(this.#name(centre))}'s ties${part}`);
    const marks = new Map(near.map(({ who, liking }) => [who, { kind: toneOf(liking).toString() }]));
    return {
      centre,
      people: [centre, ...near.map(({ who }) => who)],
      marks: marks.set(centre, { kind: "picked" }),
    };
  }

  /** @returns {Partial<Picture>} The piece of news that is picked, as far as the playback has come. */
  #spread() {
    const hearings = this.#rumours.spread(this.claim);
    /** @param {number} step */
    const words = (step) => (step > 0 ? hearingWords(hearings[step - 1], this.#name) : "");
    const step = this.#playback.show(hearings.length, words);
    const rumour = this.#rumours.get(this.claim);
    say(byId("sociogram-title"), rumour ? wordsOf(rumour, this.#name) : "");
    say(byId("spread-words"), words(step));
    const [shown, knowers] = [hearings.slice(0, step), hearings.map(({ who }) => who)];
    const marks = new Map(
      shown.map((each) => [each.who, { kind: each.teller ? "heard" : "source", badge: badgeOf(each) }]),
    );
    if (this.character)
      marks.set(this.character, { badge: "", ...marks.get(this.character), kind: "picked" });
    const arrows = shown.flatMap(({ who, teller, episode }) =>
      teller ? { from: teller, to: who, kind: episode?.is_believed ? "" : "doubted" } : [],
    );
    // A few who know would be lost in a crowd.
    const holds = ringHolds(this.sociogram.room);
    const isLost = this.#people.length > holds && knowers.length <= holds;
    const people = isLost ? knowers : [...new Set([...this.#people, ...knowers])];
    return { people, marks, arrows, isSpread: true, moved: new Map() };
  }

  /** @typedef {(id: string, rows: HTMLElement[]) => void} List */

  /** @param {List} list */
  #listAll(list) {
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {string} text */
    const fits = (text) => words.every((word) => text.toLowerCase().includes(word));
    const people = this.#people.filter((id) => fits(this.#name(id)));
    list(
      "society-people",
      capped(people, MOST.people, (id) => personRow(id, this.#name)),
    );
    /** @param {string} claim */
    const isSought = (claim) => {
      const rumour = words.length > 0 && this.#rumours.get(claim);
      return !rumour || fits(wordsOf(rumour, this.#name));
    };
    const claims = this.#rumours.ranked().filter(isSought);
    list(
      "society-rumours",
      capped(claims, MOST.news, (claim) => this.#newsRow(claim)),
    );
    byId("society-lately").hidden = words.length > 0;
    const changes = this.#changes.slice(0, MOST.changes);
    list(
      "society-changes",
      changes.map((change) => changeRow(change, this.#rumours.get(change.claim ?? ""), this.#name)),
    );
  }

  /** @param {List} list */
  #listPerson(list) {
    const { character, census } = this;
    const [entity, mind] = [this.scene.get(character), census.minds.get(character)];
    const face = byId("society-face");
    if (face.dataset.id !== character || !face.hasChildNodes())
      face.replaceChildren(...(entity ? [portrait(entity)] : []));
    face.dataset.id = character;
    say(byId("society-title"), capital(this.#name(character)));
    const absent = entity ? "A player, whose mind cannot be read." : "There is nobody of that name here.";
    say(byId("society-about"), entity?.kind === "character" ? entity.look : absent);
    byId("society-person").hidden = entity?.kind !== "character" || (!mind && census.refusals.has(character));
    this.interview.show(character, this.#people, mind);
    const { relationships = [], episodes = [] } = mind ?? {};
    list(
      "society-feelings",
      relationships.map((each) => feelingRow(each, census.minds.get(each.who), character)),
    );
    const own = new Map(episodes.map((episode) => [episode.claim, episode]));
    const news = this.#rumours.ranked().flatMap((claim) => own.get(claim) ?? []);
    list(
      "society-known",
      news
        .slice(0, MOST.news)
        .flatMap((episode) => this.#newsRow(episode.claim, `${capital(groundsOf(episode))}.`)),
    );
  }

  /** @param {List} list */
  #listTellers(list) {
    const { census, claim } = this;
    const rumour = this.#rumours.get(claim);
    byId("society-face").replaceChildren();
    const unknown = census.isWhole ? "Nobody remembers that." : "Reading minds…";
    say(byId("society-title"), rumour ? wordsOf(rumour, this.#name) : unknown);
    say(byId("society-about"), rumour ? `Of ${this.#people.length} people, ${reachOf(rumour)}` : "");
    /** @param {string} who */
    const whyUnknown = (who) => {
      if (census.minds.has(who)) return "They have no memory of it now.";
      return this.scene.get(who)?.kind === "character"
        ? "Their mind has not been read."
        : "They are a player.";
    };
    list("society-tellers", tellerRows(this.#rumours.spread(claim), this.#name, whyUnknown));
  }

  /** @param {string} claim @param {string} [remark] */
  #newsRow(claim, remark) {
    const rumour = this.#rumours.get(claim);
    return rumour ? [newsRow(rumour, this.#name, this.#people.length, remark)] : [];
  }
}

/** @param {HTMLElement} list A touch screen leaves its last touch hovering for good. */
const isPointedAt = (list) => matchMedia("(hover: hover)").matches && list.matches(":hover");

/** @type {<T>(items: T[], most: number, row: (item: T) => HTMLElement | HTMLElement[]) => HTMLElement[]} */
function capped(items, most, row) {
  const rest = html(
    "li",
    { class: "aside", "data-key": "" },
    `And ${items.length - most} more. Search to find them.`,
  );
  return [...items.slice(0, most).flatMap(row), ...(items.length > most ? [rest] : [])];
}
