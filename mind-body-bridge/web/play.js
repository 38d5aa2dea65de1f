// The Play panel: a seat in the story, with its text and a command line.

import { byId } from "./dom.js";
import { load, save } from "./storage.js";
import { write } from "./story.js";

/** @import {Link} from "./link.js" */

const SECRET_KEY = "troupe-seat";

/** Proves to the world, after a reload or a lost link, that a seat is this tab's. */
function seatSecret() {
  const secret = load(SECRET_KEY) || crypto.getRandomValues(new Uint32Array(4)).join("-");
  save(SECRET_KEY, secret);
  return secret;
}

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
  #secret = seatSecret();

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

  /** @param {string} name */
  async join(name) {
    const answer = await this.link.request({ join: { player: name, secret: this.#secret } });
    if (!answer) return;
    if (!answer.ok) write(this.#told, answer.refusal, "refusal");
    this.#seat(answer.ok ? name : "");
  }

  /** Takes the seat again on a new link. */
  resume() {
    if (this.name) this.join(this.name);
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
