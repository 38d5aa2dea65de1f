// Society: who feels what about whom, how news has spread, and interviews. It shows what a census has read.

import { Census } from "./census.js";
import { byId, capital, say } from "./dom.js";
import { Gazette } from "./gazette.js";
import { Interview } from "./interview.js";
import { clamp } from "./maths.js";
import { Playback } from "./playback.js";
import { badgeOf, hearingWords, wordsOf } from "./rows.js";
import { Rumours } from "./rumours.js";
import { isPerson } from "./scene.js";
import { ringHolds } from "./seating.js";
import { Sociogram } from "./sociogram.js";
import { calm } from "./sprite.js";
import { changesOf, pairOf, tiesOf, toneOf } from "./ties.js";

/** @import {Link} from "./link.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Picture} from "./sociogram.js" */
/** @import {Change, Tie} from "./ties.js" */

/** The least time between two drawings that nobody has asked for. A slow one earns a longer rest. */
const [REST_MS, MOST_REST_MS] = [400, 3000];
/** How long a change stands out. */
const FRESH_MS = 5000;
const MOST_CHANGES = 100;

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
    this.gazette = new Gazette(this.census, this.#rumours, this.interview);
    this.census.onRead = (mind, before) => {
      if (mind) this.#rumours.update(mind, before);
      const changes = mind && before ? changesOf(mind, before) : [];
      const at = performance.now();
      this.#changes = [...changes.map((change) => ({ ...change, at })), ...this.#changes].slice(
        0,
        MOST_CHANGES,
      );
      this.#ties = undefined;
      this.#drawSoon();
    };
    this.sociogram.onPick = (id) => (id || !this.claim) && this.pick(id, this.claim);
    this.interview.onTrace = (claim) => this.pick("", claim);
    this.#playback.onStep = byId("society-search").oninput = () => this.#draw();
    const back = () => {
      const last = this.character || this.claim;
      this.pick("", this.character ? this.claim : "");
      if (last) this.gazette.focus(last);
    };
    byId("society-back").onclick = back;
    this.#panel.onkeydown = ({ key }) => {
      if (key === "Escape") back();
    };
    this.#panel.onclick = ({ target }) => {
      const { person, claim } = (target instanceof Element && target.closest("button")?.dataset) || {};
      if (claim) this.pick("", claim);
      else if (person) this.pick(person, this.character ? "" : this.claim);
    };
    new ResizeObserver(() => this.#draw(false)).observe(byId("sociogram-room"));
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
    if (String(ids) !== String(this.gazette.people)) this.#drawSoon();
    this.gazette.people = ids;
  }

  /** @param {string} character @param {string} claim */
  pick(character, claim = "") {
    if (character === this.character && claim === this.claim) return;
    const hadFocus = this.#panel.contains(document.activeElement);
    if (claim !== this.claim) this.#playback.stop();
    if (claim && claim !== this.claim && !calm.matches) this.#playback.start();
    [this.character, this.claim] = [character, claim];
    this.onChange();
    this.#draw(true);
    this.#panel.scrollTop = 0;
    // On a phone, the picture is above the list from which this was picked.
    scrollTo(0, 0);
    if (hadFocus) this.gazette.focus();
  }

  #drawSoon() {
    this.#timer ||= setTimeout(() => this.#draw(false), this.#restMs);
  }

  /** @param {boolean} isAsked Whether the viewer has just done something. */
  #draw(isAsked = true) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (!this.#isOpen) return;
    const started = performance.now();
    const { census, character, claim } = this;
    census.focus = character;
    this.gazette.draw(this, this.#changes, isAsked);
    byId("sociogram").dataset.shows = census.forbidden ? "" : claim ? "news" : "ties";
    if (census.forbidden) {
      this.sociogram.clear();
      return say(byId("sociogram-title"), "Minds are closed to this token");
    }

    const fresh = this.#changes.filter(({ at }) => started - at < FRESH_MS);
    this.#ties ??= tiesOf(census.minds.values());
    this.sociogram.draw({
      people: this.gazette.people,
      centre: "",
      basis: String(census.isWhole),
      ties: this.#ties,
      moved: new Map(fresh.flatMap(({ who, other, by }) => (by ? [[pairOf(who, other), by]] : []))),
      arrows: fresh.flatMap(({ who, other, claim }) => (claim ? { from: other, to: who, kind: "" } : [])),
      marks: new Map(),
      isSpread: false,
      ...(claim ? this.#spread() : character ? this.#circle() : this.#everybody()),
    });
    this.#restMs = clamp(20 * (performance.now() - started), REST_MS, MOST_REST_MS);
    if (fresh.length > 0) this.#drawSoon();
  }

  /** @returns {Partial<Picture>} */
  #everybody() {
    const { isWhole, minds } = this.census;
    const progress = `Reading minds: ${minds.size} of ${this.gazette.people.length}…`;
    say(byId("sociogram-title"), isWhole ? "Who likes whom" : progress);
    return {};
  }

  /** @returns {Partial<Picture>} The person who is picked, among those with whom they have the strongest ties. */
  #circle() {
    const centre = this.character;
    const own = (this.#ties ?? []).flatMap(({ a, b, ab = 0, ba = 0 }) =>
      a === centre ? { who: b, liking: ab } : b === centre ? { who: a, liking: ba } : [],
    );
    const holds = ringHolds(this.sociogram.room);
    const near = own.slice(0, holds).sort((a, b) => b.liking - a.liking);
    const part = near.length < own.length ? `: the strongest ${near.length} of ${own.length}` : "";
    say(byId("sociogram-title"), `${capital(this.#name(centre))}'s ties${part}`);
    /** @type {Picture["marks"]} */
    const marks = new Map([[centre, { kind: "picked" }]]);
    for (const { who, liking } of near) marks.set(who, { kind: toneOf(liking) });
    const { people } = this.gazette;
    const strangers = people.filter((id) => !marks.has(id));
    if (marks.size + strangers.length <= holds)
      for (const id of strangers) marks.set(id, { kind: "stranger" });
    return { centre, people: [...marks.keys()], marks };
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
    const isLost = this.gazette.people.length > holds && knowers.length <= holds;
    const people = isLost ? knowers : [...new Set([...this.gazette.people, ...knowers])];
    return { people, marks, arrows, isSpread: true, moved: new Map() };
  }
}
