// Puts questions to a character from outside the story, and keeps what each has answered.

import { byId, capital, html, sync } from "./dom.js";
import { aside, present } from "./mind.js";
import { isAtEnd } from "./story.js";

/** @import {Mind} from "./census.js" */
/** @import {Link} from "./link.js" */
/** @import {Portrait} from "./mind.js" */
/** @import {Scene} from "./scene.js" */

const OPENERS = ["What's the news?", "How are you?", "What are you doing?", "Tell me about yourself."];
const MOST_EXCHANGES = 30;

export class Interview {
  /** @type {(claim: string) => void} */
  onTrace = () => {};

  #character = "";
  #log = byId("testimony");
  #question = /** @type {HTMLInputElement} */ (byId("question"));
  #listener = /** @type {HTMLSelectElement} */ (byId("listener"));
  /** @type {Map<string, HTMLElement[]>} Each character's exchanges so far. */
  #exchanges = new Map();

  /** @param {Link} link @param {Scene} scene */
  constructor(link, scene) {
    this.link = link;
    this.scene = scene;
    byId("ask").onsubmit = (event) => {
      event.preventDefault();
      this.#ask(this.#question.value.trim());
      this.#question.value = "";
    };
  }

  forget() {
    this.#exchanges.clear();
    this.#character = "";
    this.#log.replaceChildren();
  }

  /** @param {string} character @param {string[]} people Who might seem to ask. @param {Mind} [mind] */
  show(character, people, mind) {
    const isNew = character !== this.#character;
    if (isNew) {
      this.#character = character;
      this.#log.replaceChildren(...(this.#exchanges.get(character) ?? []));
      this.#log.scrollTop = this.#log.scrollHeight;
      byId("openers").replaceChildren();
      this.#listener.value = "";
    }
    this.#question.ariaLabel = `A question for ${this.scene.name(character)}`;
    sync(this.#listener, ["", ...people.filter((id) => id !== character)], String, (id) =>
      html("option", { value: id }, id ? capital(this.scene.name(id)) : "Nobody: hear the truth"),
    );
    // They are set once, so that none changes under a finger.
    if (!mind || byId("openers").hasChildNodes()) return;
    const opinions = mind.relationships
      .slice(0, 2)
      .map(({ who }) => `What do you think of ${this.scene.name(who)}?`);
    for (const question of [...OPENERS, ...opinions]) {
      const button = byId("openers").appendChild(
        html("button", { type: "button" }, html("span", {}, question)),
      );
      button.onclick = () => this.#ask(question);
    }
  }

  /** @param {string} question */
  async #ask(question) {
    if (!question) return;
    const [character, listener] = [this.#character, this.#listener.value];
    const asker = listener ? `As ${this.scene.name(listener)}: ` : "";
    const exchange = html("div", {}, html("p", { class: "question" }, asker + question));
    const exchanges = [...(this.#exchanges.get(character) ?? []), exchange];
    if (exchanges.length > MOST_EXCHANGES) exchanges.shift()?.remove();
    this.#exchanges.set(character, exchanges);
    this.#log.append(exchange);
    this.#log.scrollTop = this.#log.scrollHeight;
    const answer = await this.link.request({ inspect: { character, question, listener } });
    const following = isAtEnd(this.#log);
    const refusal = answer?.refusal ?? "The connection was lost. Ask again.";
    exchange.append(
      ...(answer?.json ? this.#reply(JSON.parse(answer.json)) : [html("p", { class: "refusal" }, refusal)]),
    );
    if (following) this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** @param {Portrait} portrait */
  #reply({ name, testimony, episodes }) {
    const { text, lie, claim } = testimony ?? {};
    const memory = lie ? undefined : episodes.find((episode) => episode.claim === claim);
    const trace = html("button", { type: "button" }, "See it spread");
    trace.onclick = () => this.onTrace(claim ?? "");
    return present(
      text ? html("p", { class: "answer" }, text) : aside(`${capital(name)} says nothing.`),
      lie && html("p", { class: "lie" }, `That is a lie, told ${lie}.`),
      memory && aside(`${capital(name)} ${groundsOf(memory)}. `, trace),
    );
  }
}

/** @param {{grounds: string}} episode How it was come by, in words for a viewer and not an author. */
export const groundsOf = ({ grounds }) =>
  grounds.replace(/ \(event \d+\)/, "").replace("was given it by the pack", "knew it from the start");
