// The Play panel: a seat in the story, with its text, its buttons and a command line.

import { worded } from "./choices.js";
import { byId, capital } from "./dom.js";
import { watchKeyboard } from "./keyboard.js";
import { Menu } from "./menu.js";
import { load, save } from "./storage.js";
import { write } from "./story.js";

/** @import {Choice} from "./choices.js" */
/** @import {Link} from "./link.js" */
/** @import {Scene} from "./scene.js" */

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
  #isOpen = false;
  #isSeated = false;
  /** @type {{choice: Choice, fill: string[]} | undefined} The choice whose blanks the command line is asking for. */
  #filling;

  /** @param {Link} link @param {Scene} scene */
  constructor(link, scene) {
    this.link = link;
    this.menu = new Menu(link, scene);
    this.menu.onChoose = (choice) => this.#choose(choice, []);
    watchKeyboard();
    this.#keepToEnd();
    byId("blank-cancel").onclick = () => {
      this.#askFor(undefined);
      this.#line.focus();
    };
    byId("join").onsubmit = async (event) => {
      event.preventDefault();
      await this.join(this.#name.value.trim());
      // On a phone, the keyboard would stay up and hide the start of the story.
      if (this.name && !matchMedia("(pointer: coarse)").matches) this.#line.focus();
    };
    byId("command").onsubmit = (event) => {
      event.preventDefault();
      const text = this.#line.value.trim();
      this.#line.value = "";
      if (!this.#filling) this.type(text);
      else if (text) this.#choose(this.#filling.choice, [...this.#filling.fill, text]);
    };
    byId("leave").onclick = () => {
      link.request({ leave: { player: this.id } });
      this.#seat("");
      this.#name.focus();
    };
    this.#line.onkeydown = (event) => {
      if (event.key === "Escape") this.#askFor(undefined);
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

  /** @param {boolean} isOpen */
  open(isOpen) {
    this.#isOpen = isOpen;
  }

  /** Call this when the scene has changed. */
  refresh() {
    this.menu.refresh(this.#isOpen && this.#isSeated ? this.id : "");
  }

  /** @param {string} text */
  type(text) {
    if (!text || !this.name) return;
    if (this.#history.at(-1) !== text) this.#history.push(text);
    this.#recalled = this.#history.length;
    this.#send(text, { line: { player: this.id, text } });
  }

  /** @param {string} text */
  tell(text) {
    write(this.#told, text.trimEnd());
    this.refresh();
  }

  /** @param {Choice} choice @param {string[]} fill The values of its first blanks. */
  #choose(choice, fill) {
    if (fill.length < choice.blanks.length) {
      this.#askFor({ choice, fill });
      this.#line.focus();
    } else {
      this.#send(worded(choice, fill), { choose: { player: this.id, id: choice.id, fill } });
    }
  }

  /** @param {{choice: Choice, fill: string[]} | undefined} filling */
  #askFor(filling) {
    this.#filling = filling;
    const blank = filling?.choice.blanks[filling.fill.length];
    byId("blank").hidden = !filling;
    byId("blank-label").textContent = filling ? capital(worded(filling.choice, filling.fill)) : "";
    this.#line.placeholder = blank ? `Type the ${blank.toLowerCase()}` : "Or type anything";
  }

  /** @param {string} echo @param {object} request */
  async #send(echo, request) {
    this.#askFor(undefined);
    this.#told.scrollTop = this.#told.scrollHeight;
    write(this.#told, `> ${echo}`, "typed");
    const answer = await this.link.request(request);
    if (!answer) write(this.#told, "The connection was lost, so that may not have happened.", "refusal");
    this.refresh();
  }

  /** The latest text stays in sight when a keyboard or a row of replies takes some of its room. */
  #keepToEnd() {
    let height = 0;
    new ResizeObserver(() => {
      this.#told.scrollTop += Math.max(0, height - this.#told.clientHeight);
      height = this.#told.clientHeight;
    }).observe(this.#told);
  }

  /** @param {string} name */
  #seat(name) {
    this.name = name;
    this.#isSeated = byId("join").hidden = name !== "";
    byId("command").hidden = byId("menu").hidden = byId("replies").hidden = name === "";
    this.#askFor(undefined);
    this.onChange();
  }
}
