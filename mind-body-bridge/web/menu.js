// What the player could do and say now, as buttons: a row of subjects, and the page of the one that is picked.

import { portrait } from "./body.js";
import { arrange, HERE } from "./choices.js";
import { byId, html, icon, title } from "./dom.js";
import { emblem } from "./emblems.js";
import { clamp } from "./maths.js";
import { GRACE_MS, Rack } from "./rack.js";
import { isPerson } from "./scene.js";

/** @import {Choice, Entry} from "./choices.js" */
/** @import {Link} from "./link.js" */
/** @import {Item} from "./rack.js" */
/** @import {Scene} from "./scene.js" */

/** The least time between two requests, however busy the place is. A slow answer earns a longer one. */
const [REST_MS, MOST_REST_MS] = [250, 2000];
/** A longer name is cut short on a button, to leave room for the rest of the label. */
const MOST_LETTERS = 32;

export class Menu {
  /** @type {(choice: Choice) => void} */
  onChoose = () => {};

  /** The id of the player, while the buttons are on show. */
  #player = "";
  /** @type {Choice[]} */
  #choices = [];
  /** @type {Choice[]} */
  #arriving = [];
  #isAsking = false;
  #isStale = false;
  #place = "";
  #subject = HERE;
  /** The key of the fold that is open, or empty. */
  #fold = "";
  /** @type {string[]} */
  #longNames = [];
  /** Which replies were last offered. */
  #asked = "";
  /** Runs while the subject that is picked has gone. */
  #timer = 0;
  #subjects = new Rack(byId("choice-subjects"));
  #page = new Rack(byId("choices"));
  #replies = new Rack(byId("replies"));

  /** @param {Link} link @param {Scene} scene */
  constructor(link, scene) {
    this.link = link;
    this.scene = scene;
  }

  /** @param {string} player Whose choices to show, or empty. Call this whenever they may have changed. */
  async refresh(player) {
    this.#player = player;
    this.#isStale = true;
    if (this.#isAsking) return;
    this.#isAsking = true;
    while (this.#isStale && this.#player) {
      this.#isStale = false;
      this.#arriving = [];
      const started = performance.now();
      const answer = await this.link.request({ listChoices: { player: this.#player } });
      this.#choices = answer?.ok ? this.#arriving : [];
      this.#draw();
      await new Promise((resolve) =>
        setTimeout(resolve, clamp(2 * (performance.now() - started), REST_MS, MOST_REST_MS)),
      );
    }
    this.#isAsking = false;
  }

  /** @param {Choice[]} part */
  gather(part) {
    this.#arriving.push(...part);
  }

  /** @param {string} subject @param {string} fold */
  turnTo(subject, fold = "") {
    this.#subject = subject;
    this.#fold = fold;
    this.#draw();
    const tab = this.#subjects.node.querySelector("[aria-pressed=true]");
    tab?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #draw() {
    const place = this.#placeOf(this.#player);
    if (place !== this.#place) [this.#place, this.#subject, this.#fold] = [place, HERE, ""];
    const { pages, replies } = arrange(this.#choices, (id) => this.#isSubject(id));
    /** @param {string} id People come before things, and what she carries is last. */
    const rank = (id) => {
      const entity = this.scene.get(id);
      return !entity ? 0 : isPerson(entity) ? 1 : entity.holder === this.#player ? 3 : 2;
    };
    const subjects = [...pages.keys()].sort((a, b) => rank(a) - rank(b));
    this.#longNames = subjects.map((id) => this.scene.name(id)).filter((name) => name.length > MOST_LETTERS);
    this.#subjects.show(
      subjects.map((id) => this.#tab(id)),
      place,
    );

    if (pages.has(this.#subject)) {
      clearTimeout(this.#timer);
      this.#timer = 0;
    } else {
      this.#timer ||= setTimeout(() => this.turnTo(HERE), GRACE_MS);
    }
    const entries = pages.get(this.#subject) ?? [];
    const fold = entries.find(({ key }) => key === this.#fold);
    const items = (this.#fold ? (fold?.folded ?? []) : entries).map((entry) => this.#button(entry));
    if (this.#fold) items.unshift(this.#back(fold?.label ?? "Back"));
    this.#page.show(items, `${place} ${this.#subject} ${this.#fold}`);
    byId("choices").ariaLabel =
      `What you could do and say: ${this.#subject ? this.scene.name(this.#subject) : "here"}`;
    // New replies take the whole row at once, since they would be out of sight behind the old ones.
    if (replies.length > 0) this.#asked = replies.map(({ key }) => key).join();
    this.#replies.show(
      replies.map((entry) => this.#button(entry)),
      this.#asked,
    );
  }

  /** @param {string} id */
  #placeOf(id) {
    let entity = this.scene.get(id);
    while (entity?.holder) entity = this.scene.get(entity.holder);
    return entity?.id ?? "";
  }

  /** @param {string} id */
  #isSubject(id) {
    const entity = this.scene.get(id);
    if (!entity || id === this.#player) return false;
    // A door is in neither of the places that it joins.
    if (Object.values(this.scene.get(this.#place)?.doors ?? {}).includes(id)) return true;
    return (entity.kind === "thing" || isPerson(entity)) && this.#placeOf(id) === this.#place;
  }

  /** @param {string} id @returns {Item} */
  #tab(id) {
    const entity = this.scene.get(id);
    const name = entity ? title(entity.name) : "Here";
    const picture = () => (!entity ? icon("🧭") : isPerson(entity) ? portrait(entity) : emblem(entity));
    return {
      key: id,
      look: name,
      face: () => [picture(), html("span", {}, name)],
      press: () => this.turnTo(id),
      attributes: { "aria-pressed": String(id === this.#subject) },
    };
  }

  /** @param {Entry} entry @returns {Item} */
  #button({ key, label, kind, choice }) {
    return {
      key,
      look: label,
      face: () => [this.#shortened(label)],
      press: () => (choice ? this.onChoose(choice) : this.turnTo(this.#subject, key)),
      attributes: { class: `${kind === "say" ? "say" : "do"}${choice ? "" : " fold"}`, "aria-label": label },
    };
  }

  /** @param {string} label */
  #shortened(label) {
    /** @type {(text: string, name: string) => string} */
    const cut = (text, name) =>
      text.replaceAll(name, () => `${[...name].slice(0, MOST_LETTERS / 3).join("")}…`);
    return html("span", {}, this.#longNames.reduce(cut, label));
  }

  /** @param {string} label @returns {Item} */
  #back(label) {
    return {
      key: "",
      look: label,
      face: () => [this.#shortened(label)],
      press: () => this.turnTo(this.#subject),
      attributes: { class: "back", "aria-label": `Back from: ${label}` },
    };
  }
}
