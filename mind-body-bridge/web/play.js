// The Play panel: a seat in the story, with its text and a command line.

import { byId } from "./dom.js";
import { write } from "./story.js";

/** @import {Link} from "./link.js" */

// The world may not yet have noticed that the last link ended.
const REJOIN_TRIES = 5;
const REJOIN_MS = 1000;

export class Play {
  /** The player's name, or empty. */
  name = "";
  onChange = () => {};

  #told = byId("told");
  #line = /** @type {HTMLInputElement} */ (byId("line"));
  #name = /** @type {HTMLInputElement} */ (byId("name"));
  /** @type {string[]} */
  #history = [];
  #recalled = 0;

  /** @param {Link} link */
  constructor(link) {
    this.link = link;
    byId("join").onsubmit = async (event) => {
      event.preventDefault();
      await this.join(this.#name.value.trim());
      if (this.name) this.#line.focus();
    };
    byId("command").onsubmit = (event) => {
      event.preventDefault();
      this.type(this.#line.value.trim());
      this.#line.value = "";
    };
    byId("leave").onclick = () => {
      link.request({ leave: { player: this.id } });
      this.#seat("");
      this.#name.focus();
    };
    this.#line.onkeydown = (event) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      const wanted = this.#recalled + (event.key === "ArrowUp" ? -1 : 1);
      if (wanted < 0 || wanted > this.#history.length) return;
      this.#recalled = wanted;
      this.#line.value = this.#history[wanted] ?? "";
    };
  }

  get id() {
    return this.name.toLowerCase();
  }

  /** @param {string} name @param {number} tries */
  async join(name, tries = 1) {
    const answer = await this.link.request({ join: { player: name } });
    if (!answer) return;
    if (!answer.ok && tries > 1) {
      setTimeout(() => this.name === name && this.join(name, tries - 1), REJOIN_MS);
      return;
    }
    if (!answer.ok) write(this.#told, answer.refusal, "refusal");
    this.#seat(answer.ok ? name : "");
  }

  /** Takes the seat again on a new link. */
  resume() {
    if (this.name) this.join(this.name, REJOIN_TRIES);
  }

  /** @param {string} text */
  async type(text) {
    if (!text || !this.name) return;
    if (this.#history.at(-1) !== text) this.#history.push(text);
    this.#recalled = this.#history.length;
    this.#told.scrollTop = this.#told.scrollHeight;
    write(this.#told, `> ${text}`, "typed");
    const answer = await this.link.request({ line: { player: this.id, text } });
    if (!answer) write(this.#told, "The connection was lost, so that may not have happened.", "refusal");
  }

  /** @param {string} text */
  tell(text) {
    write(this.#told, text.trimEnd());
  }

  /** @param {string} name */
  #seat(name) {
    this.name = name;
    byId("join").hidden = name !== "";
    byId("command").hidden = name === "";
    this.onChange();
  }
}
