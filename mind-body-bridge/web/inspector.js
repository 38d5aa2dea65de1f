// The Inspect panel: asks for one mind's portrait while somebody is looking, and shows it.

import { agenda, decided, keyOf, suggestions, verdicts } from "./agenda.js";
import { lineUp } from "./company.js";
import { byId, capital, html, say, set } from "./dom.js";
import {
  annotations,
  beliefs,
  constraints,
  episodes,
  obligations,
  relationships,
  roles,
  threads,
} from "./knowledge.js";
import { chip, code, line } from "./mind.js";
import { Moods } from "./moods.js";
import { network } from "./network.js";
import { patch } from "./patch.js";

/** @import {Link} from "./link.js" */
/** @import {Decision, Portrait, Written} from "./mind.js" */
/** @import {Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

const POLL_MS = 1000;
// A replay may have to run a mind from its start, which must not hold up a hand on the timeline.
const SETTLE_MS = 200;

export class Inspector {
  /** The id of the character that is picked, or empty. */
  character = "";
  onChange = () => {};
  moods = new Moods();

  #isOpen = false;
  #isAsking = false;
  /** Whether the answer that is on its way will be out of date. */
  #isOvertaken = false;
  /** Whether the portrait on show is of another time. */
  #isStale = false;
  #timer = 0;
  /** @type {Portrait | undefined} */
  #portrait;
  /** @type {{decision: Decision, written: Written}[]} Those on show, the latest first. */
  #decisions = [];
  /** @type {Perform | undefined} The act whose decision is to be shown when the next portrait comes. */
  #sought;
  #not = "";
  #notInput = /** @type {HTMLInputElement} */ (byId("not"));
  #search = /** @type {HTMLInputElement} */ (byId("belief-search"));
  #kind = /** @type {HTMLSelectElement} */ (byId("belief-kind"));

  /** @param {Link} link @param {Scene} scene */
  constructor(link, scene) {
    this.link = link;
    this.scene = scene;
    document.addEventListener("visibilitychange", () => this.ask());
    byId("why-not").onsubmit = (event) => {
      event.preventDefault();
      this.#not = this.#notInput.value.trim();
      this.ask();
    };
    this.#notInput.oninput = () => {
      if (!this.#notInput.value) this.#not = "";
    };
    this.#notInput.onfocus = () => {
      byId("behaviours").replaceChildren(...(this.#portrait ? suggestions(this.#portrait) : []));
    };
    this.#search.oninput = this.#kind.onchange = () => this.#draw();
    for (const fold of byId("mind").children) fold.addEventListener("toggle", () => this.#draw());
    addEventListener("resize", () => this.#draw());
  }

  /** @param {boolean} isOpen */
  open(isOpen) {
    this.#isOpen = isOpen;
    this.ask();
  }

  /** @param {string} character */
  pick(character) {
    this.character = character;
    this.#sought = undefined;
    this.onChange();
    this.ask();
  }

  /** @param {Perform} perform Shows the decision behind it. */
  explain(perform) {
    this.pick(perform.character);
    this.#sought = perform;
  }

  /** @param {Perform} perform Its mood has come anyway, so a chart need not start empty. */
  witness({ character, tick }) {
    const mood = this.scene.get(character)?.bearing?.mood ?? {};
    if (Object.keys(mood).length > 0) this.moods.record(character, Number(tick), mood);
  }

  /** Call this when the story has jumped to another time. */
  forget() {
    this.moods.forget();
    this.#decisions = [];
    this.#isStale = true;
    this.askSoon();
  }

  askSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.ask(), SETTLE_MS);
  }

  /** Call this when the scene or the character has changed. */
  refresh() {
    if (!this.#isOpen) return;
    lineUp(byId("subjects"), this.scene, this.character, (id) => this.pick(id));
    byId("pick-subject").hidden = !!this.character;
    set(byId("mind"), { "aria-busy": String(this.#isStale || this.#portrait?.character !== this.character) });
  }

  /** Asks now, and then from time to time, unless nobody is looking. */
  async ask() {
    clearTimeout(this.#timer);
    this.#isOvertaken = this.#isAsking;
    if (this.#isAsking || !this.#isOpen || !this.character || document.hidden) return;
    this.#isAsking = true;
    const { character } = this;
    const answer = await this.link.request({ inspect: { character, not: this.#not } });
    this.#isAsking = false;
    if (answer && character === this.character) {
      say(byId("inspect-refusal"), answer.refusal);
      if (answer.json) this.#show(JSON.parse(answer.json));
      else if (this.#portrait?.character !== character) this.#portrait = undefined;
      byId("mind").hidden = byId("subject").hidden = byId("interview").hidden = !this.#portrait;
      this.#draw();
      if (answer.json && !this.#isOvertaken) this.#reveal();
    }
    if (this.#isOvertaken) this.ask();
    else this.#timer = setTimeout(() => this.ask(), POLL_MS);
  }

  /** @param {Portrait} portrait */
  #show(portrait) {
    const { character, decisions, written } = portrait;
    if (character !== this.#portrait?.character) {
      this.#decisions = [];
      say(byId("forgotten"), "");
    }
    this.#portrait = portrait;
    this.#isStale = false;
    for (const { tick, mood } of [...decisions, portrait]) this.moods.record(character, tick, mood);
    // One that is being read stays, though the mind has let it go.
    const fresh = new Set(decisions.map(keyOf));
    const held = this.#decisions.filter(
      ({ decision }) => !fresh.has(keyOf(decision)) && foldOf(decision)?.open,
    );
    this.#decisions = [...decisions.map((decision) => ({ decision, written })).reverse(), ...held];
    this.refresh();
  }

  #reveal() {
    const sought = this.#sought;
    if (!sought) return;
    this.#sought = undefined;
    const found = this.#decisions.find(({ decision }) => String(decision.position) === sought.id);
    const gone = `${this.#portrait?.name} no longer has the decision of tick ${sought.tick}. A mind keeps only its latest.`;
    say(byId("forgotten"), found ? "" : gone);
    const section = /** @type {HTMLDetailsElement} */ (byId("decisions"));
    section.open = true;
    this.#draw();
    const fold = (found && foldOf(found.decision)) ?? section;
    fold.open = true;
    fold.scrollIntoView({ block: "start" });
    fold.querySelector("summary")?.focus({ preventScroll: true });
  }

  #draw() {
    const portrait = this.#portrait;
    if (!portrait || !this.#isOpen) return;
    const { plans, threats } = portrait;
    /** @param {string} id */
    const name = (id) => this.scene.name(id);
    patch(byId("subject"), heading(portrait));
    fill("moods", undefined, () => this.moods.draw(portrait));
    fill("agenda", undefined, () => agenda(portrait));
    fill("absence", undefined, () => verdicts(portrait));
    fill("decisions", this.#decisions.length, () =>
      this.#decisions.map((each) => decided(each.decision, each.written)),
    );
    fill("threads", portrait.threads.length, () => threads(portrait));
    fill("control-plan", portrait.constraints.length, () => constraints(portrait));
    fill("plans", plans.length, (width) => network(portrait, name, width));
    say(
      byId("threat-count"),
      threats.length ? `${threats.length} ${threats.length > 1 ? "threats" : "threat"}` : "",
    );
    fill("obligations", portrait.obligations.length, () => obligations(portrait, name));
    const known = roles(portrait, name);
    fill("roles", known.length, () => known);
    fill("episodes", portrait.episodes.length, () => episodes(portrait));
    fill("relationships", portrait.relationships.length, () => relationships(portrait));
    fill("annotations", portrait.annotations.length, () => annotations(portrait));
    fill("beliefs", portrait.beliefs.length, () => beliefs(portrait, this.#search.value, this.#kind.value));
  }
}

/** @param {Decision} decision */
const foldOf = (decision) =>
  [...byId("decisions").querySelectorAll("details")].find(({ dataset }) => dataset.key === keyOf(decision));

/** @param {Portrait} portrait */
function heading({ name, autonomy, tick, doing, wakes }) {
  const idle = wakes === null ? "Idle until something happens." : `Idle until tick ${wakes}.`;
  return [
    line(html("h2", {}, capital(name)), chip(autonomy), html("span", { class: "when" }, `Tick ${tick}`)),
    html("p", { class: "aside" }, ...(doing ? ["Busy with ", code(doing)] : [idle])),
  ];
}

/**
 * Draws a section if it is unfolded.
 * @type {(id: string, count: number | undefined, draw: (width: number) => Node[]) => void}
 */
function fill(id, count, draw) {
  const section = /** @type {HTMLDetailsElement} */ (byId(id));
  const [tally, body] = [section.querySelector(".tally"), section.querySelector(".drawn")];
  section.classList.toggle("empty", count === 0);
  if (tally) say(tally, count ? String(count) : "none");
  if (body && section.open) patch(body, count === 0 ? [] : draw(section.clientWidth));
}
